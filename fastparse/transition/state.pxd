# Arc-standard with SWAP (Nivre 2009). States and nodes never change once made, so that a beam's
# states share what they have in common. The root lies at the bottom of the stack.
from fastparse.templates.arena cimport Arena, take
from fastparse.templates.node cimport LEFT, NEXT, RIGHT, Link, Node, attach, is_missing, position, set_label
from fastparse.templates.words cimport Sentence


cpdef enum Action:
    SHIFT, LEFT_ARC, RIGHT_ARC, SWAP, N_ACTIONS

cdef enum:
    # Unbounded swapping is quadratic. Treebanks stay far below this many swaps for each word.
    SWAPS_PER_WORD = 8


cdef struct System:
    bint swap
    bint multi_root


cdef struct State:
    const Node* stack
    const Node* buffer
    const State* previous
    double score
    Action action      # what led here from `previous`
    int label
    int swaps_left


cdef inline const Node* below(const Node* node) noexcept nogil:
    return node.link[<int>NEXT]


cdef inline State* initial(const Sentence* sentence, System system, Arena* arena) except NULL nogil:
    cdef State* state = <State*>take(arena, sizeof(State))
    state[0] = State(pushed(sentence.nodes, sentence.missing, arena), sentence.nodes + 1, NULL, 0, SHIFT, 0,
                     SWAPS_PER_WORD * sentence.n if system.swap else 0)
    return state


cdef inline bint is_final(const State* state) noexcept nogil:
    return is_missing(state.buffer) and position(state.stack) == 0


cdef inline bint is_arc(Action action) noexcept nogil:
    return action == LEFT_ARC or action == RIGHT_ARC


cdef inline int legal_actions(const State* state, System system) noexcept nogil:
    """One bit for each action."""
    cdef int s0 = position(state.stack), s1 = position(below(state.stack))
    cdef bint more = not is_missing(state.buffer)
    if s0 == 0:
        return more << SHIFT
    if s1 == 0:  # with one root, its arc is the last
        return more << SHIFT | (system.multi_root or not more) << RIGHT_ARC
    return more << SHIFT | 1 << LEFT_ARC | 1 << RIGHT_ARC | (s1 < s0 and state.swaps_left > 0) << SWAP


cdef inline const Node* head_of(const State* state, Action arc) noexcept nogil:
    return state.stack if arc == LEFT_ARC else below(state.stack)


cdef inline const Node* dependent_of(const State* state, Action arc) noexcept nogil:
    return below(state.stack) if arc == LEFT_ARC else state.stack


cdef inline Node* pushed(const Node* node, const Node* rest, Arena* arena) except NULL nogil:
    cdef Node* top = <Node*>take(arena, sizeof(Node))
    top[0] = node[0]
    top.link[<int>NEXT] = rest
    return top


cdef inline State* successor(const State* state, Action action, int label, Arena* arena) except NULL nogil:
    cdef const Node* s0 = state.stack
    cdef const Node* s1 = below(s0)
    cdef Node* head
    cdef Node* dependent
    cdef Link side = LEFT if action == LEFT_ARC else RIGHT
    cdef State* next = <State*>take(arena, sizeof(State))
    next[0] = State(s0, state.buffer, state, state.score, action, label, state.swaps_left)
    if action == SHIFT:
        next.stack = pushed(state.buffer, s0, arena)
        next.buffer = below(state.buffer)
    elif action == SWAP:
        next.stack = pushed(s0, below(s1), arena)
        next.buffer = pushed(s1, state.buffer, arena)
        next.swaps_left -= 1
    else:
        next.stack = head = pushed(head_of(state, action), below(s1), arena)
        dependent = pushed(dependent_of(state, action), NULL, arena)
        attach(head, dependent, side)
        set_label(head, dependent, side, label)
    return next


cdef inline void advance(State* state, Action action, int label, Sentence* sentence) noexcept nogil:
    """`successor` in place, for a parse that never looks back. It copies nothing, and notes the arc."""
    cdef Node* s0 = <Node*>state.stack
    cdef Node* s1 = <Node*>below(s0)
    cdef Node* head = s0 if action == LEFT_ARC else s1
    cdef Node* dependent = s1 if action == LEFT_ARC else s0
    cdef Link side = LEFT if action == LEFT_ARC else RIGHT
    if action == SHIFT:
        state.stack, state.buffer = state.buffer, below(state.buffer)
        (<Node*>state.stack).link[<int>NEXT] = s0
    elif action == SWAP:
        s0.link[<int>NEXT], s1.link[<int>NEXT], state.buffer = below(s1), state.buffer, s1
        state.swaps_left -= 1
    else:
        head.link[<int>NEXT], state.stack = below(s1), head
        attach(head, dependent, side)
        set_label(head, dependent, side, label)
        sentence.heads[position(dependent) - 1] = position(head)
        sentence.labels[position(dependent) - 1] = label


cdef inline void write_tree(const State* state, Sentence* sentence) noexcept nogil:
    cdef int word
    while state.previous:
        if is_arc(state.action):
            word = position(dependent_of(state.previous, state.action)) - 1
            sentence.heads[word] = position(head_of(state.previous, state.action))
            sentence.labels[word] = state.label
        state = state.previous
