"""Sentences from right to left."""

import numpy as np
from numpy.typing import NDArray


class Mirror:
    """Reverses the sentences in `spans`, each in its place. Doing it twice changes nothing."""

    def __init__(self, spans: NDArray[np.int32], n_words: int) -> None:
        lengths = np.diff(spans)[:, 0]
        # For each word in the spans: its sentence's start and length, and its offset from that start.
        starts, own_lengths = np.repeat(spans[:, 0], lengths), np.repeat(lengths, lengths)
        offsets = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        words = starts + offsets
        self.order = np.arange(n_words)  # for each place, the word that moves there
        self.order[words] = starts + own_lengths - 1 - offsets
        self._lengths = np.zeros(n_words, np.int32)
        self._lengths[words] = own_lengths

    def heads(self, heads: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.where(heads > 0, self._lengths + 1 - heads, heads)[self.order]
