"""From a user's arguments to a trained parser."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from fastparse.analysis.scores import compare
from fastparse.corpus.brackets import are_brackets, checked_format, read_treebank
from fastparse.corpus.files import FilePath, as_paths
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.vectors import Vectors, read_vectors
from fastparse.errors import FastparseError
from fastparse.pipeline.compatibility import check_templates
from fastparse.pipeline.ensemble import Vote
from fastparse.pipeline.lstm_model import model_class
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import Pipeline, read_model
from fastparse.pipeline.parser import Parser
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.settings import STEPS
from fastparse.templates.template_set import TemplateSet, load_templates
from fastparse.training.calibration import calibrate
from fastparse.training.configuration import Member, configure_members
from fastparse.training.examples import usable_spans
from fastparse.training.learning import learn
from fastparse.training.overrides import warn_of_ignored
from fastparse.training.phrase_trainer import PhraseTrainer
from fastparse.training.step_training import train_steps
from fastparse.training.tree_trainer import TreeTrainer

log = logging.getLogger(__name__)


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
    format: str | None = None,
    encoding: str = "utf-8",
    device: str = "cpu",
) -> Parser:
    """Train a parser on one or more CoNLL-U or bracket files. The arguments are those of `fastparse train`.

    Progress goes to the `fastparse` logger, at level INFO.
    """
    flags = {"decoder": decoder, "learner": learner, "beam": beam, "epochs": epochs, "seed": seed}
    old = None if init is None else read_model(init)
    steps = old.steps if old else {}
    if old and text:
        raise FastparseError(
            "--init trains only the parser on, and keeps the model's other steps; leave out --text"
        )
    for_parser, for_steps = _by_component([] if templates is None else as_paths(templates), text)
    paths = as_paths(treebank)
    if are_brackets(paths, format) and not (preset or decoder or for_parser or old):
        flags["decoder"] = "pcfg" if str(learner).strip().lower() == "counts" else "cky"
    members = configure_members(
        preset, for_parser, hyperparameters, old, multi_root=multi_root or None, **flags
    )
    warn_of_ignored(hyperparameters, [member.settings for member in members])
    if vectors is not None and not any(member.settings.is_neural for member in members):
        raise FastparseError(f"word vectors are for mlp and the LSTMs, not for {members[0].settings.learner}")
    for member in members:
        check_templates(member.settings, member.templates)
        model_class(member.settings).check_device(device)
    pretrained = None if vectors is None else read_vectors(vectors)
    if members[0].settings.is_phrasal:
        given = {"--text": text, "--skip-invalid": skip_invalid, "--multi-root": multi_root}
        given["--format conllu"] = checked_format(format) == "conllu"
        for flag in filter(given.get, given):
            raise FastparseError(f"{flag} is for dependencies, and this trains on phrases")
        return Parser(Pipeline(_fit_phrases(members[0], paths, dev, encoding, pretrained)))
    held_out = None if dev is None else Treebank.read([dev], encoding)
    trees = Treebank.read(paths, encoding)
    if text:
        # A fault in a tree should not wait for the steps to train.
        settings = members[0].settings
        for each in [] if skip_invalid else filter(None, [trees, held_out]):
            usable_spans(each, settings.multi_root, skip_invalid, settings.family == "graph", quiet=True)
        steps, trees, held_out = train_steps(for_steps, trees, held_out, settings.seed)
    return Parser(Pipeline(fit_members(members, trees, held_out, skip_invalid, pretrained, device), steps))


def _fit_phrases(
    member: Member, paths: list[FilePath], dev: FilePath | None, encoding: str, vectors: Vectors | None
) -> PhraseModel:
    assert not isinstance(member.start, Model)
    held_out = None if dev is None else read_treebank([dev], encoding)
    trainer = PhraseTrainer(
        member.settings, member.templates, read_treebank(paths, encoding), held_out, member.start
    )
    return learn(trainer, vectors, member.start)


def fit_members(
    members: list[Member],
    trees: Treebank,
    dev: Treebank | None = None,
    skip_invalid: bool = False,
    vectors: Vectors | None = None,
    device: str = "cpu",
) -> Model | Vote:
    models = []
    for number, (settings, templates, _, backwards, start) in enumerate(members, 1):
        assert not isinstance(start, PhraseModel)
        if members[1:]:
            log.info("member %d of %d%s", number, len(members), ", from right to left" * backwards)
        trainer = TreeTrainer.of(
            settings, templates, trees, dev, skip_invalid, start.labels if start else None
        )
        trainer.device = device
        if backwards:
            trainer.turn_backwards()
        models.append(_fit(trainer, vectors, start))
    if not members[1:]:
        return models[0]
    vote = Vote(models, [member.weight for member in members])
    if held_out := trainer.held_out:
        ballots = [model.parse(model.encode_all(held_out.treebank), held_out.spans) for model in models]
        scores = compare(held_out.treebank, vote.elected(ballots, held_out.spans), held_out.used).scores()
        vote.facts["dev"] = scores
        log.info("the vote: %s", ", ".join(f"dev {name} {score:.2f}" for name, score in scores.items()))
    return vote


def _by_component(files: list[FilePath], text: bool) -> tuple[TemplateSet | None, dict[str, TemplateSet]]:
    """The parser's templates, and those of each step that has its own."""
    found: dict[str, TemplateSet] = {}
    for own in map(load_templates, files):
        component = own.family if text and own.family in STEPS else "parser"
        if found.setdefault(component, own) is not own:
            raise FastparseError(
                f"{own.name}: {found[component].name} already holds the templates of the {component}"
            )
    return found.pop("parser", None), found


def _fit(trainer: TreeTrainer, vectors: Vectors | None, start: Model | None) -> Model:
    model = learn(trainer, vectors, start)
    if start and not trainer.held_out:  # a twin would not know what the old model knew
        model.temperatures = start.temperatures
    elif model.settings.has_probabilities:
        calibrate(trainer)
    return model
