from fastparse.graph.first_order cimport Shape
from fastparse.graph.parts cimport Parts
from fastparse.graph.tree cimport Tree
from fastparse.templates.arena cimport Arena


cdef double climb(Parts parts, Tree* tree, Shape shape, Arena* arena) except? -1 nogil
