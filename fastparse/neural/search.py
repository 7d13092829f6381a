"""The graph-based parser over a network. The network scores all arcs, and the usual search does the rest."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from fastparse.corpus.batch import UNKNOWN
from fastparse.corpus.parses import Parses
from fastparse.graph.arc_table import ArcTable
from fastparse.graph.search import GraphSearch
from fastparse.learners.guide import Guide
from fastparse.learners.mender import Mender
from fastparse.neural.minibatch import TRAINING_WORDS, Minibatch
from fastparse.templates.words import Words

_LARGEST = 1e30


class ArcGuide(Protocol):
    """`scores` starts with those of the arcs, and the two views from which `network.labels` scores labels."""

    @property
    def network(self) -> Any: ...
    def minibatches(self, words: Words) -> Iterator[Minibatch]: ...
    def scores(self, words: Words, some: Minibatch) -> tuple[Tensor, ...]: ...


class Learning(Protocol):
    def step(self, loss: Tensor) -> None: ...


class NetworkSearch:
    """`search_over` makes a search without labels from a guide for pruning and one for arcs."""

    def __init__(
        self,
        guide: ArcGuide,
        search_over: Callable[[Guide, Guide], GraphSearch],
        masks: NDArray[np.float32],
        mender: Mender | None,
    ) -> None:
        self._guide, self._search_over, self._masks, self._mender = guide, search_over, masks, mender

    def parse(self, words: Words) -> None:
        words.heads[:] = words.labels[:] = UNKNOWN
        self.rank(words, parses := Parses(1, len(words.heads), len(words.spans)))
        words.heads[:], words.labels[:] = parses.heads[0], parses.labels[0]

    def rank(self, words: Words, parses: Parses, temperatures: tuple[float, float] | None = None) -> None:
        for some in self._guide.minibatches(words):
            self._rank_some(words, some, self._scored(words, some), parses, temperatures)

    def score(self, words: Words) -> NDArray[np.float64]:
        scores = np.zeros(len(words.spans))
        for some in self._guide.minibatches(words):
            scored = self._scored(words, some)
            scores[some.sentences] = scored.search.score(scored.words)
        return scores

    def learn(self, words: Words) -> None:
        for some in self._guide.minibatches(words):
            loss = self._loss(words, some, self._scored(words, some))
            cast(Learning, self._guide).step(loss / TRAINING_WORDS)

    def _rank_some(
        self,
        words: Words,
        some: Minibatch,
        scored: "Scored",
        parses: Parses,
        temperatures: tuple[float, float] | None,
    ) -> None:
        given = words.labels[some.words]
        found = Parses(len(parses.scores), len(some.words), len(some.sentences))
        scored.search.rank(scored.words, found, temperatures)
        parses.heads[:, some.words], parses.scores[:, some.sentences] = found.heads, found.scores
        parses.head_confidence[:, some.words] = found.head_confidence
        for rank, heads in enumerate(found.heads):
            scores = scored.labels(heads) / (temperatures[1] if temperatures else 1)
            labels = np.where(given < 0, scores.argmax(-1).numpy(force=True), given).astype(np.int32)
            if self._mender:
                tree = Words(np.asarray(words.attributes)[some.words], some.spans, heads, labels)
                choices = np.where(given[:, None] < 0, scores.numpy(force=True), np.float32(-np.inf))
                self._mender.mend_labels(tree, choices)
            chances = scores.softmax(-1).numpy(force=True)
            confidence = chances[np.arange(len(labels)), np.where(given < 0, labels, 0)]
            parses.labels[rank, some.words] = labels
            parses.label_confidence[rank, some.words] = np.where(given < 0, confidence, 1)

    def _loss(self, words: Words, some: Minibatch, scored: "Scored") -> Tensor:
        tensor = self._guide.network.tensor
        heads, labels = words.heads[some.words], words.labels[some.words]
        scored.search.learn(scored.words)
        # The search found the gradient by each arc's score, so this sum has the gradient of its loss.
        of_arcs = scored.arcs.flatten() @ tensor(np.asarray(scored.table.gradient))
        allowed = _masks_below(self._masks, heads)[np.arange(len(labels)), labels] == 0
        known = (heads >= 0) & (labels >= 0) & allowed
        of_labels = torch.nn.functional.cross_entropy(
            scored.labels(heads.clip(0)),
            tensor(np.where(known, labels, UNKNOWN).astype(np.int64)),
            ignore_index=int(UNKNOWN),
            reduction="sum",
        )
        loss: Tensor = of_arcs + of_labels
        return loss

    def _scored(self, words: Words, some: Minibatch) -> "Scored":
        return Scored(self._guide, self._search_over, self._masks, words, some)


class Scored:
    """A minibatch after the network has read it."""

    def __init__(
        self,
        guide: ArcGuide,
        search_over: Callable[[Guide, Guide], GraphSearch],
        masks: NDArray[np.float32],
        words: Words,
        some: Minibatch,
    ) -> None:
        self._network, self._some, self._masks = guide.network, some, masks
        self.outputs = guide.scores(words, some)
        self.arcs, self._dependents, self._heads = self.outputs[:3]
        scores = self.arcs.nan_to_num().clip(-_LARGEST, _LARGEST).numpy(force=True).ravel()
        self.table = ArcTable(scores)
        self.search = search_over(ArcTable(scores), self.table)
        # ArcTable takes, as a word's one attribute, where the scores of its heads start.
        places = ((some.rows * some.shape[1] + some.columns) * some.shape[1]).astype(np.uint32)
        self.words = Words(places[:, None], some.spans, words.heads[some.words], words.labels[some.words])

    def labels(self, heads: NDArray[np.int32]) -> Tensor:
        tensor, some = self._network.tensor, self._some

        def at(views: Tensor, columns: NDArray[np.integer]) -> Tensor:
            return views.flatten(0, 1).index_select(0, tensor(some.rows * some.shape[1] + columns))

        scores = self._network.labels(at(self._dependents, some.columns), at(self._heads, heads))
        masked: Tensor = scores + tensor(_masks_below(self._masks, heads))
        return masked


def _masks_below(masks: NDArray[np.float32], heads: NDArray[np.int32]) -> NDArray[np.float32]:
    """For each word, the mask of its labels: the first below a word, and the second below the root."""
    return np.asarray(masks[(heads == 0).astype(int)])
