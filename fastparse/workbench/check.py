"""What is in a template file, and what its templates see in a treebank."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastparse.corpus.batch import Column
from fastparse.corpus.brackets import read_treebank
from fastparse.corpus.treebank import Treebank
from fastparse.drawing.text import columns
from fastparse.errors import suggestion
from fastparse.learners.recorder import Recorder
from fastparse.phrase.forest import as_batch
from fastparse.pipeline.model import check_templates
from fastparse.pipeline.settings import STEPS
from fastparse.templates.atoms import SCOPES, Atom, Attribute, Template, template_text
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.template_set import TemplateSet, label_template
from fastparse.templates.words import SPECIAL_VALUES, Words
from fastparse.training.phrase_trainer import PhraseTrainer
from fastparse.training.presets import choose_settings
from fastparse.training.step_training import step_trainer
from fastparse.training.trainer import Trainer
from fastparse.training.tree_trainer import TreeTrainer

log = logging.getLogger(__name__)


class _Seen(NamedTuple):
    n_values: int
    empty: list[Atom]  # the atoms that never have a value


def check(name: str, templates: TemplateSet, paths: Sequence[str], encoding: str) -> Iterator[str]:
    """Lines to print. The warnings go to the log."""
    if templates.family in ("lstm", "pcfg"):
        check_templates(choose_settings(None, templates.family, templates=name), templates)
    treebank, seen = _survey(templates, paths, encoding) if paths else (None, {})
    rows, warnings = [["Line", "Values", "Template"]], []
    for section, written in templates.lines.items():
        rows += [["", "", section]] * (section != "main")
        first_lines: dict[Template, int] = {}
        for template, lines in written.items():
            text, used = (
                template_text(template),
                label_template(template) if section == "@labels" else template,
            )
            repeats = lines if used in first_lines else lines[1:]
            first = first_lines.setdefault(used, lines[0])
            warnings += [(line, f"'{text}' repeats line {first}, and counts once") for line in repeats]
            if treebank:
                n_values, empty = seen.get((section, used), _Seen(0, []))
                rows.append([str(lines[0]), f"{n_values:,}", text])
                if empty:
                    effect = "never fires" if len(empty) == len(template) else "gains nothing from a part"
                    warnings.append((lines[0], f"'{text}' {effect}: {_why_empty(empty[0], treebank)}"))
                elif not n_values:
                    warnings.append((lines[0], f"'{text}' never fires in these trees"))
    if treebank:
        yield from columns(rows, right=[0, 1])
    for line, warning in sorted(warnings):
        log.warning("%s:%d: %s", name, line, warning)
    counts = {
        "its labels" if templates.family in STEPS else "the tree": templates.main,
        "labels": templates.labels,
        "pruning": templates.pruning,
    }
    listed = ", ".join(f"{len(each)} for {purpose}" for purpose, each in counts.items() if each)
    yield f"{name}: {templates.family} templates: {listed}; warnings: {len(warnings)}"


def _record(templates: TemplateSet, treebank: Treebank) -> tuple[Trainer[Any], dict[str, Recorder]]:
    if templates.family in STEPS:
        return (step := step_trainer(templates, treebank, None, seed=1)), step.record(with_atoms=True)
    graph = templates.family == "graph"
    multi_root = bool((treebank.heads == 0).sum() > len(treebank.spans))
    settings = choose_settings(
        None, templates.family, decoder="mst" if graph else None, multi_root=multi_root
    )
    trainer = TreeTrainer.of(settings, templates, treebank, skip_invalid=True)
    if not graph:
        return trainer, trainer.record(with_atoms=True)
    attributes, spans, heads, labels = trainer.gold
    recorders = {name: Recorder(*task, with_atoms=True) for name, task in trainer.model.tasks.items()}
    whole = spans[[heads[start:end].min() >= 0 for start, end in spans.tolist()]]
    listener = dataclasses.replace(trainer.model, guides={**recorders}).graph_search("record")
    listener.recite(Words(attributes, whole, heads, labels))
    return trainer, recorders


def _survey(
    templates: TemplateSet, paths: Sequence[str], encoding: str
) -> tuple[Treebank, dict[tuple[str, Template], _Seen]]:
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
    trainer = PhraseTrainer(choose_settings(None, "phrase", learner="crf"), templates, trees)
    recorders = {name: Recorder(*task, with_atoms=True) for name, task in trainer.model.tasks.items()}
    trainer.model.guides = {**recorders}
    for search in (trainer.model.pruner(), trainer.model.decoder()):
        search.learn(trainer.words(trainer.gold.spans))
    return treebank, _survey_decisions(trainer, recorders)


def _survey_decisions(
    trainer: Trainer[Any], recorders: dict[str, Recorder]
) -> dict[tuple[str, Template], _Seen]:
    model, templates = trainer.model, trainer.model.templates
    seen = {}
    for name, recorder in recorders.items():
        program, keys = model.tasks[name].program, recorder.keys()
        empty = [len(keys) and np.isin(values, SPECIAL_VALUES).all() for values in recorder.atoms().T]
        for template, values in zip(program.templates, keys.T, strict=True):
            section = f"@{name}" if f"@{name}" in SCOPES[templates.family] else "main"
            seen[section, template] = _Seen(
                len(np.unique(values)), [a for a in template if empty[program.places[a]]]
            )
    return seen


def _survey_words(templates: TemplateSet, treebank: Treebank) -> dict[tuple[str, Template], _Seen]:
    values = np.concatenate([hash_attributes(batch, templates.attributes) for batch in treebank.batches])
    return {
        ("main", template): _Seen(
            len(np.unique(own)), [*template] if np.isin(own, SPECIAL_VALUES).all() else []
        )
        for template, own in zip(templates.main, values.T, strict=True)
    }


def _why_empty(atom: Atom, treebank: Treebank) -> str:
    if isinstance(attribute := atom.what, Attribute):
        column = Column(attribute.column)
        if not any(batch.has(column) for batch in treebank.batches):
            return f"the {column.name} column is empty"
        if attribute.key:
            entries = {entry for field in set(treebank.column(column)) - {"_"} for entry in field.split("|")}
            keys = sorted({entry.partition("=")[0].strip().lower() for entry in entries})
            if attribute.key not in keys:
                return (
                    f"no word has '{attribute.key}' in {column.name}; {suggestion(attribute.key, keys[:100])}"
                )
    return f"{atom.text} never has a value when a decision is made"
