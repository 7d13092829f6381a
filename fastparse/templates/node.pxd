# A word as templates see it. Every address is a walk along links, and a link that leads nowhere
# leads to the missing node, whose links lead to itself, so a walk needs no test.
from libc.stdint cimport uint32_t


cpdef enum Anchor:   # the nodes that a decoder supplies
    HEAD, DEPENDENT, STACK, BUFFER, GRANDPARENT, SIBLING, SIBLING2, SEGMENT, SPAN, N_ANCHORS
    # A decoder supplies only a few, so those of sequences and of phrases share the places of the above.
    ITEM = HEAD               # the item of a sequence that is to be labelled
    SENTENCE_START = STACK    # the first item of its sentence
    FIRST_WORD = HEAD         # of a span, which goes through the scorer of arcs
    LAST_WORD = DEPENDENT

cpdef enum Link:
    NEXT             # in the list that holds this node: the stack, the buffer, or one side's dependents
    LEFT, RIGHT      # the outermost dependent
    BEFORE, AFTER    # the neighbours in the sentence
    N_LINKS

cpdef enum Value:
    LABEL, LVALENCY, RVALENCY, LLABELS, RLABELS, POSITION, N_VALUES
    # A word that is being tagged has no dependents, so its tags share the places of their counts.
    PREDICTED_UPOS = LVALENCY
    PREDICTED_XPOS = RVALENCY

cdef enum:           # values that no text and no count has
    MISSING = 0x7FFFFFF1
    ROOT = 0x7FFFFFF2
    UNSET = 0x7FFFFFF3


cdef struct Node:
    const Node* link[<int>N_LINKS]
    const uint32_t* attributes
    uint32_t value[<int>N_VALUES]


cdef inline int position(const Node* node) noexcept nogil:
    return node.value[<int>POSITION]


cdef inline bint is_missing(const Node* node) noexcept nogil:
    return node.value[<int>POSITION] == MISSING


cdef inline void attach(Node* head, Node* dependent, Link side) noexcept nogil:
    """Make `dependent` the outermost dependent on one side of `head`."""
    dependent.link[<int>NEXT] = head.link[<int>side]
    head.link[<int>side] = dependent
    head.value[<int>LVALENCY + (side == RIGHT)] += 1


cdef inline void set_label(Node* head, Node* dependent, Link side, int label) noexcept nogil:
    """The dependents nearer to the head must have their labels already."""
    cdef const Node* inner = dependent.link[<int>NEXT]
    dependent.value[<int>LABEL] = label
    while not is_missing(inner) and inner.value[<int>LABEL] != <uint32_t>label:
        inner = inner.link[<int>NEXT]
    if is_missing(inner):  # a sum of hashes stands for a set of any number of labels
        head.value[<int>LLABELS + (side == RIGHT)] += scrambled(label + 1)


cdef inline uint32_t scrambled(uint32_t value) noexcept nogil:
    value *= 0x9E3779B1U
    return (value ^ value >> 15) * 0x85EBCA6BU
