"""Chooses the labels of arcs, for any decoder."""

cimport cython
from libc.math cimport expf

import numpy as np


@cython.final
cdef class Labeller:
    def __init__(self, Scorer scorer, masks, bint follows_gold):
        if masks.shape != (2, scorer.guide.n_classes):
            raise ValueError("the masks do not fit the labels")
        self.scorer, self.follows_gold = scorer, follows_gold
        padded = np.full((2, scorer.guide.stride), -np.inf, np.float32)
        padded[:, :scorer.guide.n_classes] = masks
        self.masks = padded

    cdef int flush(self, bint learn) except -1 nogil:
        """Write the best label of each queued arc. To `learn`, first teach the gold one that stood there."""
        cdef const float* mask
        cdef int row, gold
        if self.n_rows == 0:
            return 0
        self.scorer.score(self.n_rows)
        for row in range(self.n_rows):
            mask = &self.masks[self.from_root[row], 0]
            if learn and (gold := self.labels[row][0]) >= 0 and mask[gold] == 0:
                self.scorer.teach(row, gold, mask)
                if self.follows_gold:
                    continue
            self.labels[row][0] = self.scorer.best(row, mask)
        if learn:
            self.scorer.update(self.n_rows)
            self.scorer.guide.advance()
        self.n_rows = 0
        return 0

    cdef float confidence(self, int row) noexcept nogil:
        """The probability of a row's last label."""
        cdef const float* mask = &self.masks[self.from_root[row], 0]
        cdef float total = 0, top = self.scorer.scores[row, self.scorer.best(row, mask)]
        cdef int label
        for label in range(self.scorer.guide.n_classes):
            total += expf((self.scorer.scores[row, label] + mask[label] - top) / self.temperature)
        return 1 / total
