"""What every learner offers a decoder. The methods take whole blocks, so their virtual calls are rare."""


cdef class Guide:
    """Scores each class for each row of a block of keys. A trained guide is immutable: threads share it."""

    def __init__(self, int n_templates, int n_classes):
        self.n_templates, self.n_classes = n_templates, n_classes
        self.stride = 4 if n_classes <= 4 else (n_classes + 63) // 64 * 64

    cdef int score(self, const uint32_t* keys, int n_rows, float* scores) except -1 nogil:
        raise NotImplementedError

    cdef int update(self, const uint32_t* keys, int n_rows, const float* gradient) except -1 nogil:
        """Learn from the gradient of the loss by the scores."""
        raise NotImplementedError

    cdef int advance(self) except -1 nogil:
        """One training example, or one minibatch, is over."""
        raise NotImplementedError
