"""Beam search over actions, trained by max-violation updates (Huang, Fayong and Guo 2012).

Labels do not compete in the beam: each arc that survives takes its best label. Two additions help on
small treebanks: in training each wrong arc gains the margin, and each gold move is also taught locally.
"""

cimport cython

from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, reuse, take
from fastparse.templates.node cimport position
from fastparse.templates.words cimport Sentence, Words
from fastparse.transition.oracle cimport Oracle, consult, gold_action
from fastparse.transition.search cimport Move, Search, show
from fastparse.transition.state cimport (
    N_ACTIONS, Action, State, dependent_of, head_of, initial, is_arc, is_final, legal_actions, successor,
    write_tree,
)

cdef enum:
    MAX_WIDTH = 256

cdef Action STAY = N_ACTIONS  # SWAP makes derivations differ in length, so finished ones wait


@cython.final
cdef class Beam(Search):
    cdef int width, size, n_moves
    cdef const State* states[MAX_WIDTH]  # the best first
    cdef Move moves[MAX_WIDTH]
    cdef double scores[MAX_WIDTH]
    cdef Arena* arena
    cdef Oracle oracle

    def __init__(self, actions, labeller, swap, multi_root, int width):
        if not 0 < width <= MAX_WIDTH:
            raise ValueError("the beam is too wide or empty")
        super().__init__(actions, labeller, swap, multi_root)
        self.width, self.arena = width, &self.arenas[0]

    def parse(self, Words words):
        cdef Sentence sentence
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                reuse(self.arena)
                words.load(index, &sentence, self.arena)
                self.states[0], self.size = initial(&sentence, self.system, self.arena), 1
                while not self.is_finished():
                    self.step(False)
                write_tree(self.states[0], &sentence)

    def learn(self, Words words):
        cdef Sentence sentence
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                reuse(self.arena)
                words.load(index, &sentence, self.arena)
                self.learn_sentence(&sentence)
                self.actions.guide.advance()

    cdef bint is_finished(self) noexcept nogil:
        cdef int i
        for i in range(self.size):
            if not is_final(self.states[i]):
                return False
        return True

    cdef int step(self, bint learn) except -1 nogil:
        cdef const State* state
        cdef State* next
        cdef int i, row, action, legal
        cdef double score
        self.n_moves = 0
        for i in range(self.size):
            state, row = self.states[i], i % ROWS
            if row == 0:
                self.score_states(&self.states[i], min(self.size - i, <int>ROWS))
            legal = legal_actions(state, self.system)
            if not legal:
                self.offer(state, STAY, state.score)
            elif self.actions.softmax:
                self.actions.normalise(row, self.masks[legal])
            for action in range(<int>N_ACTIONS):
                if legal >> action & 1:
                    score = state.score + self.actions.scores[row, action]
                    if learn and self.is_wrong_arc(state, <Action>action):
                        score += self.actions.margin
                    self.offer(state, <Action>action, score)
        self.label(self.moves, self.n_moves, False)
        self.size = self.n_moves
        for i in range(self.size):
            self.states[i] = self.moves[i].state
            if self.moves[i].action != STAY:
                next = successor(self.states[i], self.moves[i].action, self.moves[i].label, self.arena)
                next.score = self.scores[i]
                self.states[i] = next
        return 0

    cdef inline bint is_wrong_arc(self, const State* state, Action action) noexcept nogil:
        if not is_arc(action):
            return False
        return self.oracle.head[position(dependent_of(state, action))] != position(head_of(state, action))

    cdef inline int score_states(self, const State** states, int n_rows) except -1 nogil:
        cdef int row
        for row in range(n_rows):
            show(self.actions.features, row, states[row])
        return self.actions.score(n_rows)

    cdef inline void offer(self, const State* state, Action action, double score) noexcept nogil:
        """Insert a move among the best so far."""
        cdef int at = self.n_moves
        if at < self.width:
            self.n_moves += 1
        elif score > self.scores[at - 1]:
            at -= 1
        else:
            return
        while at and score > self.scores[at - 1]:
            self.moves[at], self.scores[at] = self.moves[at - 1], self.scores[at - 1]
            at -= 1
        self.moves[at], self.scores[at] = Move(state, action, 0), score

    cdef int learn_sentence(self, const Sentence* sentence) except -1 nogil:
        cdef int n_steps = 0, step = 0
        cdef State** gold = self.gold_path(sentence, &n_steps)
        cdef const State* worst_gold = NULL
        cdef const State* worst_rival = NULL
        cdef const State* rival
        cdef const State* follower  # the beam's state on the gold path, until that falls off
        cdef double violation, worst = -self.actions.margin
        self.states[0], self.size = initial(sentence, self.system, self.arena), 1
        follower = self.states[0]
        while step < n_steps or not self.is_finished():
            self.step(True)
            if step < n_steps:
                step += 1
                follower = self.find(follower, gold[step].action)
            rival = self.states[0] if self.states[0] != follower else self.states[min(1, self.size - 1)]
            violation = rival.score - gold[step].score
            if rival != follower and violation >= worst:
                worst, worst_gold, worst_rival = violation, gold[step], rival
        if worst_gold:
            self.update_path(worst_gold, -1)
            self.update_path(worst_rival, 1)
        return self.teach_locally(<const State**>gold, n_steps)

    cdef const State* find(self, const State* parent, Action action) noexcept nogil:
        cdef int i
        for i in range(self.size):
            if self.states[i].previous == parent and self.states[i].action == action:
                return self.states[i]
        return NULL

    cdef State** gold_path(self, const Sentence* sentence, int* n_steps) except NULL nogil:
        """The oracle's states in order, scored. The labeller learns on the way."""
        cdef State* state = consult(&self.oracle, sentence, self.system, self.arena)
        cdef Move move
        cdef int i
        while not is_final(state):
            move = Move(state, gold_action(&self.oracle, state), 0)
            if is_arc(move.action):
                move.label = sentence.labels[position(dependent_of(state, move.action)) - 1]
            self.label(&move, 1, True)
            state = successor(state, move.action, move.label, self.arena)
            n_steps[0] += 1
        cdef State** path = <State**>take(self.arena, (n_steps[0] + 1) * sizeof(State*))
        for i in range(n_steps[0], -1, -1):
            path[i], state = state, <State*>state.previous
        for i in range(n_steps[0]):
            if i % ROWS == 0:
                self.score_states(<const State**>path + i, min(n_steps[0] - i, <int>ROWS))
            path[i + 1].score = path[i].score + self.actions.scores[i % ROWS, <int>path[i + 1].action]
        return path

    cdef int teach_locally(self, const State** path, int n_steps) except -1 nogil:
        cdef int first = 0, row, n_rows, legal
        while first < n_steps:
            n_rows = min(n_steps - first, <int>ROWS)
            self.score_states(path + first, n_rows)
            for row in range(n_rows):
                legal = legal_actions(path[first + row], self.system)
                self.actions.teach(row, path[first + row + 1].action, self.masks[legal])
            self.actions.update(n_rows)
            first += n_rows
        return 0

    cdef int update_path(self, const State* state, float gradient) except -1 nogil:
        cdef int n_rows = 0
        while state.previous:
            show(self.actions.features, n_rows, state.previous)
            self.actions.gradient[n_rows, <int>state.action] = gradient
            n_rows += 1
            state = state.previous
            if n_rows == ROWS or not state.previous:
                self.actions.features.extract(n_rows)
                self.actions.update(n_rows)
                n_rows = 0
        return 0
