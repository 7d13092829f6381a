"""Applies edit scripts. Their old ends match whatever the letter case and the kind of quote."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memchr

from fastparse.corpus.batch cimport FORM, ID, MISC, Batch
from fastparse.corpus.builder cimport Builder
from fastparse.corpus.characters cimport append_character, continues, read_character, straightened, to_lower
from fastparse.corpus.writer cimport append
from fastparse.text.spelling cimport is_invisible

import numpy as np

cpdef enum:
    LONGEST_FORM = 100  # in bytes; a longer one stays as it is

cdef enum:
    LONGEST_SCRIPT = 4 * LONGEST_FORM  # in characters, which is twice what training makes

cdef enum:
    OLD_START, NEW_START, OLD_END, NEW_END, END, CASE, WHOLE


def comparable(str text, bint lower):
    """As the scripts see it. Unlike str.lower, this keeps the length."""
    return "".join([chr(straightened(to_lower(ord(each)) if lower else ord(each))) for each in text])


@cython.final
cdef class Edits:
    def __init__(self, scripts):
        text, rows = "", []
        for case, *strings, whole in scripts:
            joined = "".join(strings)
            if len(strings) != 4 or len(joined) > LONGEST_SCRIPT or {*"\n\r\0"} & {*joined}:
                raise ValueError("not an edit script")
            rows.append([*np.cumsum([len(text), *map(len, strings)]), case, whole])
            text += joined
        self.characters = np.frombuffer(f"{text} ".encode("utf-32-le"), np.uint32)
        self.scripts = np.int32(rows)
        self.growth = 1 + 4 * max([row[END] - row[OLD_START] for row in rows])
        self.most_words = 1 + max([(script[2] + script[4]).count("\t") for script in scripts])
        beginnings, endings = np.zeros((2, 256, 256), np.uint8)
        for _, old_start, _, old_end, _, _ in scripts[1:]:
            table, characters = (endings, old_end[::-1]) if old_end else (beginnings, old_start)
            table[tuple([ord(character) & 0xFF for character in characters[:2]])] = True
        self.beginnings, self.endings = beginnings, endings

    cdef bint fits(self, int script, Text form) noexcept nogil:
        cdef const int32_t* row = &self.scripts[script, 0]
        cdef int i, n_start = row[NEW_START] - row[OLD_START], n_end = row[NEW_END] - row[OLD_END]
        cdef uint32_t old[LONGEST_FORM]
        if form.length > LONGEST_FORM or (self.most_words > 1 and memchr(form.start, c' ', form.length)):
            return False
        cdef int n = decode(form, old), stem = n - n_start - n_end
        if (stem != 0) if row[WHOLE] else (stem <= 0 or old[n_start] == c' ' or old[n - n_end - 1] == c' '):
            return False
        for i in range(n_end):
            if folded(old[n - n_end + i]) != self.characters[row[OLD_END] + i]:
                return False
        for i in range(n_start):
            if folded(old[i]) != self.characters[row[OLD_START] + i]:
                return False
        return True

    cdef char* apply(self, int script, Text form, char* out) noexcept nogil:
        """Where a token's new end only repeats the old one, the form's own characters stay."""
        if script == 0 or form.length > LONGEST_FORM:
            return append(out, form.start, form.length)
        cdef const int32_t* row = &self.scripts[script, 0]
        cdef uint32_t old[LONGEST_FORM]
        cdef uint32_t character
        cdef int i, n = decode(form, old), at = max(n - (row[NEW_END] - row[OLD_END]), 0)
        for i in range(row[NEW_START], row[OLD_END]):
            out = append_character(out, self.characters[i])
        for i in range(row[NEW_START] - row[OLD_START], at):
            out = append_character(out, to_lower(old[i]) if row[CASE] > (i > 0) else old[i])
        for i in range(row[NEW_END], row[END]):
            character = self.characters[i]
            if self.most_words > 1 and at < n and straightened(old[at]) == character:
                character, at = old[at], at + 1
            out = append_character(out, character)
        return out

    def hopeless(self, Batch batch):
        """For each word: 1 if its outer characters show that no script but the first fits, else 0."""
        cdef int32_t[::1] result = np.empty(batch.n_words, np.int32)
        cdef uint8_t first, second, last, previous
        cdef Text form
        cdef int word, at
        with nogil:
            for word in range(batch.n_words):
                form, at = batch.field(word, FORM), 0
                first = folded(read_character(form, &at))
                second = folded(read_character(form, &at)) if at < form.length else 0
                last = take_last(&form)
                previous = take_last(&form)
                result[word] = not (self.beginnings[first, second] or self.endings[last, previous])
        return result.base

    def results(self, Batch batch, const int32_t[::1] scripts):
        """What the scripts make of the forms, a line for each."""
        cdef size_t size = 2 * <size_t>batch.offsets[batch.n_sentences] + <size_t>batch.n_words * self.growth
        cdef char[::1] buffer = np.empty(size + 1, np.int8)
        cdef char* out = &buffer[0]
        cdef int word
        with nogil:
            for word in range(batch.n_words):
                out = append(self.apply(scripts[word], batch.field(word, FORM), out), b"\n", 1)
        return (&buffer[0])[:out - &buffer[0]]

    def split(self, Batch tokens, const int32_t[::1] scripts):
        """The batch of the tokens' words, with a range line above those of each multiword token."""
        cdef size_t n_split = np.count_nonzero(scripts), longest = 2 * LONGEST_FORM + self.growth
        cdef Builder builder = Builder(tokens.offsets[tokens.n_sentences] + n_split * longest,
                                       tokens.n_words + n_split * self.most_words)
        cdef char[::1] words = np.empty(longest, np.int8)
        cdef const int32_t[::1] starts = tokens.starts
        cdef const int64_t[::1] lines = tokens.lines
        cdef int sentence, token, size
        cdef Text form
        with nogil:
            for sentence in range(tokens.n_sentences):
                size = tokens.fields[starts[sentence], <int>ID] - tokens.offsets[sentence]
                builder.put(Text(&tokens.text[tokens.offsets[sentence]], size))  # the comments
                for token in range(starts[sentence], starts[sentence + 1]):
                    form = tokens.given_field(token, FORM)  # the script may be for a plainer spelling
                    if scripts[token] and form.length <= LONGEST_FORM:
                        size = self.apply(scripts[token], tokens.field(token, FORM), &words[0]) - &words[0]
                        size = respelled(&words[0], size, form)
                        builder.add_multiword_token(1 + count_tabs(&words[0], size), form,
                                                    tokens.field(token, MISC))
                        add_words(builder, &words[0], size, lines[token])
                    else:
                        builder.begin_word(lines[token])
                        builder.put(form)
                        builder.end_word(tokens.field(token, MISC))
                builder.end_sentence()
        return builder.batch(tokens.name)


