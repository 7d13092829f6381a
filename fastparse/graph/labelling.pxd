from fastparse.graph.tree cimport Tree
from fastparse.learners.labeller cimport Labeller
from fastparse.templates.arena cimport Arena
from fastparse.templates.lanes cimport Lanes
from fastparse.templates.words cimport Sentence


cdef int label_tree(Labeller labeller, Sentence* sentence, const Tree* tree, bint learn, float* confidence,
                    float temperature, Arena* arena) except -1 nogil
cdef int label_trees(Labeller labeller, Lanes lanes) except -1 nogil
