"""The feature values that have an embedding. Templates that read the same attributes form a group."""

cimport cython
from libc.stdint cimport int64_t

import numpy as np


@cython.final
cdef class Vocabulary:
    """`keys` lists the groups one after another: first a place for unknown values, then the commonest."""

    def __init__(self, program, keys, sizes):
        if keys.dtype != np.uint32 or sizes.shape != (max(program.groups) + 1,) or sizes.min() < 1:
            raise ValueError("not a vocabulary")
        if keys.shape != (sum(sizes.tolist()),):
            raise ValueError("a vocabulary's sizes disagree")
        self.keys, self.sizes = keys, sizes
        starts = np.cumsum(sizes) - sizes
        self.unknown, self.is_bag = starts[program.groups].astype(np.int32), np.uint8(program.bags)
        cdef int slot, entry, bits = len(keys).bit_length() + 1
        self.shift, self.slots = 32 - bits, np.zeros(((1 << bits) + len(keys), 2), np.uint32)
        cdef const uint32_t[::1] listed = keys
        ranks = np.arange(len(keys)) - np.repeat(starts, sizes)
        for entry in np.argsort(ranks, kind="stable")[len(sizes):].tolist():  # the commonest first
            slot = self.slot(listed[entry])
            self.slots[slot, 0], self.slots[slot, 1] = listed[entry], entry

    def entries(self, int template, const uint32_t[::1] keys):
        cdef int64_t[::1] result = np.empty(len(keys), np.int64)
        cdef Py_ssize_t i
        for i in range(len(keys)):
            result[i] = self.entry(template, keys[i])
        return result.base
