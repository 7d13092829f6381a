"""Greedy search. A block of sentences moves in step, so that their table look-ups overlap.

To explore, training follows the guide's own mistakes in projective sentences, with the dynamic oracle.
"""

cimport cython

from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, free_blocks, reuse
from fastparse.templates.node cimport position
from fastparse.templates.words cimport Sentence, Words
from fastparse.transition.dynamic cimport best_actions
from fastparse.transition.oracle cimport Oracle, consult, gold_action
from fastparse.transition.search cimport Move, Search, show
from fastparse.transition.state cimport (
    SHIFT, SWAP, Action, State, advance, dependent_of, head_of, initial, is_arc, is_final, legal_actions,
    successor, write_tree,
)

cdef enum:
    LONGEST_EXPLORED = 100  # the dynamic oracle is cubic at worst


cdef struct Lane:
    Sentence sentence
    Oracle oracle
    Arena* arena
    const State* state
    bint may_stray, has_strayed


@cython.final
cdef class Greedy(Search):
    cdef Lane lanes[ROWS]
    cdef Move moves[ROWS]
    cdef public bint explores
    cdef bint in_place
    cdef Arena scratch

    def __dealloc__(self):
        free_blocks(self.scratch.block)

    def parse(self, Words words):
        self.in_place = words.spans.shape[0] > 1  # the states of a single sentence are kept for `recite`
        with nogil:
            self.run(words, False)

    def learn(self, Words words):
        self.in_place = False
        with nogil:
            self.run(words, True)

    cdef int run(self, Words words, bint learn) except -1 nogil:
        cdef int row, n_rows = 0, started = 0
        cdef Lane* lane
        for row in range(ROWS):
            self.lanes[row].arena = &self.arenas[row]
        while True:
            while n_rows < ROWS and started < words.spans.shape[0]:
                self.start(&self.lanes[n_rows], words, started, learn)
                n_rows += 1
                started += 1
            if n_rows == 0:
                return 0
            self.step(n_rows, learn)
            for row in range(n_rows - 1, -1, -1):
                lane = &self.lanes[row]
                if is_final(lane.state):
                    if not learn and not self.in_place:
                        write_tree(lane.state, &lane.sentence)
                    self.finished = lane.state
                    n_rows -= 1
                    lane[0], self.lanes[n_rows] = self.lanes[n_rows], lane[0]

    cdef int start(self, Lane* lane, Words words, int index, bint learn) except -1 nogil:
        reuse(lane.arena)
        words.load(index, &lane.sentence, lane.arena)
        if learn:
            lane.state = consult(&lane.oracle, &lane.sentence, self.system, lane.arena)
            lane.may_stray = self.explores and lane.sentence.n <= LONGEST_EXPLORED and is_projective(lane)
            lane.has_strayed = False
        else:
            lane.state = initial(&lane.sentence, self.system, lane.arena)
        return 0

    cdef int step(self, int n_rows, bint learn) except -1 nogil:
        cdef int legal[ROWS]
        cdef Lane* lane
        cdef Move* move
        cdef int row
        for row in range(n_rows):
            lane = &self.lanes[row]
            legal[row] = legal_actions(lane.state, self.system)
            while legal[row] == 1 << SHIFT:  # no choice, so no need for scores
                self.take(lane, SHIFT, 0)
                legal[row] = legal_actions(lane.state, self.system)
            show(self.actions.features, row, lane.state)
        self.actions.score(n_rows)
        for row in range(n_rows):
            lane, move = &self.lanes[row], &self.moves[row]
            move.state = lane.state
            if learn:
                self.teach(row, legal[row])
            else:
                move.action = <Action>self.actions.best(row, self.masks[legal[row]])
        if learn:
            self.actions.update(n_rows)
            self.actions.guide.advance()
        self.label(self.moves, n_rows, learn)
        for row in range(n_rows):
            self.take(&self.lanes[row], self.moves[row].action, self.moves[row].label)
        return 0

    cdef inline int take(self, Lane* lane, Action action, int label) except -1 nogil:
        if self.in_place:
            advance(<State*>lane.state, action, label, &lane.sentence)
        else:
            lane.state = successor(lane.state, action, label, lane.arena)
        return 0

    cdef int teach(self, int row, int legal) except -1 nogil:
        """Teach the oracle's action, and choose the lane's move."""
        cdef Lane* lane = &self.lanes[row]
        cdef Move* move = &self.moves[row]
        cdef int right, dependent
        if lane.has_strayed:  # of several equally good actions, the guide's favourite is taught
            right = best_actions(&lane.oracle, lane.sentence.n, lane.state, self.system, &self.scratch)
            move.action = <Action>self.actions.best(row, self.masks[right])
            self.actions.teach(row, move.action, self.masks[legal & ~right | 1 << move.action])
        else:
            move.action = gold_action(&lane.oracle, lane.state)
            self.actions.teach(row, move.action, self.masks[legal])
        if lane.may_stray:
            right = move.action
            move.action = <Action>self.actions.best(row, self.masks[legal & ~(1 << SWAP)])
            lane.has_strayed |= <int>move.action != right
        if is_arc(move.action):
            dependent = position(dependent_of(lane.state, move.action))
            right = lane.oracle.head[dependent] == position(head_of(lane.state, move.action))
            move.label = lane.sentence.labels[dependent - 1] if right else -1
        return 0


cdef bint is_projective(const Lane* lane) noexcept nogil:
    cdef int word
    for word in range(lane.sentence.n + 1):
        if lane.oracle.order[word] != word:
            return False
    return True
