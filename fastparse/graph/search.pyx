"""The graph-based parser: prune, score, search and label; and its losses."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastparse.graph.climbing cimport climb
from fastparse.graph.first_order cimport Shape, best_tree, marginals
from fastparse.graph.graph cimport NOBODY, Arc, Graph
from fastparse.graph.labelling cimport label_tree
from fastparse.graph.parts cimport Parts
from fastparse.graph.pruner cimport Pruner, head_gradient
from fastparse.graph.siblings cimport sibling_eisner
from fastparse.graph.tree cimport Tree, part_of, plant
from fastparse.learners.labeller cimport Labeller
from fastparse.templates.arena cimport Arena, free_blocks, reuse, take
from fastparse.templates.words cimport Sentence, Words

cdef enum:
    RESTARTS = 3

cdef enum Loss:
    HINGE, LOCAL, GLOBAL


@cython.final
cdef class GraphSearch:
    """One thread's workspace. With a margin of 0, the hinge loss is the perceptron's."""

    cdef Pruner pruner
    cdef Parts parts
    cdef Labeller labeller
    cdef Shape shape
    cdef Loss loss
    cdef double margin
    cdef Arena arena
    cdef Sentence sentence
    cdef Graph graph

    def __init__(self, Pruner pruner, Parts parts, Labeller labeller, bint projective, bint multi_root,
                 str loss, double margin):
        self.pruner, self.parts, self.labeller = pruner, parts, labeller
        self.shape, self.margin = Shape(projective, not multi_root), margin
        self.loss = <Loss><int>("hinge", "local", "global").index(loss)

    def __dealloc__(self):
        free_blocks(self.arena.block)

    def parse(self, Words words):
        cdef Tree tree
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                self.start(words, index, False)
                self.search(&tree)
                memcpy(self.sentence.heads, tree.head + 1, self.sentence.n * sizeof(int32_t))
                label_tree(self.labeller, &self.sentence, &tree, False, &self.arena)

    def learn(self, Words words):
        cdef Tree gold
        cdef int index
        with nogil:
            for index in range(words.spans.shape[0]):
                self.start(words, index, True)
                plant(&gold, self.sentence.heads, self.sentence.n, &self.arena)
                if self.loss == HINGE:
                    self.learn_by_margin(&gold)
                else:
                    self.learn_by_likelihood()
                label_tree(self.labeller, &self.sentence, &gold, True, &self.arena)

    def score(self, Words words):
        """The model's score of each sentence's given tree, without its labels."""
        cdef Tree tree
        scores = []
        for index in range(words.spans.shape[0]):
            self.start(words, index, True)
            plant(&tree, self.sentence.heads, self.sentence.n, &self.arena)
            scores.append(0.0)
            for word in range(1, tree.size):
                scores[index] += self.parts.score(part_of(&tree, word))
        return scores

    cdef int start(self, Words words, int index, bint keep_gold) except -1 nogil:
        reuse(&self.arena)
        words.load(index, &self.sentence, &self.arena)
        self.pruner.prune(&self.sentence, keep_gold, &self.graph, &self.arena)
        return self.parts.start(&self.sentence, &self.graph, &self.arena)

    cdef int search(self, Tree* tree) except -1 nogil:
        """Exact for arcs alone and for projective siblings. Anything more climbs from the latter's tree."""
        cdef double best, score
        cdef Tree other
        self.decode(&self.graph, tree)
        if self.parts.is_first_order() or (self.shape.projective and not self.parts.has_higher()):
            return 0
        best = climb(self.parts, tree, self.shape, &self.arena)
        for _ in range(RESTARTS if self.parts.has_higher() else 0):
            self.restart(tree, &other)
            score = climb(self.parts, &other, self.shape, &self.arena)
            if not score > best:
                break
            best, tree[0] = score, other
        return 0

    cdef int decode(self, const Graph* graph, Tree* tree) except -1 nogil:
        cdef int32_t* heads = <int32_t*>take(&self.arena, graph.size * sizeof(int32_t))
        cdef bint found
        if self.parts.is_first_order():
            found = best_tree(graph.scores, graph.size, self.shape, heads, &self.arena)
        else:
            found = sibling_eisner(graph, self.shape.single_root, heads, &self.arena)
        if not found:
            raise FloatingPointError("the scores are not finite")
        return plant(tree, heads + 1, self.sentence.n, &self.arena)

    cdef int restart(self, const Tree* tree, Tree* other) except -1 nogil:
        """Decode again, each arc with the grandparent parts that it would form with its present children."""
        cdef Graph graph = self.graph
        cdef size_t n_bytes = graph.size * graph.size * sizeof(double)
        cdef int index, head, word, side, child
        cdef double* score
        graph.scores = <double*>memcpy(take(&self.arena, n_bytes), graph.scores, n_bytes)
        for index in range(graph.n_arcs):
            head, word = graph.arcs[index].head, graph.arcs[index].dependent
            score = &graph.scores[word * graph.size + head]
            for side in range(2):
                child = tree.outermost[2 * word + side]
                while child != NOBODY:
                    if child != head:
                        score[0] += self.parts.grandparent_score(head, word, child)
                    child = tree.inner[child]
        return self.decode(&graph, other)

    cdef int learn_by_margin(self, const Tree* gold) except -1 nogil:
        """Cost-augmented decoding: each wrong arc gains the margin."""
        cdef const Arc* arc
        cdef Tree rival
        cdef int index
        for index in range(self.graph.n_arcs):
            arc = &self.graph.arcs[index]
            if gold.head[arc.dependent] != arc.head:
                self.graph.scores[arc.dependent * gold.size + arc.head] += self.margin
        self.search(&rival)
        return self.parts.learn_trees(gold, &rival)

    cdef int learn_by_likelihood(self) except -1 nogil:
        """The gradient by an arc's score is its probability, less 1 for a gold arc."""
        cdef int word, size = self.graph.size
        cdef double* gradient = <double*>take(&self.arena, size * size * sizeof(double))
        if self.loss == LOCAL:
            head_gradient(self.graph.scores, size, self.sentence.heads, gradient)
        else:
            marginals(self.graph.scores, size, self.shape, gradient, &self.arena)
            for word in range(1, size):
                gradient[word * size + self.sentence.heads[word - 1]] -= 1
        return self.parts.learn_arcs(gradient)
