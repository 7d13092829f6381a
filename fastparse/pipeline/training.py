"""From a user's arguments to a trained parser."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from fastparse.corpus.files import FilePath, as_paths
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.vectors import Vectors, read_vectors
from fastparse.errors import FastparseError
from fastparse.pipeline.calibration import calibrate
from fastparse.pipeline.examples import usable_spans
from fastparse.pipeline.learning import learn
from fastparse.pipeline.model import Model, check_templates
from fastparse.pipeline.model_file import Pipeline, read_model
from fastparse.pipeline.parser import Parser
from fastparse.pipeline.presets import choose_settings, continued
from fastparse.pipeline.settings import STEPS, Settings
from fastparse.pipeline.step_training import train_steps
from fastparse.pipeline.tree_trainer import TreeTrainer
from fastparse.templates.template_set import TemplateSet, load_templates


def train(
    treebank: FilePath | Iterable[FilePath],
    *,
    dev: FilePath | None = None,
    preset: str | None = None,
    templates: FilePath | Iterable[FilePath] | None = None,
    decoder: str | None = None,
    learner: str | None = None,
    beam: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    vectors: FilePath | None = None,
    init: FilePath | None = None,
    text: bool = False,
    skip_invalid: bool = False,
    multi_root: bool = False,
    encoding: str = "utf-8",
) -> Parser:
    """Train a parser on one or more CoNLL-U files. The arguments are those of `fastparse train`.

    Progress goes to the `fastparse` logger, at level INFO.
    """
    flags = {"decoder": decoder, "learner": learner, "beam": beam, "epochs": epochs, "seed": seed}
    old = None if init is None else read_model(init)
    start, steps = (old.parser, old.steps) if old else (None, {})
    if old and text:
        raise FastparseError(
            "--init trains only the parser on, and keeps the model's other steps; leave out --text"
        )
    for_parser, for_steps = _by_component([] if templates is None else as_paths(templates), text)
    settings, chosen = configure(
        preset, for_parser, hyperparameters, start, multi_root=multi_root or None, **flags
    )
    if vectors is not None and settings.learner != "mlp":
        raise FastparseError(f"word vectors are for the learner mlp, not for {settings.learner}")
    pretrained = None if vectors is None else read_vectors(vectors)
    held_out = None if dev is None else Treebank.read([dev], encoding)
    trees = Treebank.read(as_paths(treebank), encoding)
    if text:
        check_templates(settings, chosen)
        # A fault in a tree should not wait for the steps to train.
        for each in [] if skip_invalid else filter(None, [trees, held_out]):
            usable_spans(each, settings.multi_root, skip_invalid, settings.family == "graph", quiet=True)
        steps, trees, held_out = train_steps(for_steps, trees, held_out, settings.seed)
    trainer = TreeTrainer.of(settings, chosen, trees, held_out, skip_invalid, start.labels if start else None)
    return Parser(Pipeline(fit(trainer, pretrained, start), steps))


def _by_component(files: list[FilePath], text: bool) -> tuple[FilePath | None, dict[str, TemplateSet]]:
    """The parser's template file, and the templates of each step that has its own."""
    found: dict[str, FilePath] = {}
    for file in files:
        family = load_templates(os.fspath(file)).family
        component = family if text and family in STEPS else "parser"
        if component in found:
            raise FastparseError(f"{file}: {found[component]} already holds the templates of the {component}")
        found[component] = file
    return found.pop("parser", None), {name: load_templates(os.fspath(file)) for name, file in found.items()}


def fit(trainer: TreeTrainer, vectors: Vectors | None = None, start: Model | None = None) -> Model:
    model = learn(trainer, vectors, start)
    if start and not trainer.held_out:  # a twin would not know what the old model knew
        model.temperatures = start.temperatures
    elif model.settings.has_probabilities:
        calibrate(trainer)
    return model


def configure(
    preset: str | None,
    templates: FilePath | None,
    hyperparameters: Mapping[str, Any] | None,
    start: Model | None = None,
    **flags: Any,
) -> tuple[Settings, TemplateSet]:
    name = None if templates is None else os.fspath(templates)
    if start:
        if preset is not None or name is not None:
            raise FastparseError(
                "--init takes the model's own settings and templates; leave out --preset and --templates"
            )
        return continued(start.settings, hyperparameters, **flags), start.templates
    own = None if name is None else load_templates(name)
    settings = choose_settings(preset, own.family if own else None, hyperparameters, templates=name, **flags)
    return settings, own or load_templates(settings.templates)
