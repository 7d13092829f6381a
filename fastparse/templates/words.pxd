cimport cython
from libc.stdint cimport int32_t, uint32_t

from fastparse.templates.arena cimport Arena
from fastparse.templates.node cimport Node


cdef struct Sentence:
    int n
    const Node* missing
    Node* nodes      # the root, then the n words
    int32_t* heads   # one for each word; gold in training, else filled by the decoder
    int32_t* labels
    const int32_t* masks  # in a sequence: which mask says what labels each word may get


@cython.final
cdef class Words:
    cdef readonly const uint32_t[:, ::1] attributes
    cdef readonly const int32_t[:, ::1] spans
    cdef int32_t[::1] head_array, label_array
    cdef const int32_t[::1] mask_array
    cdef public object phrases   # in place of heads and labels: rows of first word, end and label
    cdef uint32_t[:, ::1] special
    cdef Node missing

    cdef int load(self, int index, Sentence* sentence, Arena* arena) except -1 nogil
