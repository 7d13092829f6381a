"""What is particular to training on dependency trees: the examples, and the scores on dev."""

import dataclasses
from typing import Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Comparison, compare
from fastparse.corpus.labels import LabelSet
from fastparse.corpus.mirror import Mirror
from fastparse.corpus.parses import Trees
from fastparse.corpus.treebank import Treebank
from fastparse.training.data import Means
from fastparse.training.loop import Gold, Trainable, Trainer
from fastparse.training.tree_examples import Examples, word_mask


class TreeModel(Trainable, Protocol):
    labels: LabelSet

    def encode_all(self, treebank: Treebank) -> NDArray[np.uint32]: ...
    def parse(self, attributes: NDArray[np.uint32], spans: NDArray[np.int32]) -> Trees: ...


Model = TypeVar("Model", bound=TreeModel)


class HeldOutTrees:
    goal = "LAS"

    def __init__(self, model: TreeModel, treebank: Treebank, spans: NDArray[np.int32]) -> None:
        self.treebank, self.spans, self.attributes = treebank, spans, model.encode_all(treebank)
        self.used = word_mask(spans, len(treebank.heads))

    def compare(self, model: TreeModel) -> Comparison:
        return compare(self.treebank, model.parse(self.attributes, self.spans), self.used)

    def scores(self, model: TreeModel) -> dict[str, float]:
        return self.compare(model).scores()


class TreeTrainer(Trainer[Model], Generic[Model]):
    held_out: HeldOutTrees | None

    def __init__(
        self,
        model: Model,
        examples: Examples,
        held_out: HeldOutTrees | None,
        means: Means,
        quiet: bool = False,
    ) -> None:
        gold = Gold(model.encode_all(examples.treebank), examples.spans, examples.heads, examples.labels)
        super().__init__(model, gold, held_out, means, quiet)
        self.examples = examples

    def twin(self, model: Model, spans: NDArray[np.int32]) -> Self:
        """A quiet trainer of another model, on some of the sentences."""
        examples = dataclasses.replace(self.examples, spans=spans)
        return type(self)(model, examples, None, self.means._replace(vectors=None), quiet=True)

    def turn_backwards(self) -> None:
        examples = self.examples
        mirror = Mirror(examples.spans, len(examples.heads))
        attributes, labels = self.gold.attributes[mirror.order], examples.labels[mirror.order]
        self.gold = Gold(attributes, examples.spans, mirror.heads(examples.heads), labels)
