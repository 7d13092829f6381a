"""Labels a finished tree from the leaves up. Templates see all its arcs, and the labels given so far."""

from libc.math cimport INFINITY

from fastparse.graph.graph cimport NOBODY, Part
from fastparse.graph.part_scorer cimport anchor_relatives
from fastparse.graph.tree cimport part_of, tree_from_heads
from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport take
from fastparse.templates.lanes cimport Lane
from fastparse.templates.node cimport LEFT, RIGHT, Link, Node, attach, set_label


cdef struct Labelling:
    Sentence* sentence
    Tree tree
    const int* next   # the word to label, in a list that is read backwards and starts with the root
    int label
    float* scores     # of each word's labels, or NULL if nothing needs them


cdef int label_tree(Labeller labeller, Sentence* sentence, const Tree* tree, bint learn, float* confidence,
                    float temperature, Arena* arena) except -1 nogil:
    """Write the sentence's unknown labels, and if asked, their probabilities. To `learn`, only read."""
    if labeller is None:
        return 0
    cdef Labelling one
    cdef const float* scores
    cdef int word
    start(labeller, &one, sentence, tree, confidence != NULL or labeller.mender is not None, arena)
    while one.next[0]:
        step(labeller, &one, 1, learn)
    if not learn:
        mend(labeller, &one, arena)
    for word in range(1, sentence.n + 1 if confidence else 0):
        scores = labeller.scores_of(one.scores, word)
        if scores[0] == -INFINITY:  # its label is given
            confidence[word - 1] = 1
        else:
            confidence[word - 1] = labeller.probability(scores, tree.head[word] == 0,
                                                        sentence.labels[word - 1], temperature)
    return 0


cdef int label_trees(Labeller labeller, Lanes lanes) except -1 nogil:
    """Write the unknown labels of many trees. One label waits for another, so only sentences fill a block."""
    cdef Labelling rows[ROWS]
    cdef Lane* lane
    cdef Tree tree
    cdef int row
    while labeller is not None:
        while lanes.admit():
            lane = lanes.last()
            tree_from_heads(&tree, lane.sentence.heads, lane.sentence.n, &lane.arena)
            start(labeller, &rows[lanes.n_rows - 1], &lane.sentence, &tree, labeller.mender is not None,
                  &lane.arena)
        if lanes.n_rows == 0:
            break
        step(labeller, rows, lanes.n_rows, False)
        for row in range(lanes.n_rows - 1, -1, -1):
            if rows[row].next[0] == 0:
                mend(labeller, &rows[row], &lanes.rows[row].arena)
                rows[row] = rows[lanes.release(row)]
    return 0


cdef int start(Labeller labeller, Labelling* own, Sentence* sentence, const Tree* tree, bint keeps_scores,
               Arena* arena) except -1 nogil:
    cdef int* order = breadth_first(tree, arena)
    cdef int i
    for i in range(sentence.n, 0, -1):
        attach(sentence.nodes + tree.head[order[i]], sentence.nodes + order[i], side_of(tree, order[i]))
    own[0] = Labelling(sentence, tree[0], order + sentence.n, 0, NULL)
    if keeps_scores:
        own.scores = labeller.room_for_scores(sentence.n, arena)
    return 0


cdef int mend(Labeller labeller, Labelling* own, Arena* arena) except -1 nogil:
    if labeller.mender is None:
        return 0
    cdef Sentence labelled = own.sentence[0]
    labelled.heads = own.tree.head + 1
    return labeller.mender.mend(&labelled, own.scores, labeller.scorer.guide.stride, arena)


cdef int step(Labeller labeller, Labelling* rows, int n_rows, bint learn) except -1 nogil:
    cdef Labelling* own
    cdef Node* nodes
    cdef Part part
    cdef float* scores
    cdef int row, word
    for row in range(n_rows):
        own = rows + row
        word, nodes = own.next[0], own.sentence.nodes
        own.label, scores = own.sentence.labels[word - 1], labeller.scores_of(own.scores, word)
        if learn or own.label < 0:
            part = part_of(&own.tree, word)
            anchor_relatives(labeller.scorer.features, labeller.n_rows, own.sentence, part)
            labeller.queue_arc(nodes + own.tree.head[word], nodes + word, &own.label, scores, learn)
        elif scores:
            labeller.fix_label(scores)
    labeller.flush(learn)
    for row in range(n_rows):
        own = rows + row
        word, nodes = own.next[0], own.sentence.nodes
        set_label(nodes + own.tree.head[word], nodes + word, side_of(&own.tree, word), own.label)
        if not learn:
            own.sentence.labels[word - 1] = own.label
        own.next -= 1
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
