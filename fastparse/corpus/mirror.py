"""Sentences from right to left."""

import numpy as np
from numpy.typing import NDArray


class Mirror:
    """Reverses the sentences in `spans`, each in its place. Doing it twice changes nothing."""

    def __init__(self, spans: NDArray[np.int32], n_words: int) -> None:
        lengths = np.diff(spans)[:, 0]
        starts, own_lengths = np.repeat(spans[:, 0], lengths), np.repeat(lengths, lengths)
        places = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        self.order, self._lengths = np.arange(n_words), np.zeros(n_words, np.int32)
        self.order[starts + places], self._lengths[starts + places] = (
            starts + own_lengths - 1 - places,
            own_lengths,
        )

    def heads(self, heads: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.where(heads > 0, self._lengths + 1 - heads, heads)[self.order]
