"""The training loop."""

import dataclasses
import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Trees, compare
from fastparse.corpus.batch import Column
from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank
from fastparse.learners.guide import Guide
from fastparse.learners.linear import AveragedLinear
from fastparse.pipeline.examples import Examples, make_examples, usable_spans, word_mask
from fastparse.pipeline.model import Model, check_templates
from fastparse.pipeline.parser import Parser
from fastparse.pipeline.settings import Settings, choose_settings
from fastparse.templates.template_set import TemplateSet, load_templates
from fastparse.templates.words import Words

_SENTENCES_AT_A_TIME = 1000  # between two looks at signals and the progress bar
_MOST_CROSSING = 0.02  # the share of non-projective arcs up to which Eisner parses better
_PRUNING_EPOCHS, _PRUNING_BITS, _PRUNING_RATE = 2, 19, 0.1

log = logging.getLogger(__name__)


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
    skip_invalid: bool = False,
    multi_root: bool = False,
    encoding: str = "utf-8",
) -> Parser:
    """Train a parser on one or more CoNLL-U files. The arguments are those of `fastparse train`.

    Progress goes to the `fastparse` logger, at level INFO.
    """
    own = None if templates is None else load_templates(os.fspath(templates))
    settings = choose_settings(
        preset,
        own.family if own else None,
        templates=None if templates is None else os.fspath(templates),
        decoder=decoder,
        learner=learner,
        beam=beam,
        epochs=epochs,
        seed=seed,
        multi_root=multi_root,
    )
    paths = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    held_out = None if dev is None else Treebank([dev], encoding)
    return Parser(train_model(settings, Treebank(paths, encoding), held_out, skip_invalid, own))


def train_model(
    settings: Settings,
    treebank: Treebank,
    dev: Treebank | None,
    skip_invalid: bool = False,
    templates: TemplateSet | None = None,
) -> Model:
    templates = templates or load_templates(settings.templates)
    check_templates(settings, templates)
    examples = make_examples(treebank, settings.multi_root, skip_invalid)
    # The model holds the templates themselves, so it need not say where they lay.
    settings = dataclasses.replace(settings, templates=os.path.basename(settings.templates))
    model = Model(settings, templates, examples.label_set)
    attributes = _encode(model, treebank)
    held_out = _HeldOut(model, dev, skip_invalid) if dev else None
    model.facts = {"data": examples.counts, "columns": _used_columns(model, treebank)}
    log.info("data: %s", ", ".join(f"{count:,} {name}" for name, count in examples.counts.items()))
    if settings.decoder == "graph":
        settings = model.settings = dataclasses.replace(settings, decoder=_graph_decoder(examples))
    if settings.decoder in ("arc-standard", "eisner"):
        examples.lift(settings.decoder)

    random = np.random.default_rng(settings.seed)

    def run_epoch(learn: Callable[[Words], None], title: str) -> None:
        for spans in _with_progress(random.permutation(examples.spans), title):
            learn(Words(attributes, spans, examples.heads, examples.labels))

    learners = model.guides = _new_guides(model, examples, random)
    if settings.family == "graph":
        for _ in range(_PRUNING_EPOCHS):
            run_epoch(model.pruner().learn, "pruning")
        learners["pruning"] = learners["pruning"].frozen()
        _survey_pruning(model, "training", Words(attributes, examples.spans, treebank.heads))
        if held_out:
            _survey_pruning(model, "dev", held_out.gold_words)
    decoder = model.decoder()
    best, best_epoch, best_scores = None, 0, {"LAS": -1.0}
    for epoch in range(1, settings.epochs + 1):
        started, title = time.perf_counter(), f"epoch {epoch}/{settings.epochs}"
        run_epoch(decoder.learn, title)
        report = ""
        if held_out or epoch == settings.epochs:
            model.guides = {name: learner.frozen() for name, learner in learners.items()}
            scores = held_out.scores() if held_out else {}
            report = "".join(f", dev {name} {score:.2f}" for name, score in scores.items())
            if not scores or scores["LAS"] > best_scores["LAS"]:
                best, best_epoch, best_scores = model.guides, epoch, scores
        log.info("%s: %.1f s%s", title, time.perf_counter() - started, report)
        if held_out and epoch - best_epoch >= settings.patience:
            break
    assert best is not None
    if held_out:
        log.info("keeping epoch %d, the best on dev", best_epoch)
    model.guides = best
    model.facts |= {"epochs": {"run": epoch, "kept": best_epoch}, "dev": best_scores}
    return model


class _HeldOut:
    def __init__(self, model: Model, treebank: Treebank, skip_invalid: bool) -> None:
        self._model = model
        spans = usable_spans(treebank, model.settings.multi_root, skip_invalid)
        attributes = _encode(model, treebank)
        self._words, self.gold_words = Words(attributes, spans), Words(attributes, spans, treebank.heads)
        self._used = word_mask(spans, len(treebank.heads))
        self._gold = treebank

    def scores(self) -> dict[str, float]:
        self._model.decoder().parse(self._words)
        system = Trees(self._words.heads, self._model.labels.names, self._words.labels)
        return compare(self._gold, system, self._used).scores()


def _encode(model: Model, treebank: Treebank) -> NDArray[np.uint32]:
    return np.concatenate([model.encode(batch) for batch in treebank.batches])


def _used_columns(model: Model, treebank: Treebank) -> dict[str, bool]:
    """For each column that the templates read: does the training data fill it?"""
    columns: list[Column] = sorted({attribute.column for attribute in model.templates.attributes})
    return {column.name: any(batch.has(column) for batch in treebank.batches) for column in columns}


def _graph_decoder(examples: Examples) -> str:
    share = examples.crossing.sum() / examples.counts["words"]
    decoder = "mst" if share > _MOST_CROSSING else "eisner"
    log.info("decoder: %s, as %.1f%% of the training arcs are non-projective", decoder, 100 * share)
    return decoder


def _survey_pruning(model: Model, name: str, words: Words) -> None:
    survival, heads = model.pruner().survey(words)
    log.info("pruning keeps %.2f%% of the gold arcs in %s, and %.1f heads for a word", 100 * survival, name, heads)
    model.facts[f"pruning in {name}"] = {"gold arcs kept, %": 100 * survival, "heads for a word": heads}


def _new_guides(model: Model, examples: Examples, random: np.random.Generator) -> dict[str, Guide]:
    settings = model.settings
    guides: dict[str, Guide] = {}
    for name, (program, n_classes) in model.tasks.items():
        n_templates, rate, dropout = len(program.templates), settings.rate, settings.dropout
        most = settings.label_table_bits if name == "labels" else settings.table_bits
        if name == "pruning":
            most, rate, dropout = _PRUNING_BITS, _PRUNING_RATE, 0
        rows = examples.counts["words"] * (4 if n_classes == 1 else 1)
        bits = min(most, max(16, (rows * n_templates).bit_length()))
        guides[name] = AveragedLinear(n_templates, n_classes, bits, rate, dropout, int(random.integers(1 << 63)))
    return guides


def _with_progress(spans: NDArray[np.int32], title: str) -> Iterator[NDArray[np.int32]]:
    from tqdm import tqdm

    silent = None if log.isEnabledFor(logging.INFO) else True  # None: a bar only on a terminal
    with tqdm(total=len(spans), desc=title, unit=" sentences", leave=False, disable=silent) as bar:
        for first in range(0, len(spans), _SENTENCES_AT_A_TIME):
            yield spans[first : first + _SENTENCES_AT_A_TIME]
            bar.update(min(_SENTENCES_AT_A_TIME, len(spans) - first))
