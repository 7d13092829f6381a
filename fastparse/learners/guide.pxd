from libc.stdint cimport uint32_t


cdef class Guide:
    cdef readonly int n_templates, n_classes
    cdef readonly int stride   # from one row's scores to the next

    cdef int score(self, const uint32_t* keys, int n_rows, float* scores) except -1 nogil
    cdef int update(self, const uint32_t* keys, int n_rows, const float* gradient) except -1 nogil
    cdef int advance(self) except -1 nogil
