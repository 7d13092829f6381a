from libc.stdint cimport int32_t

from fastparse.graph.first_order cimport Shape
from fastparse.graph.graph cimport Graph
from fastparse.graph.parts cimport Parts
from fastparse.templates.arena cimport Arena


cdef struct Ranked:        # the best tree of one cell of the partition
    double score
    int32_t* heads         # one for each word
    const Ranked* parent   # the cell's trees agree with this one before `word`, and differ from it there
    int word


cdef int rank_trees(Parts parts, Graph* graph, Shape shape, Ranked* trees, int k, Arena* arena,
                    Arena* scratch) except -1 nogil
