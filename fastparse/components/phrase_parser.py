"""The base of the phrase-structure parsers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fastparse.analysis.brackets import Matches
from fastparse.components.component import Annotation, Layer, Plan, Workspace
from fastparse.components.guided import Guided, guides_to_go_on_from
from fastparse.components.state import State
from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.brackets import TOPS, Tree
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.phrase.forest import as_batch, as_phrases, chain_labels, with_phrases
from fastparse.phrase.search import MAX_WORDS
from fastparse.phrase.tagged import leaves
from fastparse.settings.learners import LearnedConfig
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.words import Words
from fastparse.training.data import TrainingData
from fastparse.training.loop import Gold, Trainer, log_counts
from fastparse.training.tree_examples import MAX_LABELS

_NAMES = re.compile(r"[^ \t\n()]+( [^ \t\n()]+)*")


@dataclass(eq=False, repr=False)
class PhraseParser(Guided):
    """A label is a unary chain, with spaces between its parts. `top` labels the outermost bracket."""

    writes = frozenset([Layer.PHRASES])

    labels: list[str]
    tags: list[str]  # of the training data
    top: str

    def __post_init__(self) -> None:
        super().__post_init__()
        are_names = all(_NAMES.fullmatch(name) for name in self.labels + self.tags)
        if not (are_names and self.tags and 0 < len(self.labels) <= MAX_LABELS and self.top in TOPS):
            raise ValueError("not the labels and tags of phrases")

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.WORDS, Column.XPOS])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        known = frozenset(self.tags)
        trees = batch.phrases or leaves(batch.as_spelled(), known)
        unknown = [tag for tree in trees for tag in tree.tags if tag not in known]
        if 2 * len(unknown) > batch.n_words:
            workspace.warn(
                "tags",
                f"{batch.name}: most tags, such as '{unknown[0]}', are not the model's, "
                f"such as '{self.tags[-1]}', so the trees will be poor",
            )
        return batch.with_phrases(self.parse(trees))

    def parse(self, trees: Sequence[Tree]) -> list[Tree]:
        self.decoder().parse(words := self.encode(trees))
        return with_phrases(trees, words.phrases, self.labels, self.top)

    def encode(self, trees: Sequence[Tree]) -> Words:
        limit = self._longest()
        for tree in trees:
            if len(tree.words) > limit:
                raise tree.error(
                    f"a sentence of {len(tree.words)} words, and this model takes {limit}; split it"
                )
        batch = as_batch(trees)
        return Words(hash_attributes(batch, self.templates.attributes), batch.spans)

    def _longest(self) -> int:
        return MAX_WORDS

    def description(self) -> dict[str, dict[str, Any]]:
        labels = {"of phrases": ", ".join(self.labels), "of words": " ".join(self.tags)}
        return super().description() | {"labels": labels}

    # Training

    @classmethod
    def fit(cls, plan: Plan, data: TrainingData) -> Self:
        trainer = cls.trainer(plan, data)
        trainer.model.learn(trainer, guides_to_go_on_from(plan))
        return trainer.model

    @classmethod
    def trainer(cls, plan: Plan, data: TrainingData) -> Trainer[Self]:
        assert plan.templates
        assert isinstance(plan.config, LearnedConfig)
        trees, start = (
            _trees_of(data.gold.train),
            plan.start if isinstance(plan.start, PhraseParser) else None,
        )
        labels = chain_labels(trees, start.labels if start else ())
        if not 0 < len(labels) <= MAX_LABELS:
            raise FastparseError(
                f"{trees[0].file}: {len(labels)} kinds of phrase, and training takes 1 to {MAX_LABELS}"
            )
        tags = sorted({tag for tree in trees for tag in tree.tags}.union(start.tags if start else ()))
        top, _ = Counter(tree.top for tree in trees).most_common(1)[0]
        model = cls(plan.config, plan.templates, labels, tags, top)
        words, phrases = model.encode(trees), as_phrases(trees, labels)
        gold = Gold(
            np.asarray(words.attributes), np.asarray(words.spans), words.heads, words.labels, None, phrases
        )
        held_out = _HeldOutPhrases(model, _trees_of(data.gold.dev)) if data.gold.dev else None
        counts = {
            "sentences": len(trees),
            "words": gold.n_words,
            "phrases": len(phrases),
            "labels": len(labels),
        }
        model.facts["data"] = counts
        log_counts("data", counts)
        return Trainer(model, gold, held_out, data.means)

    # Storage

    def _values(self) -> dict[str, Any]:
        return {"labels": self.labels, "tags": self.tags, "top": self.top}

    @classmethod
    def _fields_from(cls, state: State) -> dict[str, Any]:
        labels, tags = state.value("labels", list[str]), state.value("tags", list[str])
        return {"labels": labels, "tags": tags, "top": state.value("top", str)}


class _HeldOutPhrases:
    goal = "F1"

    def __init__(self, model: PhraseParser, trees: list[Tree]) -> None:
        model.encode(trees)  # a refusal should not wait for an epoch
        self._trees = trees

    def scores(self, model: PhraseParser) -> dict[str, float]:
        scores = Matches.of(self._trees, model.parse(self._trees)).scores()
        return {name: scores[name] for name in ("Precision", "Recall", "F1")}


def _trees_of(treebank: Treebank) -> list[Tree]:
    return [tree for batch in treebank.batches for tree in batch.phrases or ()]
