"""The trees of a batch, alone or ranked, and their text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.corpus.reader import rescanned
from fastparse.corpus.writer import with_confidence, with_trees


class Trees(NamedTuple):
    heads: NDArray[np.int32]
    names: list[str]
    labels: NDArray[np.int32]  # indices into `names`, or UNKNOWN


class Parses:
    """Each array has a line for each rank. `scores` go by sentence, and are -inf past its last tree."""

    def __init__(self, k: int, n_words: int, n_sentences: int) -> None:
        self.heads, self.labels = np.zeros((2, k, n_words), np.int32)
        self.head_confidence, self.label_confidence = np.zeros((2, k, n_words), np.float32)
        self.scores = np.full((k, n_sentences), -np.inf)

    def text(self, batch: Batch, names: Sequence[str], rank: int, confidence: bool) -> bytes:
        text = with_trees(batch, self.heads[rank], self.labels[rank], names)
        if not confidence:
            return text
        parsed = rescanned(batch, text)
        return with_confidence(parsed, self.head_confidence[rank], self.label_confidence[rank])

    def ranked_text(self, batch: Batch, names: Sequence[str], confidence: bool) -> bytes:
        """Each sentence once for each of its trees. An approximate search may find them out of order."""
        texts = [self.text(batch, names, rank, confidence) for rank in range(len(self.scores))]
        by_sentence = zip(*(text.split(b"\n\n")[:-1] for text in texts), strict=True)
        pieces = []
        for trees, scores in zip(by_sentence, self.scores.T.tolist(), strict=True):
            found = sorted(zip(scores, trees, strict=True), key=lambda each: -each[0])
            for rank, (score, tree) in enumerate(found, 1):
                if score > -np.inf:
                    pieces.append(with_comments(tree + b"\n\n", rank=str(rank), score=f"{score:.4f}"))
        return b"".join(pieces)


def with_comments(sentence: bytes, **values: str) -> bytes:
    """The sentence with `# name = value` lines after its own comments, in place of older ones."""
    sentence = re.sub(rb"(?m)^# *(?:%b) *=.*\n" % "|".join(values).encode(), b"", sentence)
    new = "".join(f"# {name} = {value}\n" for name, value in values.items()).encode()
    return re.sub(rb"\A(?:#.*\n)*", lambda own: own[0] + new, sentence)
