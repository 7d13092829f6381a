"""Beam search over actions, trained by max-violation updates (Huang, Fayong and Guo 2012).

Labels do not compete in the beam: each arc that survives takes its best label. Two additions help on
small treebanks: in training each wrong arc gains the margin, and each gold move is also taught locally.
In parsing, only the best of the states with the same arcs stays, so the beam ends in distinct trees.
"""

cimport cython
from libc.math cimport expf, logf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcmp

from fastparse.corpus.batch cimport UNKNOWN
from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, free_blocks, reuse, take
from fastparse.templates.node cimport position
from fastparse.templates.words cimport Sentence, Words
from fastparse.transition.given cimport Given, fitting_actions, impose_heads, start_given
from fastparse.transition.oracle cimport Oracle, start_oracle, gold_action
from fastparse.transition.search cimport Move, Search, anchor_state
from fastparse.transition.state cimport (
    N_ACTIONS, SHIFT, Action, State, below, dependent_of, head_of, initial, is_arc, is_final, legal_actions,
    moved_word, successor, write_tree,
)

import numpy as np

cdef enum:
    MAX_WIDTH = 256

cdef Action STAY = N_ACTIONS  # SWAP makes derivations differ in length, so finished ones wait


cdef struct Doubts:  # of one word. A decision's doubt is minus the logarithm of its probability
    float arc        # of the transition that attached it
    float on_top     # the sum over the transitions while it was s0
    float second     # the same while it was s1
    float label


N_DOUBTS = sizeof(Doubts) // sizeof(float)


