"""From a user's arguments to a trained parser."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.vectors import read_vectors
from fastparse.errors import FastparseError
from fastparse.pipeline.learning import learn
from fastparse.pipeline.parser import Parser
from fastparse.pipeline.presets import choose_settings
from fastparse.pipeline.settings import Settings
from fastparse.pipeline.trainer import Trainer
from fastparse.templates.template_set import TemplateSet, load_templates


def train(
    treebank: FilePath | Iterable[FilePath],
    *,
    dev: FilePath | None = None,
    preset: str | None = None,
    templates: FilePath | None = None,
    decoder: str | None = None,
    learner: str | None = None,
    beam: int | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    vectors: FilePath | None = None,
    skip_invalid: bool = False,
    multi_root: bool = False,
    encoding: str = "utf-8",
) -> Parser:
    """Train a parser on one or more CoNLL-U files. The arguments are those of `fastparse train`.

    Progress goes to the `fastparse` logger, at level INFO.
    """
    flags = {"decoder": decoder, "learner": learner, "beam": beam, "epochs": epochs, "seed": seed}
    settings, chosen = configure(preset, templates, hyperparameters, multi_root=multi_root, **flags)
    if vectors is not None and settings.learner != "mlp":
        raise FastparseError(f"word vectors are for the learner mlp, not for {settings.learner}")
    pretrained = None if vectors is None else read_vectors(vectors)
    paths = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    held_out = None if dev is None else Treebank.read([dev], encoding)
    trainer = Trainer(settings, chosen, Treebank.read(paths, encoding), held_out, skip_invalid)
    return Parser(learn(trainer, pretrained))


def configure(
    preset: str | None, templates: FilePath | None, hyperparameters: Mapping[str, Any] | None, **flags: Any
) -> tuple[Settings, TemplateSet]:
    name = None if templates is None else os.fspath(templates)
    own = None if name is None else load_templates(name)
    settings = choose_settings(preset, own.family if own else None, hyperparameters, templates=name, **flags)
    return settings, own or load_templates(settings.templates)
