"""Gives each word its UPOS, XPOS and FEATS."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Annotation, Layer, Plan, Workspace, reannotated
from fastparse.components.sequence_labeller import SequenceConfig, SequenceLabeller
from fastparse.corpus.batch import UNKNOWN, Batch, Column, Strings
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.learners.factored import Factored, Factors
from fastparse.learners.guide import Guide
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.text.dictionary import Dictionary
from fastparse.training.data import Means, Splits, TrainingData, as_treebank
from fastparse.training.loop import Purpose, Task, Trainer, folds
from fastparse.training.text_examples import Items, tag_items

_COLUMNS = Column.UPOS, Column.XPOS, Column.FEATS
_JACKKNIFE_FOLDS = 5

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class Tagger(SequenceLabeller):
    """A label is the three fields with tabs between them. It scores the sum of its parts."""

    kind = family = "tagger"
    writes = frozenset(_COLUMNS)

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.WORDS])

    @property
    def honours(self) -> frozenset[str]:
        return frozenset(["retag", "lexicon"])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        """Fill the empty fields of the sentences that have no UPOS, or replace all tags."""
        retag = workspace.options.retag
        is_tagged = np.logical_or.reduceat(batch.filled(Column.UPOS), batch.starts[:-1]) & (not retag)
        if is_tagged.all():
            return batch
        self.decoder().parse(words := Words(self.encode(batch), batch.spans))
        words.labels[np.repeat(is_tagged, np.diff(batch.starts))] = UNKNOWN
        return self._with_tags(batch, words.labels, retag)

    def _with_tags(self, batch: Batch, labels: NDArray[np.int32], replace: bool) -> Batch:
        for column, strings in zip(_COLUMNS, self._strings, strict=True):
            keeps_some = not replace and batch.has(column)
            choices = np.where(batch.filled(column), np.int32(UNKNOWN), labels) if keeps_some else labels
            batch = batch.with_column(column, strings, choices)
        return batch

    @cached_property
    def _fields(self) -> list[list[str]]:
        return [label.split("\t") for label in self.labels]

    @cached_property
    def _strings(self) -> list[Strings]:
        return [Strings.of(column) for column in zip(*self._fields, strict=True)]

    @cached_property
    def _factors(self) -> Factors:
        return Factors(
            [[f"UPOS {upos}", f"XPOS {xpos}", *feats.split("|")] for upos, xpos, feats in self._fields]
        )

    @cached_property
    def _shown(self) -> NDArray[np.int32]:
        upos, xpos, _ = zip(*self._fields, strict=True)
        numbers = [1 + np.unique(column, return_inverse=True)[1] for column in (upos, xpos)]
        return np.stack(numbers, axis=1).astype(np.int32)

    def _guide(self, purpose: Purpose) -> Guide:
        return Factored(self.guides["labels"], self._factors, purpose == "parse")

    def _tasks(self) -> dict[str, Task]:
        return {"labels": super()._tasks()["labels"]._replace(n_classes=self._factors.n_parts)}

    def _has_sound_labels(self) -> bool:
        are_whole = all(len(fields) == len(_COLUMNS) and all(fields) for fields in self._fields)
        return are_whole and not {*"\r\n\0"} & {*"".join(self.labels)}

    # Training

    @classmethod
    def check_data(cls, plan: Plan, data: TrainingData) -> None:
        batches = data.gold.train.batches
        if not any(batch.has(Column.UPOS) for batch in batches):
            raise FastparseError(f"{batches[0].name}: no word has a UPOS, so no tagger can be trained")

    @classmethod
    def _items(cls, treebank: Treebank) -> Items:
        return tag_items(treebank)

    @classmethod
    def trainer(cls, plan: Plan, data: TrainingData) -> Trainer[Self]:
        cls.check_data(plan, data)
        return super().trainer(plan, data)

    @classmethod
    def _made(
        cls, config: SequenceConfig, templates: TemplateSet, items: Items, dictionary: Dictionary
    ) -> Self:
        return cls(config, templates, items.commonest("combinations of UPOS, XPOS and FEATS"), dictionary)

    def predictions(self, data: TrainingData) -> Splits:
        """A tagger is nearly perfect on its own training data, so that is tagged by others."""
        log.info("jackknifing: each fifth of the data is tagged by a model of the rest")
        labels, batches, dev = self._jackknifed(data.gold.train), [], data.predicted.dev
        for batch in data.predicted.train.batches:
            batches.append(self._with_tags(batch, labels[: batch.n_words], replace=True))
            labels = labels[batch.n_words :]
        return Splits(as_treebank(batches), reannotated([self], dev) if dev else None)

    def _jackknifed(self, treebank: Treebank) -> NDArray[np.int32]:
        gold = self._gold(self._items(treebank), treebank)
        labels = np.zeros(len(gold.attributes), np.int32)
        if len(gold.spans) < _JACKKNIFE_FOLDS:
            self.decoder().parse(Words(gold.attributes, gold.spans, labels=labels))
            return labels
        for seen, unseen in folds(gold.spans, _JACKKNIFE_FOLDS):
            twin = self.untrained()
            twin.learn(Trainer(twin, gold._replace(spans=seen), None, Means(), quiet=True), {})
            twin.decoder().parse(Words(gold.attributes, unseen, labels=labels))
        return labels
