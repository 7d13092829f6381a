cimport cython
from libc.stdint cimport int32_t

from fastparse.graph.first_order cimport Shape
from fastparse.graph.graph cimport Graph
from fastparse.graph.part_scorer cimport PartScorer
from fastparse.graph.tree cimport Tree
from fastparse.templates.arena cimport Arena
from fastparse.templates.words cimport Sentence


@cython.final
cdef class Pruner:
    cdef PartScorer arcs
    cdef int most_heads
    cdef double gap, pruner_weight
    cdef Arena arena

    cdef int score_all(self, const Sentence* sentence, Graph* graph, Arena* arena) except -1 nogil
    cdef int prune(self, const Sentence* sentence, Tree* given, Shape shape, double penalty, Graph* graph,
                   Arena* arena) except -1 nogil
    cdef void keep_best(self, double* scores, int size, double penalty, double* best) noexcept nogil
    cdef void keep_most(self, double* scores, int size, double least, double penalty,
                        double* best) noexcept nogil


cdef void head_gradient(const double* scores, int size, const int32_t* heads, double* gradient) noexcept nogil
