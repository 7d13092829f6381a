"""Labels a sequence from left to right, for every step before the parser. A block of sequences moves in step.

An item's entry in `Words.heads` picks the mask of the labels that it may get. In training too, later
decisions see the guide's own labels, so it learns to live with its mistakes.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from fastparse.corpus.batch cimport FORM, Batch, Text
from fastparse.learners.scorer cimport Scorer
from fastparse.simd.dispatch cimport ROWS
from fastparse.templates.arena cimport Arena, free_blocks, reuse
from fastparse.templates.node cimport HEAD, LABEL, LVALENCY, RVALENCY, STACK, Node
from fastparse.templates.words cimport Sentence, Words
from fastparse.text.edits cimport Edits

import numpy as np


cdef struct Lane:
    Sentence sentence
    Arena* arena
    int first      # among all the words
    int at, start  # positions: the item to label, and the first since the last restart


@cython.final
cdef class LeftToRight:
    cdef Scorer scorer
    cdef const float[:, ::1] masks
    cdef const int32_t[:, ::1] shown   # for each label, two values that templates can read, such as its UPOS
    cdef int restart                   # the label that ends a sentence
    cdef Edits edits
    cdef Batch batch
    cdef Lane lanes[ROWS]
    cdef Arena arenas[ROWS]

    def __init__(self, Scorer scorer, masks, shown, int restart):
        padded = np.full((len(masks), scorer.guide.stride), -np.inf, np.float32)
        padded[:, :scorer.guide.n_classes] = masks
        self.scorer, self.masks, self.shown, self.restart = scorer, padded, shown, restart

    def __dealloc__(self):
        for i in range(ROWS):
            free_blocks(self.arenas[i].block)

    def parse(self, Words words):
        with nogil:
            self.run(words, False)

    def learn(self, Words words):
        with nogil:
            self.run(words, True)

    def edit(self, Words words, Edits edits, Batch batch):
        """The labels are edit scripts, and each word gets one that fits its form."""
        self.edits, self.batch = edits, batch
        self.parse(words)

    cdef int run(self, Words words, bint learn) except -1 nogil:
        cdef int row, n_rows = 0, started = 0
        cdef Lane* lane
        for row in range(ROWS):
            self.lanes[row].arena = &self.arenas[row]
        while True:
            while n_rows < ROWS and started < words.spans.shape[0]:
                lane = &self.lanes[n_rows]
                reuse(lane.arena)
                words.load(started, &lane.sentence, lane.arena)
                lane.first, lane.at, lane.start = words.spans[started, 0], 1, 1
                n_rows, started = n_rows + 1, started + 1
            if n_rows == 0:
                return 0
            self.step(n_rows, learn)
            for row in range(n_rows - 1, -1, -1):
                if self.lanes[row].at > self.lanes[row].sentence.n:
                    n_rows -= 1
                    self.lanes[row], self.lanes[n_rows] = self.lanes[n_rows], self.lanes[row]

    cdef int step(self, int n_rows, bint learn) except -1 nogil:
        cdef const float* mask
        cdef Lane* lane
        cdef Node* node
        cdef int row, label, gold
        for row in range(n_rows):
            lane = &self.lanes[row]
            self.scorer.features.anchor(HEAD, row, lane.sentence.nodes + lane.at)
            self.scorer.features.anchor(STACK, row, lane.sentence.nodes + lane.start)
        self.scorer.score(n_rows)
        for row in range(n_rows):
            lane = &self.lanes[row]
            mask, node = &self.masks[lane.sentence.heads[lane.at - 1], 0], lane.sentence.nodes + lane.at
            label, gold = self.scorer.best(row, mask), lane.sentence.labels[lane.at - 1]
            if not learn:
                if self.edits is not None:
                    label = self.fitting(row, label, self.batch.field(lane.first + lane.at - 1, FORM))
                lane.sentence.labels[lane.at - 1] = label
            elif gold >= 0 and mask[gold] == 0:
                self.scorer.teach(row, gold, mask)
            node.value[<int>LABEL] = label
            node.value[<int>LVALENCY], node.value[<int>RVALENCY] = self.shown[label, 0], self.shown[label, 1]
            lane.at += 1
            if label == self.restart:
                lane.start = lane.at
        if learn:
            self.scorer.update(n_rows)
            self.scorer.guide.advance()
        return 0

    cdef int fitting(self, int row, int best, Text form) noexcept nogil:
        """Script 0 changes nothing, so it always fits."""
        cdef float top = -INFINITY
        cdef int script
        if best == 0 or self.edits.fits(best, form):
            return best
        for script in range(self.scorer.guide.n_classes):
            if self.scorer.scores[row, script] > top and (script == 0 or self.edits.fits(script, form)):
                top, best = self.scorer.scores[row, script], script
        return best
