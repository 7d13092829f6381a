cimport cython
from libc.stdint cimport int32_t, uint32_t

from fastparse.simd.dispatch cimport ROWS, Kernels
from fastparse.templates.node cimport Anchor, Node

# A bag's key is a range of the keys that follow the block: its start, and in the low bits its length.
cdef enum:
    BAG_BITS = 11


@cython.final
cdef class Extractor:
    cdef const Kernels* kernels
    cdef const int32_t[:, ::1] walks, reads, values, relations
    cdef const uint32_t[::1] code
    cdef object memory
    cdef const Node** nodes
    cdef uint32_t* atoms
    cdef uint32_t* keys
    cdef int n_templates, n_atoms

    cdef inline void anchor(self, Anchor anchor, int row, const Node* node) noexcept nogil:
        self.nodes[<int>anchor * ROWS + row] = node

    cdef void extract(self, int n_rows) noexcept nogil
