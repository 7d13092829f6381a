"""The static oracle. It swaps lazily (Nivre, Kuhlmann and Hall 2009), and never on a projective tree."""

from libc.limits cimport INT_MAX

from fastparse.corpus.trees cimport projective_order
from fastparse.templates.arena cimport free_blocks, take
from fastparse.templates.node cimport LVALENCY, RVALENCY, Node, is_missing, position
from fastparse.templates.words cimport Words
from fastparse.transition.state cimport (
    LEFT_ARC, RIGHT_ARC, SHIFT, SWAP, below, dependent_of, head_of, initial, is_arc, is_final, legal_actions,
    successor,
)

import numpy as np

from fastparse.transition import state as names

ACTION_NAMES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "SWAP")


cdef State* start_oracle(Oracle* oracle, const Sentence* sentence, System system,
                         Arena* arena) except NULL nogil:
    """Set the oracle up for a gold tree, and return the first state."""
    cdef int word, size = sentence.n + 1
    cdef int32_t* memory = <int32_t*>take(arena, 7 * size * sizeof(int32_t))
    oracle[0] = Oracle(memory, memory + size, memory + 2 * size, memory + 3 * size)
    projective_order(sentence.heads, sentence.n, oracle.order, memory + 3 * size, memory + 4 * size)
    for word in range(size):
        oracle.head[word] = sentence.heads[word - 1] if word else -1
        oracle.n_dependents[word] = 0
    for word in range(1, size):
        oracle.n_dependents[oracle.head[word]] += 1
    find_components(oracle, size, memory + 4 * size)
    cdef State* state = initial(sentence, system, arena)
    if system.swap:
        state.swaps_left = INT_MAX
    return state


cdef void find_components(Oracle* oracle, int size, int32_t* scratch) noexcept nogil:
    """Parse as far as possible without SWAP. Each subtree left on the stack covers a run of words."""
    cdef int32_t* stack = scratch
    cdef int32_t* lacking = scratch + size
    cdef int32_t* first = scratch + 2 * size
    cdef int word, s0, s1, depth = 0
    for word in range(size):
        stack[depth], first[depth], lacking[word] = word, word, oracle.n_dependents[word]
        depth += 1
        while depth > 1:
            s0, s1 = stack[depth - 1], stack[depth - 2]
            if oracle.head[s1] == s0 and not lacking[s1]:
                stack[depth - 2] = s0
            elif oracle.head[s0] != s1 or lacking[s0]:
                break
            depth -= 1
            lacking[stack[depth - 1]] -= 1
    for word in range(size - 1, -1, -1):
        depth -= word < first[depth - 1]
        oracle.component[word] = stack[depth - 1]


cdef inline bint is_complete(const Oracle* oracle, const Node* node) noexcept nogil:
    return <int>(node.value[<int>LVALENCY] + node.value[<int>RVALENCY]) == oracle.n_dependents[position(node)]


cdef Action gold_action(const Oracle* oracle, const State* state) noexcept nogil:
    cdef int s0 = position(state.stack), s1 = position(below(state.stack))
    if s0 == 0:
        return SHIFT
    if oracle.head[s1] == s0 and is_complete(oracle, below(state.stack)):
        return LEFT_ARC
    if oracle.head[s0] == s1 and is_complete(oracle, state.stack):
        return RIGHT_ARC
    if oracle.order[s0] < oracle.order[s1]:
        if is_missing(state.buffer) or oracle.component[s0] != oracle.component[position(state.buffer)]:
            return SWAP
    return SHIFT


def derivation(heads, bint swap=True, bint multi_root=False):
    """The oracle's moves for a tree, as (action, head, dependent); the last two are None without an arc."""
    cdef Words words = Words(np.zeros((len(heads), 1), np.uint32), [[0, len(heads)]], np.int32(heads))
    cdef System system = System(swap, multi_root)
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Sentence sentence
    cdef Oracle oracle
    cdef const State* state
    cdef Action action
    moves = []
    try:
        words.load(0, &sentence, &arena)
        state = start_oracle(&oracle, &sentence, system, &arena)
        while not is_final(state):
            action = gold_action(&oracle, state)
            if not legal_actions(state, system) >> action & 1:
                raise ValueError("these transitions cannot build the tree")
            arc = None, None
            if is_arc(action):
                arc = position(head_of(state, action)), position(dependent_of(state, action))
            moves.append((names.Action(<int>action), *arc))
            state = successor(state, action, 0, &arena)
    finally:
        free_blocks(arena.block)
    return moves
