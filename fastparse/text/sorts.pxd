from libc.stdint cimport uint32_t


cpdef enum Sort:
    UNSORTED, SMALL, CAPITAL, CASELESS, NUMERAL
    TERMINAL, QUOTE, OPENING, CLOSING, DASH, ELLIPSIS, BULLET, PUNCTUATION
    EMOJI, CURRENCY, OPERATOR, SYMBOL
    IDEOGRAPH  # or any other letter of a script without spaces
    REST


cpdef int sort_of(uint32_t code) except -1 nogil


cdef inline bint is_alphabetic(int sort) noexcept nogil:
    return SMALL <= sort <= CASELESS


cdef inline bint is_alphanumeric(int sort) noexcept nogil:
    return SMALL <= sort <= NUMERAL


cdef inline bint is_sign(int sort) noexcept nogil:
    """Punctuation or a symbol."""
    return TERMINAL <= sort <= SYMBOL
