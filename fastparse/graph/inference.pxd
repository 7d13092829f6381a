from fastparse.graph.first_order cimport Shape
from fastparse.graph.parts cimport Parts
from fastparse.graph.tree cimport Tree
from fastparse.templates.arena cimport Arena


cdef double find_tree(Parts parts, Shape shape, Tree* tree, Arena* arena) except? -1 nogil
