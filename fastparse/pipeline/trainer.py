"""The training loop, for every decoder and learner."""

import dataclasses
import logging
import os
import time
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Trees, compare
from fastparse.corpus.treebank import Treebank
from fastparse.learners.guide import Guide
from fastparse.learners.recorder import Recorder
from fastparse.pipeline.examples import Examples, make_examples, usable_spans, word_mask
from fastparse.pipeline.model import Model, check_templates
from fastparse.pipeline.settings import Settings
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.transition.greedy import Greedy

_SENTENCES_AT_A_TIME = 256  # between two looks at signals and the progress bar
_MOST_CROSSING = 0.02  # the share of non-projective arcs up to which Eisner parses better
_PRUNING_EPOCHS = 2

log = logging.getLogger(__name__)


class Trainer:
    """Checks the data and makes a model without guides; its methods then give it some."""

    def __init__(
        self,
        settings: Settings,
        templates: TemplateSet,
        treebank: Treebank,
        dev: Treebank | None,
        skip_invalid: bool,
    ) -> None:
        check_templates(settings, templates)
        self.examples = examples = make_examples(treebank, settings.multi_root, skip_invalid)
        # The model holds the templates themselves, so it need not say where they lay.
        settings = dataclasses.replace(settings, templates=os.path.basename(settings.templates))
        self.model = model = Model(settings, templates, examples.label_set)
        self.attributes = _encode(model, treebank)
        self.held_out = _HeldOut(model, dev, skip_invalid) if dev else None
        self.random = np.random.default_rng(settings.seed)
        model.facts = {"data": examples.counts, "columns": _used_columns(model, treebank)}
        log.info("data: %s", ", ".join(f"{count:,} {name}" for name, count in examples.counts.items()))
        if settings.decoder == "graph":
            model.settings = dataclasses.replace(settings, decoder=_graph_decoder(examples))
        if model.settings.decoder in ("arc-standard", "eisner"):
            examples.lift(model.settings.decoder)

    def train_pruner(self, learner: Guide) -> None:
        self.model.guides["pruning"] = learner
        for _ in range(_PRUNING_EPOCHS):
            self._epoch(self.model.pruner().learn, "pruning")
        self.model.guides["pruning"] = learner.frozen()
        self._survey_pruning(
            "training", Words(self.attributes, self.examples.spans, self.examples.treebank.heads)
        )
        if self.held_out:
            self._survey_pruning("dev", self.held_out.gold_words)

    def record(self, with_atoms: bool = False) -> dict[str, Recorder]:
        """The oracle's instances, for each task that has no guide yet."""
        tasks = {name: task for name, task in self.model.tasks.items() if name not in self.model.guides}
        recorders = {name: Recorder(*task, with_atoms) for name, task in tasks.items()}
        model = dataclasses.replace(self.model, guides=self.model.guides | recorders)
        self._epoch(model.decoder("record").learn, "reading", shuffled=False)
        return recorders

    def train(self, learners: dict[str, Guide]) -> None:
        """Run the epochs, and leave the model with the guides of the best or the last."""
        model, settings, held_out = self.model, self.model.settings, self.held_out
        model.guides |= learners
        decoder = model.decoder("learn")
        best, best_epoch, best_scores = model.guides, 0, {"LAS": -1.0}
        for epoch in range(1, settings.epochs + 1):
            started, title, report = time.perf_counter(), f"epoch {epoch}/{settings.epochs}", ""
            if isinstance(decoder, Greedy):
                decoder.explores = 0 < settings.explore <= epoch
            self._epoch(decoder.learn, title)
            if held_out or epoch == settings.epochs:
                model.guides = model.guides | {name: learner.frozen() for name, learner in learners.items()}
                scores = self.dev_scores()
                report = "".join(f", dev {name} {score:.2f}" for name, score in scores.items())
                if not scores or scores["LAS"] > best_scores["LAS"]:
                    best, best_epoch, best_scores = model.guides, epoch, scores
            log.info("%s: %.1f s%s", title, time.perf_counter() - started, report)
            if held_out and epoch - best_epoch >= settings.patience:
                break
        if held_out:
            log.info("keeping epoch %d, the best on dev", best_epoch)
        model.guides = best
        model.facts |= {"epochs": {"run": epoch, "kept": best_epoch}, "dev": best_scores}

    def dev_scores(self) -> dict[str, float]:
        return self.held_out.scores(self.model) if self.held_out else {}

    def _epoch(self, learn: Callable[[Words], None], title: str, shuffled: bool = True) -> None:
        examples = self.examples
        for spans in _with_progress(
            self.random.permutation(examples.spans) if shuffled else examples.spans, title
        ):
            learn(Words(self.attributes, spans, examples.heads, examples.labels))

    def _survey_pruning(self, name: str, words: Words) -> None:
        survival, heads = self.model.pruner().survey(words)
        log.info(
            "pruning keeps %.2f%% of the gold arcs in %s, and %.1f heads for a word",
            100 * survival,
            name,
            heads,
        )
        self.model.facts[f"pruning in {name}"] = {
            "gold arcs kept, %": 100 * survival,
            "heads for a word": heads,
        }


class _HeldOut:
    def __init__(self, model: Model, treebank: Treebank, skip_invalid: bool) -> None:
        spans = usable_spans(treebank, model.settings.multi_root, skip_invalid)
        attributes = _encode(model, treebank)
        self._words, self.gold_words = Words(attributes, spans), Words(attributes, spans, treebank.heads)
        self._used = word_mask(spans, len(treebank.heads))
        self._gold = treebank

    def scores(self, model: Model) -> dict[str, float]:
        model.decoder().parse(self._words)
        system = Trees(self._words.heads, model.labels.names, self._words.labels)
        return compare(self._gold, system, self._used).scores()


def _encode(model: Model, treebank: Treebank) -> NDArray[np.uint32]:
    return np.concatenate([model.encode(batch) for batch in treebank.batches])


def _used_columns(model: Model, treebank: Treebank) -> dict[str, bool]:
    """For each column that the templates read: does the training data fill it?"""
    columns = sorted({attribute.column for attribute in model.templates.attributes})
    return {column.name: any(batch.has(column) for batch in treebank.batches) for column in columns}


def _graph_decoder(examples: Examples) -> str:
    share = examples.crossing.sum() / examples.counts["words"]
    decoder = "mst" if share > _MOST_CROSSING else "eisner"
    log.info("decoder: %s, as %.1f%% of the training arcs are non-projective", decoder, 100 * share)
    return decoder


def _with_progress(spans: NDArray[np.int32], title: str) -> Iterator[NDArray[np.int32]]:
    from tqdm import tqdm

    silent = None if log.isEnabledFor(logging.INFO) else True  # None: a bar only on a terminal
    with tqdm(total=len(spans), desc=title, unit=" sentences", leave=False, disable=silent) as bar:
        for first in range(0, len(spans), _SENTENCES_AT_A_TIME):
            yield spans[first : first + _SENTENCES_AT_A_TIME]
            bar.update(min(_SENTENCES_AT_A_TIME, len(spans) - first))
