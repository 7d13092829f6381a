"""Some whole sentences: their tidied CoNLL-U text, and where each field of each word lies in it."""

cimport cython

import numpy as np

from fastparse.errors import error_at


@cython.final
cdef class Batch:
    def __init__(self, str name, text, fields, offsets, starts, lines, int n_fields):
        self.name, self.text, self.fields, self.offsets = name, text, fields, offsets
        self.starts, self.lines, self.n_fields = starts, lines, n_fields
        self.n_words, self.n_sentences = len(lines), len(starts) - 1

    def __reduce__(self):
        text = self.text[:self.offsets[self.n_sentences] + <int>PADDING]
        arrays = map(np.asarray, (text, self.fields, self.offsets, self.starts, self.lines))
        return Batch, (self.name, *arrays, self.n_fields)

    @property
    def spans(self):
        """Each sentence's first word and its end."""
        return np.stack([self.starts[:self.n_sentences], self.starts[1:]], axis=1)

    def sentence(self, int index):
        """A batch of one of these sentences, to read from."""
        first, end = self.starts[index], self.starts[index + 1]
        return Batch(self.name, self.text, self.fields[first:end], self.offsets[index:index + 2],
                     self.starts[index:index + 2] - first, self.lines[first:end], self.n_fields)

    def refuse_longer(self, int limit, str cause):
        lengths = np.diff(self.starts)
        if (lengths > limit).any():
            first = np.argmax(lengths > limit)
            cause = f"a sentence of {lengths[first]} words, and {cause}"
            raise error_at(self.name, self.lines[self.starts[first]], cause)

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

    def filled(self, int column):
        """For each word: has it a value in this column?"""
        cdef char[::1] result = np.empty(self.n_words, np.int8)
        cdef int word
        for word in range(self.n_words):
            result[word] = not is_blank(self.field(word, column))
        return result.base.view(bool)

    def heads(self):
        """Every word's HEAD: a number, UNKNOWN or MALFORMED."""
        cdef int32_t[::1] heads = np.empty(self.n_words, np.int32)
        cdef Text text
        cdef int word
        for word in range(self.n_words):
            text = self.field(word, HEAD)
            heads[word] = UNKNOWN if is_blank(text) else number(text)
        return heads.base