@cython.final
cdef class Beam(Search):
    cdef int width, size, n_moves
    cdef const State* states[MAX_WIDTH]  # the best first
    cdef Move moves[MAX_WIDTH]
    cdef double scores[MAX_WIDTH]
    cdef uint64_t state_hashes[MAX_WIDTH]
    cdef uint64_t move_hashes[MAX_WIDTH]  # of the states that the moves lead to
    cdef bint relative_to_best
    cdef Arena arena
    cdef Oracle oracle
    cdef Given given

    def __init__(self, actions, labeller, swap, multi_root, int width, bint relative_to_best):
        """`relative_to_best` is for a greedy model, whose scores only compare the actions of one state.

        A move then scores its own score minus the best legal move's. A derivation's score is the sum,
        so it is at most 0, and the greedy parse comes first.
        """
        if not 0 < width <= MAX_WIDTH:
            raise ValueError("the beam is too wide or empty")
        super().__init__(actions, labeller, swap, multi_root)
        self.width, self.relative_to_best = width, relative_to_best

    def __dealloc__(self):
        free_blocks(self.arena.block)

    def parse(self, Words words):
        cdef Sentence sentence
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                self.search(words, index, &sentence, False)
                if self.labeller.mender is None:
                    write_tree(self.finished, &sentence)
                else:
                    self.finish(self.finished, &sentence)

    def rank(self, Words words, parses, float[:, :, ::1] doubts=None, float temperature=1,
             float label_temperature=1):
        """Fill `parses` with the best trees of the last beam, which keep what `words` gives.

        `doubts` gets the `Doubts` of each rank and word, from scores that the temperatures divide.
        """
        cdef int32_t[:, ::1] heads = parses.heads, labels = parses.labels
        cdef double[:, ::1] scores = parses.scores
        cdef Sentence sentence
        cdef float* label_scores
        cdef int index, place, rank, first
        with nogil:
            for index in range(words.spans.shape[0]):
                self.search(words, index, &sentence, True)
                rank, first = 0, words.spans[index, 0]
                for place in range(self.size):
                    sentence.heads, sentence.labels = &heads[rank, first], &labels[rank, first]
                    label_scores = self.finish(self.states[place], &sentence)
                    if repeats_a_tree(&heads[0, first], heads.shape[1], rank, sentence.n):
                        continue
                    scores[rank, index] = self.states[place].score
                    if doubts is not None:
                        self.note_doubts(self.states[place], <Doubts*>&doubts[rank, first, 0], temperature)
                        self.note_label_doubts(&sentence, label_scores, <Doubts*>&doubts[rank, first, 0],
                                               label_temperature)
                    rank += 1
                    if rank == heads.shape[0]:
                        break

    def score(self, Words words):
        """What the search would give the oracle's derivation of each sentence's tree."""
        cdef double[::1] totals = np.zeros(words.spans.shape[0])
        cdef Sentence sentence
        cdef State** path
        cdef int index, n_steps
        with nogil:
            for index in range(words.spans.shape[0]):
                reuse(&self.arena)
                words.load(index, &sentence, &self.arena)
                path = self.gold_path(&sentence, &n_steps, False)
                totals[index] = path[n_steps].score
        return totals.base

    def learn(self, Words words):
        cdef Sentence sentence
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                reuse(&self.arena)
                words.load(index, &sentence, &self.arena)
                self.learn_sentence(&sentence)
                self.actions.guide.advance()

    cdef int search(self, Words words, int index, Sentence* sentence, bint keeps_given) except -1 nogil:
        reuse(&self.arena)
        words.load(index, sentence, &self.arena)
        self.start(sentence)
        if keeps_given:
            start_given(&self.given, sentence, &self.arena)
        while not self.is_finished():
            self.step(False)
        self.finished = self.states[0]
        return 0

    cdef float* finish(self, const State* state, Sentence* sentence) except NULL nogil:
        """Write a final state's tree, with what is given, and mended. Returns the scores of its labels."""
        cdef float* scores = self.label_scores(state, sentence.n)
        cdef float* own
        cdef int word
        write_tree(state, sentence)
        impose_heads(&self.given, sentence.heads, self.system, &self.arena)
        for word in range(1, sentence.n + 1):
            own = self.labeller.scores_of(scores, word)
            if self.given_label(word) >= 0:
                self.labeller.fix_label(own)
            elif self.given.heads:  # the word may have moved to the root, or away from it
                sentence.labels[word - 1] = self.labeller.best_label(own, sentence.heads[word - 1] == 0)
        if self.labeller.mender is not None:
            self.labeller.mender.mend(sentence, scores, self.labeller.scorer.guide.stride, &self.arena)
        return scores

    cdef float* label_scores(self, const State* state, int n_words) except NULL nogil:
        """Score the arcs of a derivation again, which costs less than keeping the whole beam's scores."""
        cdef float* scores = self.labeller.room_for_scores(n_words, &self.arena)
        cdef Move* moves = <Move*>take(&self.arena, n_words * sizeof(Move))
        cdef int word
        while state.previous:
            if is_arc(state.action):
                word = position(dependent_of(state.previous, state.action))
                moves[word - 1] = Move(state.previous, state.action, 0, self.labeller.scores_of(scores, word))
            state = state.previous
        self.label(moves, n_words, False)
        return scores

    cdef inline int given_label(self, int word) noexcept nogil:
        return self.given.labels[word - 1] if self.given.labels else UNKNOWN

    cdef int note_doubts(self, const State* final, Doubts* doubts, float temperature) except -1 nogil:
        """Share out the doubts of a derivation's transitions among the words, whose own start at 0."""
        cdef int n_steps = 0, step, s0, s1
        cdef State** path = self.path_to(final, &n_steps)
        cdef Action action
        cdef float doubt
        for step in range(n_steps):
            if step % ROWS == 0:
                self.score_states(<const State**>path + step, min(n_steps - step, <int>ROWS))
            action, s0 = path[step + 1].action, position(path[step].stack)
            if s0 == 0:  # there was no choice
                continue
            doubt = self.doubt(step % ROWS, path[step], action, temperature)
            doubts[s0 - 1].on_top += doubt
            if s1 := position(below(path[step].stack)):
                doubts[s1 - 1].second += doubt
            if is_arc(action):
                doubts[position(dependent_of(path[step], action)) - 1].arc = doubt
        return 0

    cdef float doubt(self, int row, const State* state, Action action, float temperature) noexcept nogil:
        cdef int other, fitting = self.open_actions(state)
        cdef const float* scores = &self.actions.scores[row, 0]
        cdef float total = 0, top = scores[self.actions.best(row, self.masks[fitting])]
        for other in range(<int>N_ACTIONS):
            if fitting >> other & 1:
                total += expf((scores[other] - top) / temperature)
        return logf(total) + (top - scores[<int>action]) / temperature

    cdef void note_label_doubts(self, const Sentence* sentence, float* scores, Doubts* doubts,
                                float temperature) noexcept nogil:
        cdef int word
        for word in range(1, sentence.n + 1):
            if self.given_label(word) < 0:
                doubts[word - 1].label = -logf(self.labeller.probability(
                    self.labeller.scores_of(scores, word), sentence.heads[word - 1] == 0,
                    sentence.labels[word - 1], temperature))

    cdef int start(self, const Sentence* sentence) except -1 nogil:
        self.states[0] = initial(sentence, self.system, &self.arena)
        self.state_hashes[0], self.size = 0, 1
        self.given.heads = self.given.labels = NULL
        return 0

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
        cdef double score, base = 0
        self.n_moves = 0
        for i in range(self.size):
            state, row = self.states[i], i % ROWS
            if row == 0:
                self.score_states(&self.states[i], min(self.size - i, <int>ROWS))
            if legal := self.open_actions(state):
                base = self.baseline(row, legal)
            else:
                self.offer(i, STAY, state.score, not learn)
            for action in range(<int>N_ACTIONS):
                if legal >> action & 1:
                    score = state.score + (self.actions.scores[row, action] - base)
                    if learn and self.is_wrong_arc(state, <Action>action):
                        score += self.actions.margin
                    self.offer(i, <Action>action, score, not learn)
        self.label(self.moves, self.n_moves, False)
        if self.given.labels:
            self.keep_given_labels()
        self.size = self.n_moves
        for i in range(self.size):
            self.states[i], self.state_hashes[i] = self.moves[i].state, self.move_hashes[i]
            if self.moves[i].action != STAY:
                next = successor(self.states[i], self.moves[i].action, self.moves[i].label, &self.arena)
                next.score = self.scores[i]
                self.states[i] = next
        return 0

    cdef inline int open_actions(self, const State* state) noexcept nogil:
        if self.given.heads:
            return fitting_actions(&self.given, state, self.system)
        return legal_actions(state, self.system)

    cdef void keep_given_labels(self) noexcept nogil:
        """So that the templates of later moves see them."""
        cdef Move* move
        cdef int i, label
        for i in range(self.n_moves):
            move = self.moves + i
            if is_arc(move.action):
                label = self.given_label(position(dependent_of(move.state, move.action)))
                move.label = label if label >= 0 else move.label

    cdef inline double baseline(self, int row, int legal) noexcept nogil:
        """What a move's score is measured from. A softmax's scores become log probabilities."""
        if self.relative_to_best:
            return self.actions.scores[row, self.actions.best(row, self.masks[legal])]
        if self.actions.softmax:
            self.actions.normalise(row, self.masks[legal])
        return 0

    cdef inline bint is_wrong_arc(self, const State* state, Action action) noexcept nogil:
        if not is_arc(action):
            return False
        return self.oracle.head[position(dependent_of(state, action))] != position(head_of(state, action))

    cdef inline int score_states(self, const State** states, int n_rows) except -1 nogil:
        cdef int row
        for row in range(n_rows):
            anchor_state(self.actions.features, row, states[row])
        return self.actions.score(n_rows)

    cdef inline void offer(self, int origin, Action action, double score, bint merge) noexcept nogil:
        """Insert a move among the best so far. To `merge`, it competes with one to an equal state."""
        if self.n_moves == self.width and not score > self.scores[self.width - 1]:
            return
        cdef uint64_t key = self.state_hashes[origin] + hash_change(self.states[origin], action)
        cdef int at = 0 if merge else self.n_moves
        while at < self.n_moves and self.move_hashes[at] != key:
            at += 1
        if at == self.n_moves:  # it has no equal, so it takes a free place or that of the worst
            self.n_moves = min(self.n_moves + 1, self.width)
            at = self.n_moves - 1
        elif not score > self.scores[at]:
            return
        while at and score > self.scores[at - 1]:
            self.moves[at], self.scores[at] = self.moves[at - 1], self.scores[at - 1]
            self.move_hashes[at] = self.move_hashes[at - 1]
            at -= 1
        self.moves[at], self.scores[at] = Move(self.states[origin], action, 0, NULL), score
        self.move_hashes[at] = key

    cdef int learn_sentence(self, const Sentence* sentence) except -1 nogil:
        """Update at the step where the best other state leads the gold state by the most."""
        cdef int n_steps = 0, step = 0
        cdef State** gold = self.gold_path(sentence, &n_steps, True)
        cdef const State* worst_gold = NULL
        cdef const State* worst_rival = NULL
        cdef const State* rival
        cdef const State* follower  # the beam's state on the gold path, until that falls off
        cdef double violation, worst = -self.actions.margin
        self.start(sentence)
        follower = self.states[0]
        while step < n_steps or not self.is_finished():
            self.step(True)
            if step < n_steps:
                step += 1
                follower = self.find(follower, gold[step].action)
            rival = self.states[0]
            if rival == follower and self.size > 1:
                rival = self.states[1]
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

    cdef State** gold_path(self, const Sentence* sentence, int* n_steps, bint learn) except NULL nogil:
        """The oracle's states in order, scored. The labeller may learn on the way; it fills in labels."""
        cdef State* state = start_oracle(&self.oracle, sentence, self.system, &self.arena)
        cdef Move move
        cdef double base
        cdef int i
        while not is_final(state):
            move = Move(state, gold_action(&self.oracle, state), 0, NULL)
            if is_arc(move.action):
                move.label = sentence.labels[position(dependent_of(state, move.action)) - 1]
            if learn or move.label < 0:
                self.label(&move, 1, learn)
            state = successor(state, move.action, move.label, &self.arena)
        cdef State** path = self.path_to(state, n_steps)
        for i in range(n_steps[0]):
            if i % ROWS == 0:
                self.score_states(<const State**>path + i, min(n_steps[0] - i, <int>ROWS))
            base = self.baseline(i % ROWS, legal_actions(path[i], self.system))
            path[i + 1].score = path[i].score + self.actions.scores[i % ROWS, <int>path[i + 1].action] - base
        return path

    cdef State** path_to(self, const State* last, int* n_steps) except NULL nogil:
        """The states of a derivation, from the first to the last."""
        cdef const State* state = last
        cdef int i
        n_steps[0] = 0
        while state.previous:
            n_steps[0] += 1
            state = state.previous
        cdef State** path = <State**>take(&self.arena, (n_steps[0] + 1) * sizeof(State*))
        for i in range(n_steps[0], -1, -1):
            path[i], last = <State*>last, last.previous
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
            anchor_state(self.actions.features, n_rows, state.previous)
            self.actions.gradient[n_rows, <int>state.action] = gradient
            n_rows += 1
            state = state.previous
            if n_rows == ROWS or not state.previous:
                self.actions.features.extract(n_rows)
                self.actions.update(n_rows)
                n_rows = 0
        return 0


cdef bint repeats_a_tree(const int32_t* heads, Py_ssize_t stride, int rank, int n_words) noexcept nogil:
    """Imposing given arcs can make a tree the same as one of a better rank."""
    cdef int better
    for better in range(rank):
        if memcmp(heads + better * stride, heads + rank * stride, n_words * sizeof(int32_t)) == 0:
            return True
    return False


cdef inline uint64_t hash_change(const State* state, Action action) noexcept nogil:
    """A state's hash is a sum over its arcs and the words that have left its buffer, in whatever order."""
    if action == STAY:
        return 0
    if is_arc(action):
        return mixed(position(head_of(state, action)), position(dependent_of(state, action)))
    cdef int word = position(moved_word(state, action))
    return mixed(word, word) if action == SHIFT else -mixed(word, word)


cdef inline uint64_t mixed(uint64_t first, uint64_t second) noexcept nogil:
    cdef uint64_t value = (first << 32 | second) * 0x9E3779B97F4A7C15ULL
    return (value ^ value >> 29) * 0xD6E8FEB86659FD93ULL
