"""What a component is trained on."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple, Self

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.vectors import Vectors
from fastparse.resources.resources import Resources


class Means(NamedTuple):
    """What a learner may use beside its examples."""

    vectors: Vectors | None = None
    device: str = "cpu"
    checkpoint: FilePath | None = None  # where a long training keeps its state


class Splits(NamedTuple):
    train: Treebank
    dev: Treebank | None = None


class TrainingData(NamedTuple):
    """`predicted` is `gold` with the columns that earlier components write, as they would write them.

    A component that learns from those meets in training the mistakes that it will meet in use.
    """

    gold: Splits
    predicted: Splits
    skip_invalid: bool = False
    means: Means = Means()
    resources: Resources = Resources()

    @classmethod
    def of(cls, train: Treebank, dev: Treebank | None = None, skip_invalid: bool = False) -> Self:
        return cls(Splits(train, dev), Splits(train, dev), skip_invalid)


def as_treebank(batches: Iterable[Batch]) -> Treebank:
    return Treebank(itertools.groupby(batches, lambda batch: batch.name))
