"""What may happen after a piece of text."""

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.text.pieces import Gap, Pieces
from fastparse.text.sentences import JOIN, JOIN_OVER_SPACE, SENTENCE, TOKEN

BOUNDARIES = ["join", "token", "sentence", "join over a space"]  # the last only if words hold spaces
_TOUCHING, _SPACED, _BREAK, _TOUCHING_IN_LINE, _SPACED_IN_LINE = range(5)
ALLOWED = {
    _TOUCHING: (JOIN, TOKEN, SENTENCE),
    _SPACED: (JOIN_OVER_SPACE, TOKEN, SENTENCE),
    _BREAK: (SENTENCE,),
    _TOUCHING_IN_LINE: (JOIN, TOKEN),
    _SPACED_IN_LINE: (JOIN_OVER_SPACE, TOKEN),
}
# By the gap after a piece: nothing, a space, a line break or a blank line.
_IN_RUNNING_TEXT = np.array([_TOUCHING, _SPACED, _SPACED, _BREAK], np.int32)
_IN_LINES = np.array([_TOUCHING_IN_LINE, _SPACED_IN_LINE, _BREAK, _BREAK], np.int32)


def tokenizer_input(pieces: Pieces, lines: bool) -> tuple[Batch, NDArray[np.int32]]:
    """The pieces as words, and for each its key in ALLOWED. With `lines`, each line is a sentence."""
    if lines:
        return pieces.batch(Gap.LINE_BREAK), _IN_LINES[pieces.gaps]
    return pieces.batch(Gap.BLANK_LINE), _IN_RUNNING_TEXT[pieces.gaps]
