"""The training loop."""

import dataclasses
import logging
import os
import time
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Trees, compare
from fastparse.corpus.batch import Column
from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank
from fastparse.learners.guide import Guide
from fastparse.learners.linear import Perceptron
from fastparse.pipeline.examples import Examples, make_examples, usable_spans, word_mask
from fastparse.pipeline.model import Model
from fastparse.pipeline.parser import Parser
from fastparse.pipeline.settings import Settings, choose_settings
from fastparse.templates.template_set import load_templates
from fastparse.templates.words import Words

_SENTENCES_AT_A_TIME = 1000  # between two looks at signals and the progress bar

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
    settings = choose_settings(
        preset,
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
    return Parser(train_model(settings, Treebank(paths, encoding), held_out, skip_invalid))


def train_model(
    settings: Settings, treebank: Treebank, dev: Treebank | None, skip_invalid: bool = False
) -> Model:
    templates = load_templates(settings.templates)
    examples = make_examples(treebank, settings.multi_root, skip_invalid)
    # The model holds the templates themselves, so it need not say where they lay.
    settings = dataclasses.replace(settings, templates=os.path.basename(settings.templates))
    model = Model(settings, templates, examples.label_set)
    attributes = _encode(model, treebank)
    held_out = _HeldOut(model, dev, skip_invalid) if dev else None
    model.facts = {"data": examples.counts, "columns": _used_columns(model, treebank)}
    log.info("data: %s", ", ".join(f"{count:,} {name}" for name, count in examples.counts.items()))
    if settings.decoder == "arc-standard":
        examples.lift(settings.decoder)

    random = np.random.default_rng(settings.seed)
    learners = model.guides = _new_guides(model, examples, random)
    decoder = model.decoder()
    best, best_epoch, best_scores = None, 0, {"LAS": -1.0}
    for epoch in range(1, settings.epochs + 1):
        started, title = time.perf_counter(), f"epoch {epoch}/{settings.epochs}"
        for spans in _with_progress(random.permutation(examples.spans), title):
            decoder.learn(Words(attributes, spans, examples.heads, examples.labels))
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
        self._words = Words(_encode(model, treebank), spans)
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


def _new_guides(model: Model, examples: Examples, random: np.random.Generator) -> dict[str, Guide]:
    settings = model.settings
    guides: dict[str, Guide] = {}
    for name, (program, n_classes) in model.tasks.items():
        n_templates = len(program.templates)
        most = settings.label_table_bits if name == "labels" else settings.table_bits
        bits = min(most, max(16, (examples.counts["words"] * n_templates).bit_length()))
        guides[name] = Perceptron(
            n_templates, n_classes, bits, settings.dropout, int(random.integers(1 << 63))
        )
    return guides


def _with_progress(spans: NDArray[np.int32], title: str) -> Iterator[NDArray[np.int32]]:
    from tqdm import tqdm

    silent = None if log.isEnabledFor(logging.INFO) else True  # None: a bar only on a terminal
    with tqdm(total=len(spans), desc=title, unit=" sentences", leave=False, disable=silent) as bar:
        for first in range(0, len(spans), _SENTENCES_AT_A_TIME):
            yield spans[first : first + _SENTENCES_AT_A_TIME]
            bar.update(min(_SENTENCES_AT_A_TIME, len(spans) - first))