cdef int respelled(char* words, int size, Text token) noexcept nogil:
    """Words that spell their token get its case, quotes and invisible characters. Returns the new size."""
    cdef char spelling[2 * LONGEST_FORM + LONGEST_SCRIPT]
    cdef char* out = spelling
    cdef uint32_t character, own
    cdef int at = 0, in_token = 0
    while at < size:
        character = read_character(Text(words, size), &at)
        while character != c'\t':
            if in_token == token.length:
                return size
            own = read_character(token, &in_token)
            if folded(own) == folded(character) or (character == c'-' and own in (0x2010, 0x2011)):
                character = own
                break
            if not is_invisible(own, 0):
                return size
            out = append_character(out, own)
        out = append_character(out, character)
    while in_token < token.length:
        own = read_character(token, &in_token)
        if not is_invisible(own, 0):
            return size
        out = append_character(out, own)
    return append(words, spelling, out - spelling) - words


cdef inline uint32_t folded(uint32_t character) noexcept nogil:
    return straightened(to_lower(character))


cdef inline uint32_t take_last(Text* text) noexcept nogil:
    """Its last character, folded, or 0 if it has none."""
    cdef Text whole = text[0]
    if text.length == 0:
        return 0
    text.length -= 1
    while text.length and continues(text.start[text.length]):
        text.length -= 1
    cdef int at = text.length
    return folded(read_character(whole, &at))


cdef inline int decode(Text form, uint32_t* characters) noexcept nogil:
    cdef int at = 0, n = 0
    while at < form.length:
        characters[n] = read_character(form, &at)
        n += 1
    return n


cdef inline int count_tabs(const char* text, int size) noexcept nogil:
    cdef int i, count = 0
    for i in range(size):
        count += text[i] == c'\t'
    return count


cdef void add_words(Builder builder, const char* words, int size, int64_t line) noexcept nogil:
    cdef int end, start = 0
    for end in range(size + 1):
        if end == size or words[end] == c'\t':
            builder.begin_word(line)
            builder.put(Text(words + start, end - start))
            builder.end_word(Text(b"_", 1))
            start = end + 1
