cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memchr


cpdef enum Column:
    ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, N_COLUMNS

cpdef enum:
    UNKNOWN = -1    # a HEAD or DEPREL of _
    MALFORMED = -2  # a HEAD that is not a number
    ANY_WORD = -3   # a HEAD of which it is only known that it is not 0

cdef enum:
    PADDING = 64    # readable bytes after a batch's text, for whole-vector loads


cdef struct Text:
    const char* start
    int length


cdef struct Filling:  # a column's new values: for each word, the number of a string, or UNKNOWN for none
    const char* text
    const int32_t* bounds
    const int32_t* choices


@cython.final
cdef class Strings:
    cdef bytes text
    cdef const int32_t[::1] bounds


@cython.final
cdef class Batch:
    cdef readonly str name
    cdef readonly int n_words, n_sentences, n_fields
    cdef const char[::1] text
    cdef const int32_t[:, ::1] fields  # where each field of each word starts, and the one after MISC
    cdef const int32_t[::1] offsets    # where each sentence starts in the text, and the end
    cdef readonly object starts        # the first word of each sentence, and the end
    cdef readonly object lines         # each word's line in the file
    cdef dict new_columns              # owns what `fillings` points to
    cdef Filling fillings[<int>N_COLUMNS]
    cdef public object passage         # raw text, until it is tokenised
    cdef public object phrases         # a phrase-structure tree for each sentence
    cdef public Batch as_read          # where the input was not in NFC, its own spelling

    cdef inline Text field(self, int word, int column) noexcept nogil:
        if self.is_new(word, column):
            return trimmed(chosen(&self.fillings[column], word))
        return self.given_field(word, column)

    cdef inline Text given_field(self, int word, int column) noexcept nogil:
        """As it stands in the text, whatever a component has filled in since."""
        return trimmed(Text(&self.text[self.fields[word, column]],
                            self.fields[word, column + 1] - self.fields[word, column] - 1))

    cdef inline bint is_new(self, int word, int column) noexcept nogil:
        return self.fillings[column].choices != NULL and self.fillings[column].choices[word] >= 0

    cdef Batch copy(self)
    cdef fill(self, int column, Strings strings, const int32_t[::1] choices)


cdef inline Text chosen(const Filling* filling, int word) noexcept nogil:
    cdef const int32_t* bounds = filling.bounds + filling.choices[word]
    return Text(filling.text + bounds[0], bounds[1] - bounds[0] - 1)


cdef inline Text trimmed(Text text) noexcept nogil:
    while text.length and text.start[0] == c' ':
        text.start += 1
        text.length -= 1
    while text.length and text.start[text.length - 1] == c' ':
        text.length -= 1
    return text


cdef inline bint is_blank(Text text) noexcept nogil:
    return text.length == 0 or (text.length == 1 and text.start[0] == c'_')


cdef inline Text next_entry(Text* entries) noexcept nogil:
    """Take the first entry off a FEATS or MISC field."""
    cdef const char* start = entries.start
    cdef const char* bar = <const char*>memchr(start, c'|', entries.length)
    cdef int length = bar - start if bar else entries.length
    entries[0] = Text(start + length + 1, entries.length - length - 1)
    return trimmed(Text(start, length))


cdef inline int64_t number(Text text) noexcept nogil:
    """The value of one to nine digits, or MALFORMED."""
    cdef int64_t value = 0
    cdef int i
    if not 0 < text.length < 10:
        return MALFORMED
    for i in range(text.length):
        if not c'0' <= text.start[i] <= c'9':
            return MALFORMED
        value = value * 10 + text.start[i] - c'0'
    return value
