"""Applies edit scripts. Their old ends match whatever the letter case and the kind of quote."""

cimport cython
from libc.string cimport memchr

from fastparse.corpus.batch cimport FORM, ID, N_COLUMNS, Batch
from fastparse.corpus.characters cimport append_character, read_character, straightened, to_lower
from fastparse.corpus.writer cimport append, append_number

import numpy as np

cpdef enum:
    LONGEST_FORM = 100  # in bytes; a longer one stays as it is

cdef enum:
    OLD_START, NEW_START, OLD_END, NEW_END, END, CASE, WHOLE


def comparable(str text, bint lower):
    """As the scripts see it. Unlike str.lower, this keeps the length."""
    return "".join([chr(straightened(to_lower(ord(each)) if lower else ord(each))) for each in text])


@cython.final
cdef class Edits:
    def __init__(self, scripts):
        text, rows = "", []
        for case, *strings, whole in scripts:
            if len(strings) != 4 or "\n" in (joined := "".join(strings)) or "\r" in joined:
                raise ValueError("not an edit script")
            rows.append([*np.cumsum([len(text), *map(len, strings)]), case, whole])
            text += joined
        self.characters = np.frombuffer(f"{text} ".encode("utf-32-le"), np.uint32)
        self.scripts = np.int32(rows)
        self.growth = 4 * max([row[END] - row[OLD_START] for row in rows])
        self.most_words = 1 + max([(script[2] + script[4]).count("\t") for script in scripts])

    cdef bint fits(self, int script, Text form) noexcept nogil:
        cdef const int32_t* row = &self.scripts[script, 0]
        cdef int i, n_start = row[NEW_START] - row[OLD_START], n_end = row[NEW_END] - row[OLD_END]
        cdef uint32_t old[LONGEST_FORM]
        if form.length > LONGEST_FORM or (self.most_words > 1 and memchr(form.start, c' ', form.length)):
            return False
        cdef int n = decode(form, old), stem = n - n_start - n_end
        if (stem != 0) if row[WHOLE] else (stem <= 0 or old[n_start] == c' ' or old[n - n_end - 1] == c' '):
            return False
        for i in range(n_end):
            if straightened(to_lower(old[n - n_end + i])) != self.characters[row[OLD_END] + i]:
                return False
        for i in range(n_start):
            if straightened(to_lower(old[i])) != self.characters[row[OLD_START] + i]:
                return False
        return True

    cdef char* apply(self, int script, Text form, char* out) noexcept nogil:
        """Where a token's new end only repeats the old one, the form's own characters stay."""
        if script == 0 or form.length > LONGEST_FORM:
            return append(out, form.start, form.length)
        cdef const int32_t* row = &self.scripts[script, 0]
        cdef uint32_t old[LONGEST_FORM]
        cdef uint32_t character
        cdef int i, n = decode(form, old), at = max(n - (row[NEW_END] - row[OLD_END]), 0)
        for i in range(row[NEW_START], row[OLD_END]):
            out = append_character(out, self.characters[i])
        for i in range(row[NEW_START] - row[OLD_START], at):
            out = append_character(out, to_lower(old[i]) if row[CASE] > (i > 0) else old[i])
        for i in range(row[NEW_END], row[END]):
            character = self.characters[i]
            if self.most_words > 1 and at < n and straightened(old[at]) == character:
                character, at = old[at], at + 1
            out = append_character(out, character)
        return out

    def results(self, Batch batch, const int32_t[::1] scripts):
        """What the scripts make of the forms: one text, and where each result starts in it."""
        cdef char[::1] buffer = np.empty(self.room(batch), np.int8)
        cdef int32_t[::1] bounds = np.zeros(batch.n_words + 1, np.int32)
        cdef char* out = &buffer[0]
        cdef int word
        with nogil:
            for word in range(batch.n_words):
                out = self.apply(scripts[word], batch.field(word, FORM), out)
                bounds[word + 1] = out - &buffer[0]
        return (&buffer[0])[:out - &buffer[0]], bounds.base

    def split(self, Batch batch, const int32_t[::1] scripts):
        """The text of a batch of tokens, numbered anew, with the words of each multiword token below it."""
        cdef char[::1] buffer = np.empty(self.room(batch) + 32 * batch.n_words * self.most_words, np.int8)
        cdef char[::1] words = np.empty(2 * LONGEST_FORM + self.growth, np.int8)
        cdef const int32_t[::1] starts = batch.starts
        cdef char* out = &buffer[0]
        cdef int sentence, token, number, size, copied = 0
        with nogil:
            for sentence in range(batch.n_sentences):
                number = 1
                for token in range(starts[sentence], starts[sentence + 1]):
                    out = append(out, &batch.text[copied], batch.fields[token, <int>ID] - copied)
                    out, size = append_number(out, number), 0
                    if scripts[token] and batch.field(token, FORM).length <= LONGEST_FORM:
                        size = self.apply(scripts[token], batch.field(token, FORM), &words[0]) - &words[0]
                        out = append_number(append(out, b"-", 1), number + count_tabs(&words[0], size))
                    copied = batch.fields[token, <int>N_COLUMNS]
                    out = append(out, &batch.text[batch.fields[token, <int>FORM] - 1],
                                 copied - batch.fields[token, <int>FORM] + 1)
                    out = append_words(out, &words[0], size, number)
                    number += 1 + count_tabs(&words[0], size)
            out = append(out, &batch.text[copied], batch.offsets[batch.n_sentences] - copied)
        return (&buffer[0])[:out - &buffer[0]]

    def room(self, Batch batch):
        return 2 * <size_t>batch.offsets[batch.n_sentences] + <size_t>batch.n_words * self.growth + 1


cdef inline int decode(Text form, uint32_t* characters) noexcept nogil:
    cdef int at = 0, n = 0
    while at < form.length:
        characters[n] = read_character(form, &at)
        n += 1
    return n


cdef inline int count_tabs(const char* text, int size) noexcept nogil:
    cdef int i, count = 0
    for i in range(size):
        count += text[i] == c'\t'
    return count


cdef char* append_words(char* out, const char* words, int size, int number) noexcept nogil:
    cdef int end, start = 0
    for end in range(1, size + 1):
        if end == size or words[end] == c'\t':
            out = append(append(append_number(out, number), b"\t", 1), words + start, end - start)
            out = append(out, b"\t_\t_\t_\t_\t_\t_\t_\t_\n", 17)
            start, number = end + 1, number + 1
    return out
