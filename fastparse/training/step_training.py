"""Trains the steps before the parser, and tags the training data as they would tag new text."""

import dataclasses
import itertools
import logging
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.treebank import Treebank
from fastparse.pipeline.preprocessing import tag, with_lemmas, with_tags
from fastparse.pipeline.step import Step
from fastparse.templates.atoms import ATTRIBUTES
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.template_set import TemplateSet, load_templates
from fastparse.templates.words import Words
from fastparse.text.dictionary import Dictionary
from fastparse.training.learning import learn
from fastparse.training.presets import STEP_SETTINGS
from fastparse.training.step_examples import Items, items_of
from fastparse.training.trainer import Gold, Trainer, folds

_DICTIONARY_FOLDS, _JACKKNIFE_FOLDS = 10, 5

log = logging.getLogger(__name__)


class _HeldOutItems:
    goal = "accuracy"

    def __init__(self, step: Step, items: Items) -> None:
        self._gold = _gold(items, step, np.concatenate([step.encode(batch) for batch in items.batches]))
        self._known = np.array([answer is not None for answer in items.answers])

    def scores(self, model: Step) -> dict[str, float]:
        model.decoder().parse(words := Words(*self._gold[:2], masks=self._gold.masks))
        right = words.labels == self._gold.labels
        return {"accuracy": 100 * float(right[self._known].sum() / max(self._known.sum(), 1))}


def step_trainer(
    templates: TemplateSet, treebank: Treebank, dev: Treebank | None, seed: int
) -> Trainer[Step]:
    name, items = templates.family, items_of(templates.family, treebank)
    settings = dataclasses.replace(STEP_SETTINGS[name], seed=seed)
    looks_up = any(attribute.transform == "tags" for attribute in templates.attributes)
    lower = np.concatenate([hash_attributes(each, [ATTRIBUTES["lower"]])[:, 0] for each in treebank.batches])
    forms, tags = (lower.tolist(), treebank.column(Column.UPOS)) if looks_up else ([], [])
    step = Step(settings, templates, items.labels(name), Dictionary.of(forms, tags))
    n_labelled = sum(answer is not None for answer in items.answers)
    step.facts = {"data": {"items": len(items.answers), "labelled": n_labelled, "labels": len(step.labels)}}
    # Each stretch is looked up in a dictionary of the rest, or training would never meet an unknown word.
    attributes = np.concatenate([hash_attributes(batch, templates.attributes) for batch in items.batches])
    columns = [i for i, attribute in enumerate(templates.attributes) if attribute.transform == "tags"]
    for low, high in itertools.pairwise(np.linspace(0, 1, _DICTIONARY_FOLDS + 1) if looks_up else []):
        first, end = int(low * len(forms)), int(high * len(forms))
        others = Dictionary.of(forms[:first] + forms[end:], tags[:first] + tags[end:])
        rows = slice(int(low * len(attributes)), int(high * len(attributes)))
        attributes[rows, columns] = others.look_up(attributes[rows, columns])
    held_out = _HeldOutItems(step, items_of(name, dev)) if dev else None
    return Trainer(step, _gold(items, step, attributes), held_out)


def train_steps(
    own: Mapping[str, TemplateSet], treebank: Treebank, dev: Treebank | None, seed: int
) -> tuple[dict[str, Step], Treebank, Treebank | None]:
    """The steps, and for the parser, the treebank and dev with predicted tags."""
    trainers = {
        name: step_trainer(own.get(name) or load_templates(name), treebank, dev, seed)
        for name in STEP_SETTINGS
    }
    steps = {}
    for name, trainer in trainers.items():
        log.info(
            "%s: %s", name, ", ".join(f"{n:,} {what}" for what, n in trainer.model.facts["data"].items())
        )
        steps[name] = learn(trainer)
    log.info("jackknifing: each fifth of the data is tagged by a model of the rest")
    labels, batches = _jackknifed(trainers["tagger"]), []
    for batch in treebank.batches:
        own_labels, labels = labels[: batch.n_words], labels[batch.n_words :]
        batch = with_tags(steps["tagger"], batch, own_labels, True)
        batches.append(with_lemmas(steps["lemmatizer"], batch, np.ones(batch.n_words, bool), True))
    return steps, _joined(batches), retagged(steps, dev) if dev else None


def retagged(steps: Mapping[str, Step], treebank: Treebank) -> Treebank:
    return _joined([tag(steps, batch, retag=True) for batch in treebank.batches])


def _jackknifed(trainer: Trainer[Step]) -> NDArray[np.int32]:
    gold, labels = trainer.gold, np.zeros_like(trainer.gold.labels)
    if len(gold.spans) < _JACKKNIFE_FOLDS:
        trainer.model.decoder().parse(Words(gold.attributes, gold.spans, labels=labels, masks=gold.masks))
        return labels
    for seen, unseen in folds(gold.spans, _JACKKNIFE_FOLDS):
        twin = dataclasses.replace(trainer.model, guides={}, facts={})
        learn(Trainer(twin, gold._replace(spans=seen), None, quiet=True))
        twin.decoder().parse(Words(gold.attributes, unseen, labels=labels, masks=gold.masks))
    return labels


def _gold(items: Items, step: Step, attributes: NDArray[np.uint32]) -> Gold:
    firsts = np.cumsum([0, *(batch.n_words for batch in items.batches)], dtype=np.int32)
    spans = np.concatenate([batch.spans + first for batch, first in zip(items.batches, firsts, strict=False)])
    return Gold(
        attributes, spans, np.zeros(len(attributes), np.int32), items.indices(step.labels), items.kinds
    )


def _joined(batches: list[Batch]) -> Treebank:
    return Treebank(itertools.groupby(batches, lambda batch: batch.name))
