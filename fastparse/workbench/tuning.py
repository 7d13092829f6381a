"""Tunes a template file to a treebank.

One line is worth less than the noise between two trainings. So each trial trains with a random choice of
lines, and a regression over all the trials estimates each line's worth. Lines are chosen by Thompson
sampling, so the trials move towards the best file while doubtful lines are still tried both ways.
"""

import logging
import time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Plan
from fastparse.components.dependency_parser import DependencyParser
from fastparse.components.registry import component_class
from fastparse.drawing.text import columns
from fastparse.errors import FastparseError
from fastparse.settings.learners import LearnedConfig, Linear
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.training.loop import folds
from fastparse.training.tree_trainer import HeldOutTrees, TreeTrainer
from fastparse.workbench.draft import Draft
from fastparse.workbench.regression import Effects, effects
from fastparse.workbench.scout import propose

_FOLDS, _EPOCHS = 5, 5
_PROPOSALS = {"main": 10, "@labels": 6}  # in a round
_SCOUTING_ENDS = 0.55  # of the time
_ALWAYS_TRIED = 0.06  # the chance that a trial goes against what is known of a line
_PRICE = 0.004  # the LAS that a template must earn, for the time that it costs

log = logging.getLogger(__name__)


class _Trial(NamedTuple):
    kept: NDArray[np.bool_]
    fold: int
    attached: float  # UAS
    labelled: float  # LAS
    nanoseconds: float  # for a word


def tunable_class(plan: Plan) -> type[DependencyParser]:
    parser_class = component_class(plan.kind)
    if not issubclass(parser_class, DependencyParser):
        decoder = plan.config.settings()["decoder"]
        raise FastparseError(f"this takes a dependency parser, and the decoder {decoder} is for phrases")
    if not (isinstance(plan.config, LearnedConfig) and isinstance(plan.config.learner, Linear)):
        raise FastparseError(
            "tuning trains hundreds of models, so it needs a quick learner; try the preset fast"
        )
    return parser_class


