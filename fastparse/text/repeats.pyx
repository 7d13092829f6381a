"""Finds the words that repeat an earlier one, so that a step without context decides each only once."""

from libc.stdint cimport int32_t, uint16_t, uint32_t
from libc.string cimport memcmp

from fastparse.corpus.batch cimport FORM, Batch, Text
from fastparse.templates.attributes cimport hash_exactly

import numpy as np


def originals(Batch batch, const uint32_t[:, ::1] attributes):
    """For each word, an earlier one with the same form and attributes, or else itself."""
    cdef int32_t[::1] result = np.empty(batch.n_words, np.int32), latest = np.zeros(1 << 16, np.int32)
    cdef int word, other, column, width = attributes.shape[1]
    cdef uint16_t slot
    with nogil:
        for word in range(batch.n_words):
            slot = hash_exactly(batch.field(word, FORM)) >> 48
            for column in range(width):
                slot += attributes[word, column]
            other = latest[slot]
            if memcmp(&attributes[word, 0], &attributes[other, 0], width * sizeof(uint32_t)) or differ(
                batch.field(word, FORM), batch.field(other, FORM)
            ):
                latest[slot] = word
            result[word] = latest[slot]
    return result.base


cdef inline bint differ(Text one, Text other) noexcept nogil:
    return one.length != other.length or memcmp(one.start, other.start, one.length)
