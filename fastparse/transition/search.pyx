"""What greedy and beam search share. Actions are scored apart from labels, which only arcs need."""

from libc.math cimport INFINITY

from fastparse.templates.arena cimport free_blocks
from fastparse.transition.state cimport N_ACTIONS, dependent_of, head_of, is_arc


cdef class Search:
    """One thread's workspace."""

    def __init__(self, Scorer actions, Labeller labeller, bint swap, bint multi_root):
        self.actions, self.labeller, self.system = actions, labeller, System(swap, multi_root)
        for allowed in range(16):
            for action in range(<int>N_ACTIONS):
                self.masks[allowed][action] = 0 if allowed >> action & 1 else -INFINITY

    def __dealloc__(self):
        for i in range(ROWS):
            free_blocks(self.arenas[i].block)

    cdef int label(self, Move* moves, int n_moves, bint learn) except -1 nogil:
        """Label the arcs among the moves. To `learn`, they come with their gold labels, or UNKNOWN."""
        cdef Move* move
        cdef int i
        for i in range(n_moves):
            move = moves + i
            if is_arc(move.action):
                show(self.labeller.scorer.features, self.labeller.n_rows, move.state)
                self.labeller.ask(head_of(move.state, move.action), dependent_of(move.state, move.action),
                                  &move.label, learn)
        return self.labeller.answer(learn)
