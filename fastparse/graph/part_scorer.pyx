"""Scores one kind of part, a block at a time. A segment counts once for each distinct value in it."""

cimport cython

from fastparse.templates.arena cimport take
from fastparse.templates.node cimport SEGMENT


@cython.final
cdef class PartScorer:
    def __init__(self, Scorer scorer, kind, attributes):
        self.scorer = scorer
        self.sees_grandparent, self.sees_sibling = kind.grandparent, kind.siblings > 0
        self.sees_sibling2 = kind.siblings > 1
        if kind.segment:
            self.segment = <Segment><int>(1 + ("before", "between", "after").index(kind.segment.segment))
            self.attribute = attributes.index(kind.segment.what)

    cdef int start(self, const Sentence* sentence, Arena* arena) except -1 nogil:
        cdef const Node* nodes = sentence.nodes
        cdef int word, last, column = self.attribute
        self.sentence = sentence
        if self.segment:
            self.repeats = <int*>take(arena, (sentence.n + 1) * sizeof(int))
            for word in range(1, sentence.n + 1):
                last = word - 1
                while last and nodes[last].attributes[column] != nodes[word].attributes[column]:
                    last -= 1
                self.repeats[word] = last
        return 0

    cdef int queue_segment(self, Part part, double* total, float gradient) except -1 nogil:
        cdef int word, low = min(part.head, part.dependent), high = max(part.head, part.dependent)
        if self.segment == BEFORE_ARC:
            low, high = 0, low
        elif self.segment == AFTER_ARC:
            low, high = high, self.sentence.n + 1
        for word in range(low + 1, high):
            if self.repeats[word] <= low:
                self.scorer.features.anchor(SEGMENT, self.n_rows, self.sentence.nodes + word)
                self.queue(part, total, gradient)
        return 0

    cdef int flush(self) except -1 nogil:
        cdef int row, n_rows = self.n_rows
        self.n_rows = 0
        if n_rows and self.totals[0]:
            self.scorer.score(n_rows)
            for row in range(n_rows):
                self.totals[row][0] += self.scorer.scores[row, 0]
        elif n_rows:
            self.scorer.features.extract(n_rows)
            self.scorer.update(n_rows)
        return 0
