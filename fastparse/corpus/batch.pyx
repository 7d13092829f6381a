"""Some whole sentences: their tidied CoNLL-U text, and where each field of each word lies in it."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy

import numpy as np


@cython.final
cdef class Batch:
    def __init__(self, str name, text, fields, offsets, starts, lines, int n_fields):
        self.name, self.text, self.fields, self.offsets = name, text, fields, offsets
        self.starts, self.lines, self.n_fields = starts, lines, n_fields
        self.n_words, self.n_sentences = len(lines), len(starts) - 1

    def conllu(self, int first=0, last=None):
        """The text of sentences first to last - 1."""
        cdef int end = self.n_sentences if last is None else last
        if not 0 <= first <= end <= self.n_sentences:
            raise IndexError("no such sentence")
        return (&self.text[0])[self.offsets[first]:self.offsets[end]]

    def column(self, int column):
        """One field of every word, as strings."""
        cdef Text text
        cdef int word
        values = []
        for word in range(self.n_words):
            text = self.field(word, column)
            values.append(text.start[:text.length].decode() or "_")
        return values

    def has(self, int column):
        """Does any word have a value in this column?"""
        cdef int word
        for word in range(self.n_words):
            if not is_blank(self.field(word, column)):
                return True
        return False

    def heads(self):
        """Every word's HEAD: a number, UNKNOWN or MALFORMED."""
        cdef int32_t[::1] heads = np.empty(self.n_words, np.int32)
        cdef Text text
        cdef int word
        for word in range(self.n_words):
            text = self.field(word, HEAD)
            heads[word] = UNKNOWN if is_blank(text) else number(text)
        return heads.base

    def with_trees(self, const int32_t[::1] heads, const int32_t[::1] labels, names):
        """The text with a new HEAD and DEPREL for every word. `labels` index `names`."""
        encoded = [f"\t{name}".encode() for name in names]
        cdef bytes spelled = b"".join(encoded)
        cdef const char* spelling = spelled
        cdef const int32_t[::1] bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        cdef Py_ssize_t end = self.offsets[self.n_sentences], size = end, copied = 0
        cdef int word, label
        with nogil:
            for word in range(self.n_words):
                size += n_digits(heads[word]) + bounds[labels[word] + 1] - bounds[labels[word]]
                size -= self.fields[word, <int>DEPS] - 1 - self.fields[word, <int>HEAD]
        result = PyBytes_FromStringAndSize(NULL, size)
        cdef char* out = PyBytes_AS_STRING(result)
        with nogil:
            for word in range(self.n_words):
                label = labels[word]
                out = append(out, &self.text[copied], self.fields[word, <int>HEAD] - copied)
                out = append_number(out, heads[word])
                out = append(out, spelling + bounds[label], bounds[label + 1] - bounds[label])
                copied = self.fields[word, <int>DEPS] - 1
            append(out, &self.text[copied], end - copied)
        return result


cdef inline char* append(char* out, const char* text, Py_ssize_t length) noexcept nogil:
    memcpy(out, text, length)
    return out + length


cdef inline int n_digits(unsigned int value) noexcept nogil:
    if value < 100:
        return 1 + (value >= 10)
    return 2 + n_digits(value // 100)


cdef inline char* append_number(char* out, unsigned int value) noexcept nogil:
    cdef int i, length = n_digits(value)
    for i in range(length - 1, -1, -1):
        out[i] = c'0' + value % 10
        value //= 10
    return out + length
