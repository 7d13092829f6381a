"""Parsers that are made of several dependency models: a vote, and a reranker."""

import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import compare
from fastparse.corpus.batch import Batch
from fastparse.corpus.parses import Trees
from fastparse.corpus.treebank import Treebank
from fastparse.graph.parts import MAX_WORDS
from fastparse.graph.voting import elect
from fastparse.learners.reranking import Candidates, Graded
from fastparse.pipeline.annotation import MAX_TREES, Annotator
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.model import Model
from fastparse.templates.words import Words

MAX_MEMBERS = 32


@dataclass
class Ensemble(ABC):
    kind: ClassVar[str]
    members: list[Model]
    weights: list[float]
    facts: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def __post_init__(self) -> None:
        if not 0 < len(self.members) == len(self.weights) or not all(0 <= w < 1e30 for w in self.weights):
            raise ValueError("not a weight for each member")

    @cached_property
    def multi_root(self) -> bool:
        return any(member.settings.multi_root for member in self.members)

    @cached_property
    def labels(self) -> LabelSet:
        sets = (member.labels for member in self.members)
        return functools.reduce(lambda own, other: own.extended(other, self.multi_root), sets)

    def description(self) -> dict[str, Any]:
        """The fields that the model file stores as they are."""
        return {
            each.name: getattr(self, each.name)
            for each in fields(self)
            if each.name not in ("members", "facts")
        }

    def move_to(self, device: str) -> None:
        for member in [each for each in self.members if each.settings.has_lstm] or self.members:
            member.move_to(device)

    @abstractmethod
    def trees(self, batch: Batch) -> Trees: ...


@dataclass
class Vote(Ensemble):
    kind = "vote"

    def trees(self, batch: Batch) -> Trees:
        batch.refuse_longer(MAX_WORDS, f"a vote takes {MAX_WORDS}; split the sentence")
        return self.elected([member.trees(batch) for member in self.members], batch.spans)

    def elected(self, ballots: list[Trees], spans: NDArray[np.int32]) -> Trees:
        """A label is chosen by the voters who chose its arc. The others only break ties."""
        all_heads, weights = np.stack([each.heads for each in ballots]), np.array(self.weights, float)
        labels = np.stack([self.labels.indices(each.names, each.labels) for each in ballots])
        heads, masks = elect(all_heads, weights, spans, self.multi_root), self.labels.masks
        at_root, say = (heads == 0) * 1, weights[:, None] * np.where(all_heads == heads, 1, 1e-3)
        votes = np.stack([(say * (labels == own)).sum(axis=0) + masks[at_root, own] for own in labels])
        chosen = labels[votes.argmax(axis=0), np.arange(len(heads))]
        # Every voter may have had this word at the root, or none.
        chosen = np.where(votes.max(axis=0) > -np.inf, chosen, masks.argmax(axis=1)[at_root])
        return Trees(heads, self.labels.names, chosen.astype(np.int32))


@dataclass
class Reranker(Ensemble):
    """The first members are the generators. A candidate is the bytes of each word's head and label."""

    kind = "reranker"
    generators: int
    kbest: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.generators not in range(1, len(self.members) + 1) or self.kbest not in range(
            1, MAX_TREES + 1
        ):
            raise ValueError("not a reranker's counts")

    def trees(self, batch: Batch) -> Trees:
        candidates = self._candidates(batch)
        best = candidates.best(np.array(self.weights))
        return self._joined([own[i] for own, i in zip(candidates.trees, best.tolist(), strict=True)])

    def graded(self, gold: Treebank, source: Treebank) -> Graded:
        """`source` has the same sentences, with the tags to parse from."""
        batch = source.joined()
        candidates, everything = self._candidates(batch), np.ones(batch.n_words, bool)
        right = np.zeros(candidates.union.shape)
        for rank in range(len(right.T)):
            found = compare(
                gold, self._joined([own[rank % len(own)] for own in candidates.trees]), everything
            )
            right[:, rank] = np.bincount(found.sentence, found.labelled)
        return Graded(candidates, right, np.broadcast_to(2.0 * np.diff(batch.spans), right.shape))

    def _candidates(self, batch: Batch) -> Candidates[bytes]:
        judges = [_Judge(member, batch, self.labels) for member in self.members]
        return Candidates.of(judges, self.generators, self.kbest)

    def _joined(self, trees: list[bytes]) -> Trees:
        heads, labels = _unpacked(b"".join(trees)).T.copy()
        return Trees(heads, self.labels.names, labels)


@dataclass
class _Judge:
    model: Model
    batch: Batch
    labels: LabelSet  # of the candidates

    def propose(self, k: int) -> list[dict[bytes, float]]:
        parses, names = Annotator(self.model, False, k, False).parses(self.batch)
        arcs = np.stack([parses.heads, self.labels.indices(names, parses.labels)], axis=2)
        return [
            {arcs[rank, start:end].tobytes(): score for rank, score in enumerate(scores) if score > -np.inf}
            for (start, end), scores in zip(self.batch.spans.tolist(), parses.scores.T.tolist(), strict=True)
        ]

    def score(self, trees: list[list[bytes]]) -> list[list[float]]:
        """Each sentence is repeated for each of its trees."""
        counts = [len(own) for own in trees]
        if not any(counts):
            return [[] for _ in trees]
        starts, ends = np.repeat(self.batch.spans, counts, axis=0).T
        new_ends = np.cumsum(ends - starts)
        originals = np.arange(new_ends[-1]) - np.repeat(new_ends - ends, ends - starts)
        heads, labels = _unpacked(b"".join(tree for own in trees for tree in own)).T.copy()
        words = Words(
            self.model.encode(self.batch)[originals],
            np.stack([new_ends - ends + starts, new_ends], axis=1),
            heads,
            self.model.labels.indices(self.labels.names, labels),
        )
        return [each.tolist() for each in np.split(self.model.score(words), np.cumsum(counts)[:-1])]


def _unpacked(trees: bytes) -> NDArray[np.int32]:
    return np.frombuffer(trees, np.int32).reshape(-1, 2)
