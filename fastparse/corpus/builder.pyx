"""Makes a batch word by word. It notes where the fields lie as it writes them, so nothing is scanned."""

cimport cython

from fastparse.corpus.batch cimport FORM, ID, LEMMA, MISC, N_COLUMNS, PADDING, Batch
from fastparse.corpus.writer cimport append_number

import numpy as np

cdef enum:
    BYTES_OF_A_LINE = 48  # at most, beside its form and its MISC


@cython.final
cdef class Builder:
    def __init__(self, size_t most_bytes, int most_lines):
        """`most_bytes` counts the comments, the forms and the MISC fields."""
        self.text = np.empty(most_bytes + <size_t>most_lines * BYTES_OF_A_LINE + PADDING, np.int8)
        self.fields = np.empty((most_lines, N_COLUMNS + 1), np.int32)
        self.lines = np.empty(most_lines, np.int64)
        self.offsets, self.starts = np.zeros(most_lines + 1, np.int32), np.zeros(most_lines + 1, np.int32)
        self.out = &self.text[0]

    def batch(self, str name):
        n = self.n_sentences + 1
        return Batch(name, self.text, self.fields[:self.n_words], self.offsets[:n], self.starts.base[:n],
                     self.lines.base[:self.n_words], N_COLUMNS)

    cdef void begin_word(self, int64_t line) noexcept nogil:
        self.lines[self.n_words] = line
        self.fields[self.n_words, <int>ID] = self.out - &self.text[0]
        self.out = append(append_number(self.out, self.next_id()), b"\t", 1)
        self.fields[self.n_words, <int>FORM] = self.out - &self.text[0]

    cdef void end_word(self, Text misc) noexcept nogil:
        cdef int column, after_form = self.out - &self.text[0] + 1
        for column in range(<int>LEMMA, <int>MISC + 1):
            self.fields[self.n_words, column] = after_form + 2 * (column - <int>LEMMA)
        self.out = append_rest(self.out, misc)
        self.fields[self.n_words, <int>N_COLUMNS] = self.out - &self.text[0]
        self.n_words += 1

    cdef void add_multiword_token(self, int n_words, Text form, Text misc) noexcept nogil:
        """Its range line. Its words must follow."""
        self.out = append(append_number(self.out, self.next_id()), b"-", 1)
        self.out = append(append_number(self.out, self.next_id() + n_words - 1), b"\t", 1)
        self.put(form)
        self.out = append_rest(self.out, misc)

    cdef void end_sentence(self) noexcept nogil:
        self.out = append(self.out, b"\n", 1)
        self.n_sentences += 1
        self.offsets[self.n_sentences], self.starts[self.n_sentences] = self.out - &self.text[0], self.n_words


cdef inline char* append_rest(char* out, Text misc) noexcept nogil:
    out = append(out, b"\t_\t_\t_\t_\t_\t_\t_\t", 15)
    return append(append(out, misc.start, misc.length), b"\n", 1)
