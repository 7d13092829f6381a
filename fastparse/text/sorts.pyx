"""Sorts characters by their Unicode properties, so that one that training never met is not a stranger."""

from libc.stdint cimport uint8_t

import unicodedata

from fastparse.text.pieces import UNSPACED

cdef uint8_t SORTS[0x110000]  # filled as characters are met

_BY_CATEGORY = {
    "Ll": SMALL, "Lu": CAPITAL, "Lt": CAPITAL, "Lo": CASELESS, "Lm": CASELESS, "Nd": NUMERAL,
    "Pi": QUOTE, "Pf": QUOTE, "Ps": OPENING, "Pe": CLOSING, "Pd": DASH, "Po": PUNCTUATION, "Pc": PUNCTUATION,
    "Sc": CURRENCY, "Sm": OPERATOR, "So": SYMBOL, "Sk": SYMBOL,
}
_PUNCTUATION_BY_NAME = {
    "QUOTATION MARK": QUOTE, "APOSTROPHE": QUOTE, "ELLIPSIS": ELLIPSIS,
    "FULL STOP": TERMINAL, "QUESTION MARK": TERMINAL, "EXCLAMATION MARK": TERMINAL, "DANDA": TERMINAL,
}
# Word processors also use geometric shapes and arrowheads, and two private characters of symbol fonts.
BULLETS = (
    "\u2022\u2023\u2043\u204c\u204d\u25e6"
    "\u25a0\u25a1\u25aa\u25ab\u25b8\u25ba\u25c6\u25cb\u25cf\u27a2\u27a4\uf0a7\uf0b7"
)
# Python has no table of Extended_Pictographic (UTS #51). These are the blocks that hold it.
_PICTOGRAPHS = (0x2300, 0x23FF), (0x2600, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF)


cpdef int sort_of(uint32_t code) except -1 nogil:
    if code >= 0x110000:
        return REST
    if SORTS[code] == UNSORTED:
        SORTS[code] = look_up(code)
    return SORTS[code]


cdef int look_up(uint32_t code) except -1 with gil:
    character = chr(code)
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in BULLETS:
        return BULLET
    if category in ("So", "Sk", "Cn"):  # unassigned here, if the emoji is newer than Python
        for first, last in _PICTOGRAPHS:
            if first <= code <= last:
                return EMOJI
    if category[0] == "P" and not name.startswith("INVERTED"):
        for part, sort in _PUNCTUATION_BY_NAME.items():
            if part in name:
                return sort
    if category[0] == "L" and name.startswith(UNSPACED):
        return IDEOGRAPH
    return _BY_CATEGORY.get(category, REST)
