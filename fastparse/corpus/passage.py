"""A stretch of raw text that one worker can tokenise by itself."""

from typing import NamedTuple


class Passage(NamedTuple):
    """It starts and ends with a sentence. The text goes on past `end`, so that a tokenizer can look ahead."""

    text: bytes  # in NFC
    end: int
    line: int  # of its start, in the file
    starts_paragraph: bool
