"""Greedy search, for a block of sentences at a time.

To explore, training follows the guide's own mistakes in projective sentences, with the dynamic oracle.
"""

cimport cython

from fastparse.corpus.batch cimport UNKNOWN
from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, free_blocks
from fastparse.templates.lanes cimport Lane, Lanes
from fastparse.templates.node cimport position
from fastparse.templates.words cimport Words
from fastparse.transition.dynamic cimport best_actions
from fastparse.transition.oracle cimport Oracle, start_oracle, gold_action
from fastparse.transition.search cimport Move, Search, anchor_state
from fastparse.transition.state cimport (
    SHIFT, SWAP, Action, State, apply_action, dependent_of, head_of, initial, is_arc, is_final,
    legal_actions, successor, write_arc, write_tree,
)

cdef enum:
    LONGEST_EXPLORED = 100  # the dynamic oracle is cubic at worst


cdef struct Derivation:
    Lane* lane
    const State* state
    Oracle oracle
    bint may_explore, left_gold_path
    float* label_scores   # of each word, for the mender; else NULL


@cython.final
cdef class Greedy(Search):
    cdef Lanes lanes
    cdef Derivation rows[ROWS]
    cdef Move moves[ROWS]
    cdef public bint explores
    cdef bint in_place
    cdef Arena scratch

    def __cinit__(self):
        self.lanes = Lanes()

    def __dealloc__(self):
        free_blocks(self.scratch.block)

    def parse(self, Words words):
        self.in_place = words.spans.shape[0] > 1  # the states of a single sentence are kept for `replay`
        self.lanes.open(words, False)
        with nogil:
            self.run(False)

    def learn(self, Words words):
        self.in_place = False
        self.lanes.open(words, True)
        with nogil:
            self.run(True)

    cdef int run(self, bint learn) except -1 nogil:
        cdef int row
        while True:
            while self.lanes.admit():
                self.start(&self.rows[self.lanes.n_rows - 1], self.lanes.last(), learn)
            if self.lanes.n_rows == 0:
                return 0
            self.step(self.lanes.n_rows, learn)
            for row in range(self.lanes.n_rows - 1, -1, -1):
                if is_final(self.rows[row].state):
                    self.finish(&self.rows[row], learn)
                    self.rows[row] = self.rows[self.lanes.release(row)]

    cdef int start(self, Derivation* own, Lane* lane, bint learn) except -1 nogil:
        own.lane, own.label_scores = lane, NULL
        if learn:
            own.state = start_oracle(&own.oracle, &lane.sentence, self.system, &lane.arena)
            own.may_explore = self.explores and own.oracle.projective and lane.sentence.n <= LONGEST_EXPLORED
            own.left_gold_path = False
        else:
            own.state = initial(&lane.sentence, self.system, &lane.arena)
            if self.labeller.mender is not None:
                own.label_scores = self.labeller.room_for_scores(lane.sentence.n, &lane.arena)
        return 0

    cdef int finish(self, Derivation* own, bint learn) except -1 nogil:
        self.finished = own.state
        if not learn and not self.in_place:
            write_tree(self.finished, &own.lane.sentence)
        if own.label_scores:
            self.labeller.mender.mend(&own.lane.sentence, own.label_scores, self.labeller.scorer.guide.stride,
                                      &own.lane.arena)
        return 0

    cdef int step(self, int n_rows, bint learn) except -1 nogil:
        cdef int legal[ROWS]
        cdef Derivation* own
        cdef Move* move
        cdef int row, dependent
        for row in range(n_rows):
            own = &self.rows[row]
            legal[row] = legal_actions(own.state, self.system)
            while legal[row] == 1 << SHIFT:  # no choice, so no need for scores
                self.take(own, SHIFT, 0)
                legal[row] = legal_actions(own.state, self.system)
            anchor_state(self.actions.features, row, own.state)
        self.actions.score(n_rows)
        for row in range(n_rows):
            own, move = &self.rows[row], &self.moves[row]
            move.state, move.label_scores = own.state, NULL
            if learn:
                self.teach(row, legal[row])
            else:
                move.action = <Action>self.actions.best(row, self.masks[legal[row]])
            if own.label_scores:  # SHIFT and SWAP ignore this, and a test for arcs would be mispredicted
                dependent = position(dependent_of(own.state, move.action))
                move.label_scores = self.labeller.scores_of(own.label_scores, dependent)
        if learn:
            self.actions.update(n_rows)
            self.actions.guide.advance()
        self.label(self.moves, n_rows, learn)
        for row in range(n_rows):
            self.take(&self.rows[row], self.moves[row].action, self.moves[row].label)
        return 0

    cdef inline int take(self, Derivation* own, Action action, int label) except -1 nogil:
        if self.in_place:
            write_arc(own.state, action, label, &own.lane.sentence)
            apply_action(<State*>own.state, action, label)
        else:
            own.state = successor(own.state, action, label, &own.lane.arena)
        return 0

    cdef int teach(self, int row, int legal) except -1 nogil:
        """Teach the oracle's action, and choose the row's move."""
        cdef Derivation* own = &self.rows[row]
        cdef Move* move = &self.moves[row]
        cdef int optimal, rivals, dependent
        cdef Action taught
        if own.left_gold_path:  # of several equally good actions, the guide's favourite is taught
            optimal = best_actions(&own.oracle, own.lane.sentence.n, own.state, self.system, &self.scratch)
            taught = <Action>self.actions.best(row, self.masks[optimal])
            rivals = legal & ~optimal
        else:
            taught = gold_action(&own.oracle, own.state)
            rivals = legal
        self.actions.teach(row, taught, self.masks[rivals | 1 << taught])
        move.action = taught
        if own.may_explore:  # the dynamic oracle knows no SWAP
            move.action = <Action>self.actions.best(row, self.masks[legal & ~(1 << SWAP)])
            own.left_gold_path |= move.action != taught
        if is_arc(move.action):
            dependent = position(dependent_of(own.state, move.action))
            if own.oracle.head[dependent] == position(head_of(own.state, move.action)):
                move.label = own.lane.sentence.labels[dependent - 1]
            else:  # a wrong arc has no right label
                move.label = UNKNOWN
        return 0
