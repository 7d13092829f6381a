from fastparse.templates.arena cimport Arena
from fastparse.transition.oracle cimport Oracle
from fastparse.transition.state cimport State, System


cdef int best_actions(const Oracle* oracle, int n, const State* state, System system,
                      Arena* scratch) except -1 nogil
