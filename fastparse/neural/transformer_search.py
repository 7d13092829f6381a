"""The search over a transformer's arcs, which also chooses and learns the tags."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fastparse.corpus.batch import UNKNOWN
from fastparse.corpus.parses import Parses
from fastparse.neural.fine_tuning import FineTuner
from fastparse.neural.minibatch import Minibatch
from fastparse.neural.search import NetworkSearch, Scored
from fastparse.templates.words import Words


class TransformerSearch(NetworkSearch):
    _memory: dict[bytes, Scored] | None = None

    def tag_and_rank(
        self,
        words: Words,
        parses: Parses,
        temperatures: tuple[float, float] | None,
        masks: NDArray[np.float32],
        mask_rows: NDArray[np.int32],
    ) -> NDArray[np.int32]:
        """Fill `parses`, and return the tags. A word's row of `masks` is added to its tags' scores."""
        tags = np.zeros(len(mask_rows), np.int32)
        for some in self._guide.minibatches(words):
            scored = self._scored(words, some)
            self._rank_some(words, some, scored, parses, temperatures)
            tags[some.words] = (_tag_scores(scored).numpy(force=True) + masks[mask_rows[some.words]]).argmax(
                1
            )
        return tags

    def remembering(self) -> Self:
        """For going over the same few words again and again."""
        self._memory = {}
        return self

    def _scored(self, words: Words, some: Minibatch) -> Scored:
        if self._memory is None:
            return super()._scored(words, some)
        if (key := some.words.tobytes()) not in self._memory:
            self._memory[key] = super()._scored(words, some)
        return self._memory[key]

    def _loss(self, words: Words, some: Minibatch, scored: Scored) -> Tensor:
        assert isinstance(self._guide, FineTuner)
        right = self._guide.network.tensor(self._guide.tags[some.words].astype(np.int64))
        of_tags = torch.nn.functional.cross_entropy(
            _tag_scores(scored), right, ignore_index=int(UNKNOWN), reduction="sum"
        )
        return super()._loss(words, some, scored) + of_tags


def _tag_scores(scored: Scored) -> Tensor:
    return scored.outputs[-1]
