"""Labels a finished tree from the leaves up. Templates see all its arcs, and the labels given so far."""

from fastparse.graph.graph cimport NOBODY
from fastparse.graph.part_scorer cimport show_relatives
from fastparse.graph.tree cimport part_of
from fastparse.templates.arena cimport take
from fastparse.templates.node cimport LEFT, RIGHT, Link, Node, attach, set_label


cdef int label_tree(Labeller labeller, Sentence* sentence, const Tree* tree, bint learn, float* confidence,
                    Arena* arena) except -1 nogil:
    """Write the sentence's unknown labels, and if asked, their probabilities. To `learn`, only read."""
    if labeller is None:
        return 0
    cdef int* order = breadth_first(tree, arena)
    cdef Node* nodes = sentence.nodes
    cdef int i, word, head, label
    for i in range(tree.size - 1, 0, -1):
        attach(nodes + tree.head[order[i]], nodes + order[i], side_of(tree, order[i]))
    for i in range(tree.size - 1, 0, -1):
        word, head, label = order[i], tree.head[order[i]], sentence.labels[order[i] - 1]
        if learn or label < 0:
            show_relatives(labeller.scorer.features, 0, sentence, part_of(tree, word))
            labeller.ask(nodes + head, nodes + word, &label, learn)
            labeller.answer(learn)
        if confidence:
            confidence[word - 1] = labeller.confidence(0) if sentence.labels[word - 1] < 0 else 1
        set_label(nodes + head, nodes + word, side_of(tree, word), label)
        if not learn:
            sentence.labels[word - 1] = label
    return 0


cdef inline Link side_of(const Tree* tree, int word) noexcept nogil:
    return LEFT if word < tree.head[word] else RIGHT


cdef int* breadth_first(const Tree* tree, Arena* arena) except NULL nogil:
    """Read backwards, this has each head's left dependents, then its right ones, from the inside out."""
    cdef int* order = <int*>take(arena, tree.size * sizeof(int))
    cdef int i, side, word, count = 1
    order[0] = 0
    for i in range(tree.size):
        for side in range(1, -1, -1):
            word = tree.outermost[2 * order[i] + side]
            while word != NOBODY:
                order[count], word = word, tree.inner[word]
                count += 1
    return order
