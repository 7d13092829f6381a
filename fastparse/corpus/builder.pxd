cimport cython
from libc.stdint cimport int32_t, int64_t

from fastparse.corpus.batch cimport Text
from fastparse.corpus.writer cimport append


@cython.final
cdef class Builder:
    cdef char[::1] text
    cdef char* out
    cdef int32_t[:, ::1] fields
    cdef int32_t[::1] offsets, starts
    cdef int64_t[::1] lines
    cdef int n_words, n_sentences

    cdef inline void put(self, Text text) noexcept nogil:
        """Add to a comment, or to the form that has been begun."""
        self.out = append(self.out, text.start, text.length)

    cdef inline int next_id(self) noexcept nogil:
        return self.n_words - self.starts[self.n_sentences] + 1

    cdef void begin_word(self, int64_t line) noexcept nogil
    cdef void end_word(self, Text misc) noexcept nogil
    cdef void add_multiword_token(self, int n_words, Text form, Text misc) noexcept nogil
    cdef void end_sentence(self) noexcept nogil
