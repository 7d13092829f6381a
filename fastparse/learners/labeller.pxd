cimport cython

from fastparse.learners.scorer cimport Scorer
from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.node cimport DEPENDENT, HEAD, Node, position


@cython.final
cdef class Labeller:
    cdef Scorer scorer
    cdef const float[:, ::1] masks   # the labels allowed below a word, and below the root
    cdef bint follows_gold           # in training, later features see gold labels, not its own
    cdef float temperature           # divides the scores, for `confidence`
    cdef int n_rows
    cdef int* labels[ROWS]
    cdef bint from_root[ROWS]

    cdef inline int queue_arc(self, const Node* head, const Node* dependent, int* label,
                              bint learn) except -1 nogil:
        """Queue an arc. Its label is written by `flush`, or sooner if the block fills up."""
        self.scorer.features.anchor(HEAD, self.n_rows, head)
        self.scorer.features.anchor(DEPENDENT, self.n_rows, dependent)
        self.labels[self.n_rows], self.from_root[self.n_rows] = label, position(head) == 0
        self.n_rows += 1
        return self.flush(learn) if self.n_rows == ROWS else 0

    cdef int flush(self, bint learn) except -1 nogil
    cdef float confidence(self, int row) noexcept nogil
