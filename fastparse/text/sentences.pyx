"""Writes labelled pieces as CoNLL-U tokens and sentences."""

cimport cython
from libc.stdint cimport int32_t

from fastparse.corpus.writer cimport append, append_number
from fastparse.text.pieces cimport BLANK_LINE, NOTHING, Pieces

import numpy as np

cpdef enum:  # what happens after a piece
    JOIN, TOKEN, SENTENCE, JOIN_OVER_SPACE

cdef enum:
    LONGEST_TOKEN = 2000        # bytes; these limits bound the memory, whatever the text
    MOST_TOKENS = 500
    LONGEST_SENTENCE = 50_000
    LOOKAHEAD = 40              # pieces, more than a decision sees


@cython.final
cdef class SentenceWriter:
    """For one output. It numbers the sentences, so blocks must come in order."""

    cdef size_t n_sentences
    cdef bint in_paragraph

    def write(self, Pieces pieces, int32_t[::1] labels, bint at_end):
        """The finished sentences, and the bytes that they took. More text may still change the last ones."""
        cdef char[::1] buffer = np.empty(2 * len(pieces.text) + 100 * pieces.n + 1, np.int8)
        cdef const char* text = pieces.text
        cdef char* out = &buffer[0]
        cdef int last, first = 0
        if at_end and pieces.n:
            pieces.gap_array[pieces.n - 1] = BLANK_LINE
        with nogil:
            while first < pieces.n:
                last = find_end(pieces, &labels[0], first)
                if not at_end and last >= pieces.n - LOOKAHEAD:
                    break
                out = self.append_sentence(out, pieces, text, &labels[0], first, last)
                first = last + 1
        taken = pieces.start_array[first] if first < pieces.n else len(pieces.text)
        return (&buffer[0])[:out - &buffer[0]], taken

    cdef char* append_sentence(self, char* out, Pieces pieces, const char* text, const int32_t* labels,
                               int first, int last) noexcept nogil:
        cdef int i, number = 0
        self.n_sentences += 1
        if not self.in_paragraph:
            out = append(out, b"# newpar\n", 9)
        self.in_paragraph = pieces.gap_array[last] != BLANK_LINE
        out = append_number(append(out, b"# sent_id = ", 12), self.n_sentences)
        out = append(append_pieces(append(out, b"\n# text = ", 10), pieces, text, first, last), b"\n", 1)
        for i in range(first, last + 1):
            if i == last or labels[i] == TOKEN:
                number += 1
                out = append_pieces(append(append_number(out, number), b"\t", 1), pieces, text, first, i)
                out = append(out, b"\t_\t_\t_\t_\t_\t_\t_\t", 15)
                if pieces.gap_array[i] == NOTHING:
                    out = append(out, b"SpaceAfter=No\n", 14)
                else:
                    out = append(out, b"_\n", 2)
                first = i + 1
        return append(out, b"\n", 1)


cdef int find_end(Pieces pieces, int32_t* labels, int first) noexcept nogil:
    """The sentence's last piece. On the way, a token that grows too long is ended."""
    cdef int i, n_tokens = 0, token = first
    for i in range(first, pieces.n):
        if labels[i] != SENTENCE and pieces.end_array[i] - pieces.start_array[token] >= LONGEST_TOKEN:
            labels[i] = TOKEN
        if labels[i] == TOKEN:
            n_tokens, token = n_tokens + 1, i + 1
        if labels[i] == SENTENCE or (labels[i] == TOKEN and (
            n_tokens == MOST_TOKENS or pieces.end_array[i] - pieces.start_array[first] >= LONGEST_SENTENCE
        )):
            return i
    return pieces.n - 1


cdef char* append_pieces(char* out, Pieces pieces, const char* text, int first, int last) noexcept nogil:
    cdef int i
    for i in range(first, last + 1):
        out = append(out, text + pieces.start_array[i], pieces.end_array[i] - pieces.start_array[i])
        if i < last and pieces.gap_array[i] != NOTHING:
            out = append(out, b" ", 1)
    return out
