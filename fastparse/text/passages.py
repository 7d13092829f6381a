"""Cuts a stream of raw text into passages, and a passage into tokens.

The reader must cut between two sentences, but only the workers should tokenise. So it tokenises just the
last few lines of each block, and cuts at the last sentence end that it finds there.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.accents import normalized
from fastparse.corpus.batch import Batch
from fastparse.corpus.passage import Passage
from fastparse.text.pieces import Gap, Pieces
from fastparse.text.sentences import JOIN, SENTENCE, TOKEN, as_sentences, sentence_ends

Boundaries = Callable[[Pieces], NDArray[np.int32]]  # says what happens after each piece

_TAIL_BYTES = 3000
_LOOKAHEAD = 40  # pieces, more than a decision sees
_MOST_PENDING = 1 << 16  # characters; a sentence is only longer if it is full of blanks
_BLANKS = re.compile(r"[\s\ufeff]{3,}")
_LINE_BREAKS = re.compile("[\n\x85\u2028\u2029]")


class _Cut(NamedTuple):
    at: int  # where the next sentence starts
    starts_paragraph: bool


def at_blanks(pieces: Pieces) -> NDArray[np.int32]:
    """The boundaries of text that is already tokenised: a blank ends a token, and a line a sentence."""
    return np.array([JOIN, TOKEN, SENTENCE, SENTENCE], np.int32)[pieces.gaps]


def passages(name: str, blocks: Iterable[str], boundaries: Boundaries) -> Iterator[Batch]:
    rest = iter(blocks)
    block, pending, line, starts_paragraph = next(rest, ""), "", 1, True
    n_lines_read = block.count("\n")
    while True:
        text = normalized(pending + block).encode()
        if (following := next(rest, None)) is None:
            yield Batch.of_passage(name, Passage(text, len(text), line, starts_paragraph))
            return
        if cut := _last_cut(text, boundaries):
            yield Batch.of_passage(name, Passage(text, cut.at, line, starts_paragraph))
            text, starts_paragraph = text[cut.at :], cut.starts_paragraph
        pending = text.decode()
        if len(pending) > _MOST_PENDING:
            pending = _BLANKS.sub(_squeezed, pending)
        line = 1 + n_lines_read - pending.count("\n")
        block, n_lines_read = following, n_lines_read + following.count("\n")


def tokenized(batch: Batch, boundaries: Boundaries) -> Batch:
    assert batch.passage
    pieces = Pieces(batch.passage.text)
    return as_sentences(batch.name, batch.passage, pieces, boundaries(pieces))


def _last_cut(text: bytes, boundaries: Boundaries) -> _Cut | None:
    tail = text[-_TAIL_BYTES:].decode(errors="ignore").encode()  # without half a character at its start
    for part in dict.fromkeys([tail, text]):
        pieces, skipped = Pieces(part), len(text) - len(part)
        ends = [end for end in sentence_ends(pieces, boundaries(pieces)) if end < pieces.n - _LOOKAHEAD]
        # The tail begins within a sentence, so the first end there was found without its context.
        if len(ends) > (1 if skipped else 0):
            return _Cut(skipped + int(pieces.starts[ends[-1] + 1]), pieces.gaps[ends[-1]] == Gap.BLANK_LINE)
    return None


def _squeezed(blanks: re.Match[str]) -> str:
    return "\n" * min(len(_LINE_BREAKS.findall(blanks[0])), Gap.BLANK_LINE - Gap.SPACE) or " "
