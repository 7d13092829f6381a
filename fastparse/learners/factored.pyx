"""Scores a class as the sum of its parts, so that a rare tag learns from all that share its case or tense."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from fastparse.learners.guide cimport Guide
from fastparse.simd.dispatch cimport ROWS

import numpy as np


@cython.final
cdef class Factors:
    """A trie of the classes' parts. Node 0 is the empty sum, and a node comes after its parent."""

    cdef readonly int n_parts
    cdef const int32_t[::1] parent, part, leaf

    def __init__(self, classes):
        parts, nodes, leaves = {}, {(0, -1): 0}, []
        for names in classes:
            node = 0
            for name in names:
                node = nodes.setdefault((node, parts.setdefault(name, len(parts))), len(nodes))
            leaves.append(node)
        self.parent, self.part = np.int32(list(nodes)).T.copy()
        self.leaf, self.n_parts = np.int32(leaves), len(parts)


@cython.final
cdef class Factored(Guide):
    """One thread's view of a guide whose classes are the parts."""

    cdef Guide parts
    cdef Factors factors
    cdef float[:, ::1] of_parts, addends, sums

    def __init__(self, Guide parts, Factors factors):
        super().__init__(parts.n_templates, len(factors.leaf))
        self.parts, self.factors = parts, factors
        self.of_parts = np.zeros((ROWS, parts.stride), np.float32)
        self.sums = np.zeros((len(factors.parent), ROWS), np.float32)
        self.addends = np.zeros((factors.n_parts, ROWS), np.float32)

    def bind(self, extractor):
        self.parts.bind(extractor)

    cdef int score(self, const uint32_t* keys, int n_rows, float* scores) except -1 nogil:
        cdef const float* of_parts = &self.of_parts[0, 0]
        cdef float* sums = &self.sums[0, 0]
        cdef float* addends = &self.addends[0, 0]
        cdef const float* parent
        cdef const float* part
        cdef Py_ssize_t row, i, stride = self.parts.stride
        self.parts.score(keys, n_rows, &self.of_parts[0, 0])
        for i in range(self.factors.n_parts):  # with the rows side by side, a node's sums are one vector
            for row in range(n_rows):
                addends[i * ROWS + row] = of_parts[row * stride + i]
        for i in range(1, self.sums.shape[0]):
            parent, part = sums + self.factors.parent[i] * ROWS, addends + self.factors.part[i] * ROWS
            for row in range(ROWS):
                sums[i * ROWS + row] = parent[row] + part[row]
        stride = self.stride
        for i in range(self.n_classes):
            parent = sums + self.factors.leaf[i] * ROWS
            for row in range(n_rows):
                scores[row * stride + i] = parent[row]
        return 0

    cdef int update(self, const uint32_t* keys, int n_rows, const float* gradient) except -1 nogil:
        cdef int row, i, node
        memset(&self.of_parts[0, 0], 0, n_rows * self.parts.stride * sizeof(float))
        for row in range(n_rows):
            for i in range(self.n_classes):
                node = self.factors.leaf[i] if gradient[row * self.stride + i] else 0
                while node:
                    self.of_parts[row, self.factors.part[node]] += gradient[row * self.stride + i]
                    node = self.factors.parent[node]
        return self.parts.update(keys, n_rows, &self.of_parts[0, 0])

    cdef int advance(self) except -1 nogil:
        return self.parts.advance()
