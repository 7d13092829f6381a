"""Joins a program and a guide, with one thread's buffers: anchors in, scores out, gradients back."""

cimport cython
from libc.string cimport memset

from fastparse.simd.dispatch cimport ROWS

import numpy as np


@cython.final
cdef class Scorer:
    def __init__(self, program, Guide guide, float margin):
        self.features, self.guide, self.margin = Extractor(program), guide, margin
        self.scores = np.zeros((ROWS, guide.stride), np.float32)
        self.gradient = np.zeros((ROWS, guide.stride), np.float32)

    cdef int score(self, int n_rows) except -1 nogil:
        self.features.extract(n_rows)
        return self.guide.score(self.features.keys, n_rows, &self.scores[0, 0])

    cdef void teach(self, int row, int gold, const float* mask) noexcept nogil:
        """Note the gradient of one local decision: the gold class must lead the others by the margin."""
        cdef float score = self.scores[row, gold]
        self.scores[row, gold] = score - self.margin
        cdef int rival = self.best(row, mask)
        self.scores[row, gold] = score
        self.gradient[row, gold] -= 1
        self.gradient[row, rival] += 1

    cdef int update(self, int n_rows) except -1 nogil:
        """Pass the noted gradients to the guide, for the keys last extracted, and clear them."""
        self.guide.update(self.features.keys, n_rows, &self.gradient[0, 0])
        memset(&self.gradient[0, 0], 0, n_rows * self.guide.stride * sizeof(float))
        return 0
