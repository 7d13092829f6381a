"""The plain spelling of text: without invisible characters, and with one kind of quote and of hyphen."""

from libc.stdint cimport int32_t, uint8_t, uint32_t

from fastparse.corpus.batch cimport FORM, UNKNOWN, Batch, Strings, Text, is_blank, trimmed
from fastparse.corpus.characters cimport append_character, read_character, straightened
from fastparse.text.pieces cimport BLANK_LINE, LINE_BREAK, NOTHING, Pieces
from fastparse.text.sorts cimport CAPITAL, CASELESS, IDEOGRAPH, SMALL, is_sign, sort_of

import numpy as np


cdef inline bint is_ascii(Text text) noexcept nogil:
    cdef uint8_t bits = 0
    cdef int i
    for i in range(text.length):
        bits |= text.start[i]
    return bits < 0x80


cdef char* append_plain(char* out, Text text) noexcept nogil:
    """It is never longer than the text."""
    cdef uint32_t character, previous = 0
    cdef int at = 0
    while at < text.length:
        character = read_character(text, &at)
        if character < 0x80:
            out[0] = previous = character
            out += 1
        elif not is_invisible(character, previous):
            previous = c'-' if character in (0x2010, 0x2011) else straightened(character)
            out = append_character(out, previous)
    return out


def plain(str text):
    if text.isascii():
        return text
    cdef bytes source = text.encode()
    cdef char[::1] buffer = np.empty(len(source) + 1, np.int8)
    return (&buffer[0])[:append_plain(&buffer[0], Text(source, len(source))) - &buffer[0]].decode()


def plain_pieces(Pieces pieces):
    """The pieces in plain spelling, and which of the given ones are left out for being invisible."""
    cdef uint8_t[::1] is_left_out = np.zeros(pieces.n, np.uint8)
    if pieces.text.isascii():
        return pieces, np.flatnonzero(is_left_out)
    cdef Pieces result = Pieces(b"")
    result.start_array, result.end_array, result.gap_array = np.empty((3, pieces.n + 1), np.int32)
    cdef char[::1] buffer = np.empty(len(pieces.text) + 1, np.int8)
    cdef const char* text = pieces.text
    cdef char* out = &buffer[0]
    cdef int i, gap, start, n = 0
    with nogil:
        for i in range(pieces.n):
            start, gap = out - &buffer[0], pieces.gap_array[i]
            out = append_plain(out, pieces.piece(text, i))
            if out - &buffer[0] > start:
                result.start_array[n], result.end_array[n], result.gap_array[n] = start, out - &buffer[0], gap
                n += 1
                if gap != NOTHING and pieces.end_array[i] < pieces.end_array[pieces.n - 1]:
                    out = append_character(out, c' ')
            else:
                is_left_out[i] = True
                if n and gap == result.gap_array[n - 1] == LINE_BREAK:
                    result.gap_array[n - 1] = BLANK_LINE
                elif n:
                    result.gap_array[n - 1] = max(gap, result.gap_array[n - 1])
    result.text, result.n = (&buffer[0])[:out - &buffer[0]], n
    return result, np.flatnonzero(is_left_out)


def in_plain_spelling(Batch batch):
    """The batch with a new FORM for each word whose plain spelling is another, and is not empty."""
    cdef int32_t[::1] choices = np.full(batch.n_words, UNKNOWN, np.int32)
    cdef size_t size = 1
    cdef int word, n_changed = 0
    cdef Text form, visible
    with nogil:
        for word in range(batch.n_words):
            size += batch.field(word, FORM).length + 1
    cdef char[::1] buffer = np.empty(size, np.int8)
    cdef char* out = &buffer[0]
    with nogil:
        for word in range(batch.n_words):
            form = batch.field(word, FORM)
            if not is_ascii(form):
                visible = Text(out, append_plain(out, form) - out)
                if visible.length < form.length and not is_blank(trimmed(visible)):
                    out = append_character(out + visible.length, c'\n')
                    choices[word], n_changed = n_changed, n_changed + 1
    if not n_changed:
        return batch
    return batch.with_column(FORM, Strings((&buffer[0])[:out - &buffer[0]]), choices.base)


def sentences_in_capitals(Batch batch):
    """The numbers of those that have several capitals and no other letter."""
    cdef const int32_t[::1] starts = batch.starts
    cdef uint8_t[::1] found = np.zeros(batch.n_sentences, np.uint8)
    cdef int sentence
    with nogil:
        for sentence in range(batch.n_sentences):
            found[sentence] = is_in_capitals(batch, starts[sentence], starts[sentence + 1])
    return np.flatnonzero(found)


cdef int is_in_capitals(Batch batch, int first, int end) except -1 nogil:
    cdef int word, at, sort, n_capitals = 0
    cdef Text form
    for word in range(first, end):
        form, at = batch.field(word, FORM), 0
        while at < form.length:
            sort = sort_of(read_character(form, &at))
            if sort in (SMALL, CASELESS, IDEOGRAPH):
                return False
            n_capitals += sort == CAPITAL
    return n_capitals > 1


def unusual_signs(Batch batch):
    """The words that may be punctuation or a symbol from beyond ASCII, with their forms."""
    cdef uint8_t[::1] found = np.zeros(batch.n_words, np.uint8)
    cdef int word, at
    cdef Text form
    with nogil:
        for word in range(batch.n_words):
            form, at = batch.field(word, FORM), 0
            if form.length and not is_ascii(Text(form.start, min(form.length, 2))):
                found[word] = is_sign(sort_of(read_character(form, &at))) or is_invisible_or_keycap(form)
    words = np.flatnonzero(found).tolist()
    return {word: batch.field(word, FORM).start[:batch.field(word, FORM).length].decode() for word in words}


cdef bint is_invisible_or_keycap(Text form) noexcept nogil:
    cdef int at = 0
    if is_invisible(read_character(form, &at), 0):
        return True
    return at < form.length and read_character(form, &at) in (0xFE0F, 0x20E3)
