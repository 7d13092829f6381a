"""Finds known forms in a row of pieces, whatever their case. A form may have many pieces."""

cimport cython
from libc.stdint cimport uint32_t

from fastparse.corpus.batch cimport Text
from fastparse.corpus.characters cimport read_character, to_lower
from fastparse.text.pieces cimport BLANK_LINE, NOTHING, Pieces

import numpy as np

cdef enum:
    HABIT_BITS = 0xFF  # a slot holds the habits in the lowest byte of the key
    MOST_PIECES = 32


@cython.final
cdef class KnownForms:
    """A hash table with a key for each form, and for each start of one. So it is walked like a trie.

    `lines` has the forms in plain spelling, each with a line break after it.
    """

    def __init__(self, bytes lines, habits):
        if habits.dtype != np.uint8 or habits.shape != (lines.count(b"\n"),):
            raise ValueError("not the habits of these forms")
        lines.decode()  # the kernels rely on valid UTF-8
        self.lines, self.habits = lines, habits
        cdef Pieces pieces = Pieces(lines)
        self.last_slot = (1 << (2 * pieces.n + 1).bit_length()) - 1
        self.slots = np.zeros(self.last_slot + 1, np.uint64)
        line_ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == c'\n')
        cdef const int32_t[::1] form_of = np.searchsorted(line_ends, pieces.starts).astype(np.int32)
        cdef const uint8_t[::1] of_form = np.append(habits, np.uint8(0))
        cdef const uint64_t[::1] hashes = lower_hashes(pieces)
        cdef uint64_t key = 0
        cdef bint is_last
        cdef int i
        for i in range(pieces.n):
            if i and form_of[i - 1] == form_of[i]:
                key = extended(key, pieces.gap_array[i - 1], hashes[i])
            else:
                key = hashes[i]
            is_last = i == pieces.n - 1 or form_of[i + 1] != form_of[i]
            self.slot(key)[0] |= key & ~<uint64_t>HABIT_BITS | (of_form[form_of[i]] if is_last else GOES_ON)

    @staticmethod
    def of(habits):
        """From the habits of each form."""
        lines = "".join([f"{form}\n" for form in habits]).encode()
        return KnownForms(lines, np.array(list(habits.values()), np.uint8))

    def by_form(self):
        return dict(zip(self.lines.decode().split("\n"), self.habits.tolist()))

    def __reduce__(self):
        return KnownForms, (self.lines, self.habits)

    cdef uint64_t* slot(self, uint64_t key) noexcept nogil:
        """The key's own, or else an empty one."""
        cdef uint64_t at = key >> 32 & self.last_slot
        while self.slots[at] and (self.slots[at] ^ key) > HABIT_BITS:
            at = at + 1 & self.last_slot
        return &self.slots[at]


@cython.final
cdef class Matches:
    """For each piece: its own habits, and those of the longest known form that starts with it.

    Also the lengths, in pieces, of the longest forms that start with it, end with it and go on after it.
    """

    def __init__(self, KnownForms known, Pieces pieces):
        self.own, self.of_longest = np.zeros((2, pieces.n + 1), np.uint8)
        self.starting, self.ending, self.across = np.zeros((3, pieces.n + 1), np.int32)
        cdef const uint64_t[::1] hashes = lower_hashes(pieces)
        cdef int first, last, inner, length
        cdef uint64_t key
        cdef uint8_t habits
        with nogil:
            for first in range(pieces.n):
                key = hashes[first]
                habits = known.slot(key)[0] & HABIT_BITS
                self.own[first] = habits & ~GOES_ON
                for last in range(first, min(first + MOST_PIECES, pieces.n)):
                    if habits & TOKEN_FORM:
                        self.starting[first] = length = last - first + 1
                        self.of_longest[first], self.ending[last] = habits, max(self.ending[last], length)
                    if not habits & GOES_ON or pieces.gap_array[last] == BLANK_LINE:
                        break
                    key = extended(key, pieces.gap_array[last], hashes[last + 1])
                    habits = known.slot(key)[0] & HABIT_BITS
                for inner in range(first, first + self.starting[first] - 1):
                    self.across[inner] = max(self.across[inner], self.starting[first])

    def arrays(self):
        """By the name of the attribute that shows each to the templates."""
        found = {"habits": self.own, "starting": self.starting, "ending": self.ending, "across": self.across}
        return {name: np.asarray(values[:len(values) - 1], np.int32) for name, values in found.items()}


cdef uint64_t[::1] lower_hashes(Pieces pieces):
    cdef uint64_t[::1] hashes = np.zeros(pieces.n + 1, np.uint64)
    cdef const char* text = pieces.text
    cdef uint32_t character
    cdef uint64_t hash
    cdef Text piece
    cdef int i, at
    with nogil:
        for i in range(pieces.n):
            piece, at, hash = pieces.piece(text, i), 0, 0
            while at < piece.length:
                character = read_character(piece, &at)
                if character >= 0x80 or c'A' <= character <= c'Z':
                    character = to_lower(character)
                hash = (hash + character) * 0x9E3779B97F4A7C15ULL
            hashes[i] = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL
    return hashes


cdef inline uint64_t extended(uint64_t key, int gap, uint64_t piece) noexcept nogil:
    return ((key ^ key >> 29) + (gap != NOTHING)) * 0x9E3779B97F4A7C15ULL + piece
