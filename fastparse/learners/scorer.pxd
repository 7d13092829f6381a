cimport cython
from libc.math cimport INFINITY

from fastparse.learners.guide cimport Guide
from fastparse.templates.extractor cimport Extractor


@cython.final
cdef class Scorer:
    cdef Extractor features
    cdef Guide guide
    cdef float[:, ::1] scores, gradient
    cdef float margin

    cdef int score(self, int n_rows) except -1 nogil
    cdef void teach(self, int row, int gold, const float* mask) noexcept nogil
    cdef int update(self, int n_rows) except -1 nogil

    cdef inline int best(self, int row, const float* mask) noexcept nogil:
        """The first best class. `mask` is 0 where a class is allowed and -inf elsewhere."""
        cdef const float* scores = &self.scores[row, 0]
        cdef float top = -INFINITY, score
        cdef int c, best = 0
        for c in range(self.guide.n_classes):
            score = scores[c] + mask[c]
            best = c if score > top else best
            top = max(top, score)
        return best
