from libc.stdint cimport int32_t

from fastparse.templates.arena cimport Arena
from fastparse.templates.words cimport Sentence
from fastparse.transition.state cimport Action, State, System


cdef struct Oracle:       # the arrays go by position, with the root at 0
    int32_t* head
    int32_t* n_dependents
    int32_t* order        # the projective order
    int32_t* component    # the top of the word's maximal projective component; NULL if `projective`
    bint projective


cdef State* start_oracle(Oracle* oracle, const Sentence* sentence, System system,
                         Arena* arena) except NULL nogil
cdef Action gold_action(const Oracle* oracle, const State* state) noexcept nogil
