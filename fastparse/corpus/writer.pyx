"""A batch's text with some fields replaced. Every other byte is copied."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport int32_t
from libc.string cimport memcmp

from fastparse.corpus.batch cimport DEPS, HEAD, MISC, N_COLUMNS, Batch, Text, is_blank, next_entry

import numpy as np


def with_trees(Batch batch, const int32_t[::1] heads, const int32_t[::1] labels, names):
    """The text with a new HEAD and DEPREL for every word. `labels` index `names`."""
    encoded = [f"\t{name}".encode() for name in names]
    cdef bytes spelled = b"".join(encoded)
    cdef const char* spelling = spelled
    cdef const int32_t[::1] bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    cdef Py_ssize_t end = batch.offsets[batch.n_sentences], size = end, copied = 0
    cdef int word, label
    with nogil:
        for word in range(batch.n_words):
            size += n_digits(heads[word]) + bounds[labels[word] + 1] - bounds[labels[word]]
            size -= batch.fields[word, <int>DEPS] - 1 - batch.fields[word, <int>HEAD]
    result = PyBytes_FromStringAndSize(NULL, size)
    cdef char* out = PyBytes_AS_STRING(result)
    with nogil:
        for word in range(batch.n_words):
            label = labels[word]
            out = append(out, &batch.text[copied], batch.fields[word, <int>HEAD] - copied)
            out = append_number(out, heads[word])
            out = append(out, spelling + bounds[label], bounds[label + 1] - bounds[label])
            copied = batch.fields[word, <int>DEPS] - 1
        append(out, &batch.text[copied], end - copied)
    return result


def with_values(Batch batch, int first, int n_columns, const char* values, const int32_t[::1] bounds,
                const int32_t[::1] choices, bint replace):
    """The text with new values in some adjacent columns: in their empty fields, or to `replace`, in all.

    `bounds` cuts `values` into fields, `n_columns` for each choice. A word whose choice is -1 stays.
    """
    cdef Py_ssize_t end = batch.offsets[batch.n_sentences], size = end, copied = 0
    cdef int word, i, at
    for word in range(batch.n_words):
        if (at := choices[word] * n_columns) >= 0:
            size += bounds[at + n_columns] - bounds[at]
    cdef char[::1] buffer = np.empty(size, np.int8)
    cdef char* out = &buffer[0]
    with nogil:
        for word in range(batch.n_words):
            for i in range(n_columns if choices[word] >= 0 else 0):
                if replace or is_blank(batch.field(word, first + i)):
                    at = choices[word] * n_columns + i
                    out = append(out, &batch.text[copied], batch.fields[word, first + i] - copied)
                    out = append(out, values + bounds[at], bounds[at + 1] - bounds[at])
                    copied = batch.fields[word, first + i + 1] - 1
        out = append(out, &batch.text[copied], end - copied)
    return (&buffer[0])[:out - &buffer[0]]


def with_confidence(Batch batch, const float[::1] of_heads, const float[::1] of_labels):
    """The text with HeadProb and LabelProb at the end of every word's MISC, in place of older ones."""
    cdef Py_ssize_t end = batch.offsets[batch.n_sentences], copied = 0
    cdef char[::1] buffer = np.empty(end + batch.n_words * len("|HeadProb=0.000|LabelProb=0.000"), np.int8)
    cdef char* out = &buffer[0]
    cdef Text misc, entry
    cdef int word
    with nogil:
        for word in range(batch.n_words):
            out = append(out, &batch.text[copied], batch.fields[word, <int>MISC] - copied)
            misc = batch.field(word, MISC)
            while misc.length > 0:
                entry = next_entry(&misc)
                if not is_blank(entry) and not is_confidence(entry):
                    out = append(append(out, entry.start, entry.length), b"|", 1)
            out = append_probability(append(out, b"HeadProb=", 9), of_heads[word])
            out = append_probability(append(out, b"|LabelProb=", 11), of_labels[word])
            copied = batch.fields[word, <int>N_COLUMNS] - 1
        out = append(out, &batch.text[copied], end - copied)
    return (&buffer[0])[:out - &buffer[0]]


cdef inline bint is_confidence(Text entry) noexcept nogil:
    return starts(entry, b"HeadProb=", 9) or starts(entry, b"LabelProb=", 10)


cdef inline bint starts(Text text, const char* prefix, int length) noexcept nogil:
    return text.length >= length and memcmp(text.start, prefix, length) == 0


cdef inline char* append_probability(char* out, float value) noexcept nogil:
    """With three decimals, whatever the locale."""
    cdef int thousandths = <int>(1000 * value + 0.5) if 0 < value < 1 else 1000 * (value >= 1)
    append_number(out, 10_000 + thousandths)
    out[0], out[1] = out[1], c'.'
    return out + 5
