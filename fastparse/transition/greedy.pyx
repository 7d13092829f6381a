"""Greedy search. A block of sentences moves in step, so that their table look-ups overlap."""

cimport cython

from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, reuse
from fastparse.templates.node cimport position
from fastparse.templates.words cimport Sentence, Words
from fastparse.transition.oracle cimport Oracle, consult, gold_action
from fastparse.transition.search cimport Move, Search, show
from fastparse.transition.state cimport (
    SHIFT, Action, State, dependent_of, initial, is_arc, is_final, legal_actions, successor, write_tree,
)


cdef struct Lane:
    Sentence sentence
    Oracle oracle
    Arena* arena
    const State* state


@cython.final
cdef class Greedy(Search):
    cdef Lane lanes[ROWS]
    cdef Move moves[ROWS]

    def parse(self, Words words):
        with nogil:
            self.run(words, False)

    def learn(self, Words words):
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
                    if not learn:
                        write_tree(lane.state, &lane.sentence)
                    n_rows -= 1
                    lane[0], self.lanes[n_rows] = self.lanes[n_rows], lane[0]

    cdef int start(self, Lane* lane, Words words, int index, bint learn) except -1 nogil:
        reuse(lane.arena)
        words.load(index, &lane.sentence, lane.arena)
        if learn:
            lane.state = consult(&lane.oracle, &lane.sentence, self.system, lane.arena)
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
                lane.state = successor(lane.state, SHIFT, 0, lane.arena)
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
            lane, move = &self.lanes[row], &self.moves[row]
            lane.state = successor(lane.state, move.action, move.label, lane.arena)
        return 0

    cdef void teach(self, int row, int legal) noexcept nogil:
        """Teach the oracle's action, and make it the lane's move."""
        cdef Lane* lane = &self.lanes[row]
        cdef Move* move = &self.moves[row]
        move.action = gold_action(&lane.oracle, lane.state)
        self.actions.teach(row, move.action, self.masks[legal])
        if is_arc(move.action):
            move.label = lane.sentence.labels[position(dependent_of(lane.state, move.action)) - 1]
