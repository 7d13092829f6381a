"""What each template sees in a treebank."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fastparse.corpus.brackets import read_treebank
from fastparse.corpus.treebank import Treebank
from fastparse.learners.recorder import Recorder
from fastparse.phrase.forest import as_batch
from fastparse.recipes.presets import STEPS
from fastparse.templates.atoms import SCOPES, Atom, Template
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import SPECIAL_VALUES, Words
from fastparse.training.overrides import choose_settings
from fastparse.training.phrase_trainer import PhraseTrainer
from fastparse.training.step_training import step_trainer
from fastparse.training.loop import Trainer
from fastparse.training.tree_trainer import TreeTrainer


class Seen(NamedTuple):
    n_values: int
    empty: list[Atom]  # the atoms that never have a value


def survey(
    templates: TemplateSet, paths: Sequence[str], encoding: str
) -> tuple[Treebank, dict[tuple[str, Template], Seen]]:
    """Over the oracle's decisions, the parts of the gold trees, or for a network or a grammar, the words."""
    if templates.family in ("phrase", "pcfg"):
        trees = read_treebank(paths, encoding)
        treebank = Treebank([(trees[0].file, [as_batch(trees)])])
    else:
        treebank = Treebank.read(paths, encoding)
    if templates.family in ("lstm", "pcfg"):
        return treebank, _survey_words(templates, treebank)
    if templates.family != "phrase":
        return treebank, _survey_decisions(*_record(templates, treebank))
    trainer = PhraseTrainer(choose_settings(None, templates, learner="crf"), templates, trees)
    recorders = {name: Recorder(*task, with_atoms=True) for name, task in trainer.model.tasks.items()}
    trainer.model.guides = {**recorders}
    for search in (trainer.model.pruner(), trainer.model.decoder()):
        search.learn(trainer.words(trainer.gold.spans))
    return treebank, _survey_decisions(trainer, recorders)


def _record(templates: TemplateSet, treebank: Treebank) -> tuple[Trainer[Any], dict[str, Recorder]]:
    if templates.family in STEPS:
        return (step := step_trainer(templates, treebank, None, seed=1)), step.record(with_atoms=True)
    graph = templates.family == "graph"
    multi_root = bool((treebank.heads == 0).sum() > len(treebank.spans))
    settings = choose_settings(None, templates, decoder="mst" if graph else None, multi_root=multi_root)
    trainer = TreeTrainer.of(settings, templates, treebank, skip_invalid=True)
    if not graph:
        return trainer, trainer.record(with_atoms=True)
    attributes, spans, heads, labels, _ = trainer.gold
    recorders = {name: Recorder(*task, with_atoms=True) for name, task in trainer.model.tasks.items()}
    whole = spans[[heads[start:end].min() >= 0 for start, end in spans.tolist()]]
    listener = dataclasses.replace(trainer.model, guides={**recorders}).graph_search("record")
    listener.teach_gold_parts(Words(attributes, whole, heads, labels))
    return trainer, recorders


def _survey_decisions(
    trainer: Trainer[Any], recorders: dict[str, Recorder]
) -> dict[tuple[str, Template], Seen]:
    model, templates = trainer.model, trainer.model.templates
    seen = {}
    for name, recorder in recorders.items():
        program, keys = model.tasks[name].program, recorder.keys()
        empty = [len(keys) and np.isin(values, SPECIAL_VALUES).all() for values in recorder.atoms().T]
        for template, values in zip(program.templates, keys.T, strict=True):
            section = f"@{name}" if f"@{name}" in SCOPES[templates.family] else "main"
            seen[section, template] = Seen(
                len(np.unique(values)), [a for a in template if empty[program.places[a]]]
            )
    return seen


def _survey_words(templates: TemplateSet, treebank: Treebank) -> dict[tuple[str, Template], Seen]:
    values = np.concatenate([hash_attributes(batch, templates.attributes) for batch in treebank.batches])
    return {
        ("main", template): Seen(
            len(np.unique(own)), [*template] if np.isin(own, SPECIAL_VALUES).all() else []
        )
        for template, own in zip(templates.main, values.T, strict=True)
    }
