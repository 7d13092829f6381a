from fastparse.learners.labeller cimport Labeller
from fastparse.learners.scorer cimport Scorer
from fastparse.templates.extractor cimport Extractor
from fastparse.templates.node cimport BUFFER, STACK
from fastparse.transition.state cimport Action, State, System


cdef struct Move:
    const State* state
    Action action
    int label
    float* label_scores   # where the labeller copies them, or NULL


cdef class Search:
    cdef Scorer actions
    cdef Labeller labeller
    cdef System system
    cdef float masks[16][4]   # for each set of actions, as Scorer.best wants it
    cdef const State* finished   # of the sentence that ended last

    cdef int label(self, Move* moves, int n_moves, bint learn) except -1 nogil


cdef inline void anchor_state(Extractor features, int row, const State* state) noexcept nogil:
    features.anchor(STACK, row, state.stack)
    features.anchor(BUFFER, row, state.buffer)
