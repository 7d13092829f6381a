"""The static oracle. It swaps lazily (Nivre, Kuhlmann and Hall 2009), and never on a projective tree."""

from libc.limits cimport INT_MAX

from fastparse.corpus.trees cimport projective_order
from fastparse.templates.arena cimport free_blocks, take
from fastparse.templates.node cimport LEFT, LVALENCY, RVALENCY, Node, is_missing, position
from fastparse.templates.words cimport Words
from fastparse.transition.state cimport (
    LEFT_ARC, RIGHT_ARC, SHIFT, SWAP, SWAPS_PER_WORD, apply_action, below, dependent_of, head_of, initial,
    is_arc, is_final, legal_actions, successor,
)

import numpy as np

from fastparse.errors import TangledTreeError
from fastparse.transition import state as names

ACTION_NAMES = ("SHIFT", "LEFT-ARC", "RIGHT-ARC", "SWAP")

cdef enum:
    FREE_SWAPS = 20_000  # enough for any tree of up to 200 words, as a pair of words is swapped only once


cdef State* start_oracle(Oracle* oracle, const Sentence* sentence, System system,
                         Arena* arena) except NULL nogil:
    """Set the oracle up for a gold tree, and return the first state."""
    cdef int word, size = sentence.n + 1
    oracle.head = take_numbers(arena, size)
    oracle.n_dependents = take_numbers(arena, size)
    oracle.order = take_numbers(arena, size)
    projective_order(sentence.heads, sentence.n, oracle.order, take_numbers(arena, size),
                     take_numbers(arena, 3 * size))
    oracle.projective = True
    for word in range(size):
        oracle.head[word] = sentence.heads[word - 1] if word else -1
        oracle.n_dependents[word] = 0
        oracle.projective &= oracle.order[word] == word
    for word in range(1, size):
        oracle.n_dependents[oracle.head[word]] += 1
    cdef State* state = initial(sentence, system, arena)
    oracle.component = NULL if oracle.projective else find_components(oracle, sentence.n, state, arena)
    if system.swap:
        state.swaps_left = INT_MAX
    return state


cdef inline int32_t* take_numbers(Arena* arena, int count) except NULL nogil:
    return <int32_t*>take(arena, count * sizeof(int32_t))


cdef int32_t* find_components(const Oracle* oracle, int n, const State* state,
                              Arena* arena) except NULL nogil:
    """Parse as far as possible without SWAP. Each subtree left on the stack is a component."""
    cdef int32_t* component = take_numbers(arena, n + 1)
    cdef Action action = arc_or_shift(oracle, state)
    while is_arc(action) or not is_missing(state.buffer):
        state = successor(state, action, 0, arena)
        action = arc_or_shift(oracle, state)
    # From the top of the stack down, the subtrees cover runs of words from the sentence's end backwards.
    cdef const Node* top = state.stack
    cdef int word, first, end = n + 1
    while not is_missing(top):
        first = first_descendant(top)
        for word in range(first, end):
            component[word] = position(top)
        top, end = below(top), first
    return component


cdef inline int first_descendant(const Node* node) noexcept nogil:
    while not is_missing(node.link[<int>LEFT]):
        node = node.link[<int>LEFT]
    return position(node)


cdef inline bint is_gold_arc(const Oracle* oracle, const State* state, Action arc) noexcept nogil:
    """An arc takes its dependent off the stack, so that must have all its own dependents first."""
    cdef const Node* dependent = dependent_of(state, arc)
    cdef int word = position(dependent)
    cdef int n_attached = dependent.value[<int>LVALENCY] + dependent.value[<int>RVALENCY]
    return oracle.head[word] == position(head_of(state, arc)) and n_attached == oracle.n_dependents[word]


cdef inline Action arc_or_shift(const Oracle* oracle, const State* state) noexcept nogil:
    """The oracle of arc-standard without SWAP."""
    if position(state.stack) == 0:
        return SHIFT
    if is_gold_arc(oracle, state, LEFT_ARC):
        return LEFT_ARC
    return RIGHT_ARC if is_gold_arc(oracle, state, RIGHT_ARC) else SHIFT


cdef inline bint needs_swap(const Oracle* oracle, const State* state) noexcept nogil:
    """s0 and s1 are out of projective order, and no word of s0's component waits in the buffer."""
    cdef int s0 = position(state.stack), s1 = position(below(state.stack))
    if s0 == 0 or oracle.order[s1] < oracle.order[s0]:
        return False
    return is_missing(state.buffer) or oracle.component[s0] != oracle.component[position(state.buffer)]


cdef Action gold_action(const Oracle* oracle, const State* state) noexcept nogil:
    cdef Action action = arc_or_shift(oracle, state)
    return SWAP if action == SHIFT and needs_swap(oracle, state) else action


def derivation(heads, bint swap=True, bint multi_root=False):
    """The oracle's moves for a tree, as (action, head, dependent); the last two are None without an arc."""
    cdef Words words = bare_words(heads)
    cdef System system = System(swap, multi_root)
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Sentence sentence
    cdef Oracle oracle
    cdef State* state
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
            apply_action(state, action, 0)
    finally:
        free_blocks(arena.block)
    return moves


def check_swaps(heads):
    """Raise TangledTreeError if the oracle's derivation of a whole tree is far longer than linear.

    A tree of n words can need n * n / 2 swaps, and training scores and keeps a state for each.
    """
    cdef Words words = bare_words(heads)
    cdef Arena arena = Arena(NULL, 0, 0)
    cdef Sentence sentence
    cdef Oracle oracle
    cdef State* state
    cdef int most = max(<int>FREE_SWAPS, SWAPS_PER_WORD * <int>len(heads))
    try:
        words.load(0, &sentence, &arena)
        state = start_oracle(&oracle, &sentence, System(swap=True, multi_root=True), &arena)
        state.swaps_left = most
        while not is_final(state):
            apply_action(state, gold_action(&oracle, state), 0)
            if state.swaps_left < 0:
                raise TangledTreeError(
                    f"the arcs of this sentence of {sentence.n} words cross so much that it needs "
                    f"more than {most} swaps"
                )
    finally:
        free_blocks(arena.block)


cdef Words bare_words(heads):
    """One sentence that has a tree and no attributes."""
    return Words(np.zeros((len(heads), 1), np.uint32), [[0, len(heads)]], np.array(heads, np.int32))
