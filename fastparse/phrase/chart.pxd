cimport cython
from libc.stdint cimport int32_t

from fastparse.templates.arena cimport Arena


cpdef enum:
    NOTHING = -1

cdef packed struct Rule:
    int32_t parent, left, right   # `right` is NOTHING in a unary rule
    int32_t label                 # of the phrase that the rule makes, or NOTHING
    double weight


@cython.final
cdef class Grammar:
    cdef readonly int n_symbols
    cdef const Rule[::1] binary, unary
    cdef const int32_t[::1] first_binary   # for each right child, and the end
    cdef const int32_t[::1] right_children


cdef struct Chart:       # what goes by span is laid out by `cell`
    int n
    bint soft            # log-sum-exp in place of max
    double negligible    # a share of a sum, or a probability, that is not worth an exponential
    double reach         # its negative log
    const int32_t* leaves    # each word's symbol; NULL if all are 0
    const double* scores     # added to each rule that makes a phrase; NULL if all are 0
    double* phrases          # result: the probability that the span is a phrase; 0 or 1 under max
    int32_t* labels          # result: under max, its label
    double* inside           # by span and symbol
    double* usage            # the same: how probable it is that the tree holds this item


cdef inline size_t cell(size_t start, size_t end) noexcept nogil:
    return end * (end - 1) // 2 + start


cdef inline size_t n_cells(size_t n) noexcept nogil:
    return n * (n + 1) // 2


cdef double cky(Grammar grammar, Chart* chart, Arena* arena) except? -1 nogil