class Tuner:
    def __init__(self, trainer: TreeTrainer[DependencyParser], seconds: float) -> None:
        if len(trainer.examples.spans) < 2 * _FOLDS:
            raise FastparseError(f"tuning needs at least {2 * _FOLDS} training sentences")
        assert trainer.held_out
        self._trainer, self._dev, self._seconds = trainer, trainer.held_out, seconds
        self._draft, self._trials, self._started = (
            Draft(trainer.model.templates),
            list[_Trial](),
            time.monotonic(),
        )

    def run(self) -> tuple[str, list[str]]:
        """The new file's text, and the lines of a report."""
        before = [self._on_dev(self._trainer.model.templates, seed=0)]
        once = time.monotonic() - self._started
        seeds = int(np.clip(self._seconds / (40 * once), 1, 5))
        end = self._started + self._seconds - (2.6 * seeds - 1) * once
        while (now := time.monotonic()) + 3 * once < self._started + _SCOUTING_ENDS * self._seconds:
            self._scout(now + self._seconds / 8)
            self._try_until(min(end, 3 * time.monotonic() - 2 * now))
        while time.monotonic() < end:
            self._try_until(min(end, time.monotonic() + self._seconds / 10))
        kept = self._choose(self._worth().mean)
        before += [self._on_dev(self._trainer.model.templates, seed) for seed in range(1, seeds)]
        after = [self._on_dev(self._draft.templates(kept.tolist()), seed) for seed in range(seeds)]
        (old_las, old_time), (las, new_time) = np.mean(before, axis=0), np.mean(after, axis=0)
        verdict = f"dev LAS {old_las:.2f} before and {las:.2f} after"
        verdict += f", decoding at {old_time / new_time:.2f} times the speed"
        if las < old_las and new_time > 0.8 * old_time:
            kept, verdict = self._is_old(), f"{verdict}: no gain, so the file is unchanged"
        return self._draft.source(kept.tolist()), [
            *self._table(kept),
            f"{len(self._trials)} trials; {verdict}",
        ]

    def _scout(self, deadline: float) -> None:
        best = self._draft.templates(self._choose(self._worth().mean).tolist())
        for section, templates in propose(self._trainer, best, _PROPOSALS, deadline).items():
            for template in templates:
                self._draft.add(section, template)

    def _try_until(self, deadline: float) -> None:
        random = self._trainer.random
        while time.monotonic() < deadline:
            sampled = random.normal(*self._worth())
            against = random.random(len(sampled)) < _ALWAYS_TRIED
            self._try(self._choose(np.where(against, -sampled, sampled)))
        minutes, n_new = (time.monotonic() - self._started) / 60, np.count_nonzero(~self._is_old())
        log.info("%.1f min: %d trials, %d new templates under test", minutes, len(self._trials), n_new)

    def _try(self, kept: NDArray[np.bool_]) -> None:
        """Judged on dev and on a fold of the training data, as dev alone is soon overfitted."""
        trainer, fold = self._trainer, len(self._trials) % _FOLDS
        seen, unseen = folds(trainer.examples.spans, _FOLDS)[fold]
        epochs = min(_EPOCHS, trainer.model.config.settings()["epochs"])
        model = self._train(self._draft.templates(kept.tolist()), seen, seed=len(self._trials), epochs=epochs)
        dev = HeldOutTrees(model, self._dev.treebank, self._dev.spans)
        tests = [dev.compare(model), HeldOutTrees(model, trainer.examples.treebank, unseen).compare(model)]
        attached = 100 * np.concatenate([test.attached for test in tests]).mean()
        labelled = 100 * np.concatenate([test.labelled for test in tests]).mean()
        self._trials.append(_Trial(kept, fold, attached, labelled, _nanoseconds(model, dev)))

    def _on_dev(self, templates: TemplateSet, seed: int) -> tuple[float, float]:
        model = self._train(templates, self._trainer.examples.spans, seed=seed)
        dev = HeldOutTrees(model, self._dev.treebank, self._dev.spans)
        return dev.scores(model)["LAS"], _nanoseconds(model, dev)

    def _train(self, templates: TemplateSet, spans: NDArray[np.int32], **changes: int) -> DependencyParser:
        original = self._trainer.model
        model = original.untrained(config=original.config.changed(**changes), templates=templates)
        model.learn(self._trainer.twin(model, spans), {})
        return model

    def _worth(self) -> Effects:
        """In LAS. Heads and labels are judged apart, so that neither's noise hides the other's effects."""
        sizes = self._sizes()
        prior = Effects(
            np.where(self._is_old(), 0.03 * sizes, 0.01), np.where(self._is_old(), 0.1, 0.05) * sizes**0.5
        )
        attached, labelled = np.array([trial[2:4] for trial in self._trials]).reshape(-1, 2).T
        if len(self._draft.sections) == 1 or not attached.all() or not self._trials:
            return self._effects(labelled, prior)
        accuracy = labelled / attached
        on_heads, on_labels = (
            self._effects(attached * accuracy.mean(), prior),
            self._effects(accuracy * attached.mean(), prior),
        )
        return Effects(*np.where([line.section == "main" for line in self._draft.lines], on_heads, on_labels))

    def _effects(self, results: NDArray[np.float64], prior: Effects) -> Effects:
        present = np.zeros((len(self._trials), len(self._draft.lines)), bool)
        for row, trial in zip(present, self._trials, strict=True):
            row[: len(trial.kept)] = trial.kept
        return effects(present, results, np.array([trial.fold for trial in self._trials]), prior)

    def _choose(self, worth: NDArray[np.float64]) -> NDArray[np.bool_]:
        """The lines that earn their price, and in any case each section's best."""
        kept = worth > _PRICE * self._sizes()
        for section in self._draft.sections:
            kept[
                np.argmax(np.where([line.section == section for line in self._draft.lines], worth, -np.inf))
            ] = True
        return kept

    def _table(self, kept: NDArray[np.bool_]) -> list[str]:
        times, sizes = np.array([trial.nanoseconds for trial in self._trials]), self._sizes()
        if len(times) < 2 * _FOLDS:
            return ["too few trials to measure the lines; give more --minutes"]
        share = sizes * np.median(times) / sizes[self._trials[-1].kept.nonzero()].sum()
        costs = 100 * self._effects(times, Effects(0.7 * share, share / 2)).mean / np.median(times)
        rows = {
            "main": [["Line", "LAS", "±", "Time, %", "Verdict", "Templates"]],
            "@labels": [[*[""] * 5, "@labels"]],
        }
        for line, keep, worth, error, cost in zip(
            self._draft.lines, kept, *self._worth(), costs, strict=True
        ):
            if line.number or keep:
                verdict = "added" if not line.number else "kept" if keep else "dropped"
                rows[line.section].append(
                    [
                        str(line.number or ""),
                        f"{worth:+.2f}",
                        f"{error:.2f}",
                        f"{cost:.1f}",
                        verdict,
                        line.text,
                    ]
                )
        return columns([row for section in self._draft.sections for row in rows[section]], right=range(4))

    def _sizes(self) -> NDArray[np.float64]:
        return np.array([line.size for line in self._draft.lines], float)

    def _is_old(self) -> NDArray[np.bool_]:
        return np.array([line.number > 0 for line in self._draft.lines])


def _nanoseconds(model: DependencyParser, dev: HeldOutTrees) -> float:
    decoder, words, started = model.decoder(), Words(dev.attributes, dev.spans), time.thread_time()
    decoder.parse(words)
    return 1e9 * (time.thread_time() - started) / int(dev.used.sum())
