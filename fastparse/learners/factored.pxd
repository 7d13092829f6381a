cimport cython
from libc.stdint cimport uint32_t

from fastparse.learners.guide cimport Guide
from fastparse.simd.dispatch cimport ROWS, Kernels


@cython.final
cdef class Factors:
    cdef readonly int n_parts, n_classes
    cdef const uint32_t[::1] code


@cython.final
cdef class Factored(Guide):
    cdef const Kernels* kernels
    cdef Guide parts
    cdef Factors factors
    cdef bint only_best
    cdef float[:, ::1] of_parts          # by row
    cdef float[:, ::1] addends, sums     # with the rows side by side
    cdef uint32_t best[ROWS]             # the first best class of each row that was last scored
