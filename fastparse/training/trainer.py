"""The training loop, for every decoder and learner."""

import dataclasses
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastparse.learners.guide import Guide
from fastparse.learners.recorder import Recorder
from fastparse.pipeline.component import Component
from fastparse.templates.words import Words
from fastparse.transition.greedy import Greedy

_SENTENCES_AT_A_TIME = 256  # between two looks at signals and the progress bar
_PRUNING_EPOCHS = 2

log = logging.getLogger(__name__)
Trained = TypeVar("Trained", bound=Component)


class Gold(NamedTuple):
    """The right answers. `spans` picks the sentences to use; the other arrays go by word."""

    attributes: NDArray[np.uint32]
    spans: NDArray[np.int32]
    heads: NDArray[np.int32]
    labels: NDArray[np.int32]
    masks: NDArray[np.int32] | None = None

    @property
    def n_words(self) -> int:
        return int(np.diff(self.spans).sum())


class HeldOut(Protocol):
    goal: str  # the score that picks the best epoch

    def scores(self, model: Any) -> dict[str, float]: ...


class Trainer(Generic[Trained]):
    """Gives a model its guides. A `quiet` one trains a model that the user will not see."""

    device = "cpu"

    def __init__(self, model: Trained, gold: Gold, held_out: HeldOut | None, quiet: bool = False) -> None:
        self.model, self.gold, self.held_out = model, gold, held_out
        self.level = logging.DEBUG if quiet else logging.INFO
        self.random = np.random.default_rng(model.settings.seed)

    def record(self, with_atoms: bool = False) -> dict[str, Recorder]:
        """The oracle's instances, for each task that has no guide yet."""
        tasks = {name: task for name, task in self.model.tasks.items() if name not in self.model.guides}
        recorders = {name: Recorder(*task, with_atoms) for name, task in tasks.items()}
        model = dataclasses.replace(self.model, guides=self.model.guides | recorders)
        self.epoch(model.decoder("record").learn, "reading", shuffled=False)
        return recorders

    def train(self, learners: dict[str, Guide]) -> None:
        """Run the epochs, and leave the model with the guides of the best or the last."""
        model, settings, held_out = self.model, self.model.settings, self.held_out
        model.guides |= learners
        decoder = model.decoder("learn")
        best, best_epoch, best_scores = model.guides, 0, dict[str, float]()
        for epoch in range(1, settings.epochs + 1):
            started, title, report = time.perf_counter(), f"epoch {epoch}/{settings.epochs}", ""
            if isinstance(decoder, Greedy):
                decoder.explores = 0 < settings.explore <= epoch
            self.epoch(decoder.learn, title)
            if held_out or epoch == settings.epochs:
                model.guides = model.guides | {name: learner.frozen() for name, learner in learners.items()}
                scores = held_out.scores(model) if held_out else {}
                report = "".join(f", dev {name} {score:.2f}" for name, score in scores.items())
                if not held_out or scores[held_out.goal] > best_scores.get(held_out.goal, -np.inf):
                    best, best_epoch, best_scores = model.guides, epoch, scores
            log.log(self.level, "%s: %.1f s%s", title, time.perf_counter() - started, report)
            if held_out and epoch - best_epoch >= settings.patience:
                break
        if held_out:
            log.log(self.level, "keeping epoch %d, the best on dev", best_epoch)
        model.guides = best
        model.facts |= {"epochs": {"run": epoch, "kept": best_epoch}, "dev": best_scores}

    def epoch(self, learn: Callable[[Words], None], title: str, shuffled: bool = True) -> None:
        spans = self.gold.spans
        for some in self._with_progress(self.random.permutation(spans) if shuffled else spans, title):
            learn(self.words(some))

    def words(self, spans: NDArray[np.int32]) -> Words:
        return Words(*self.gold._replace(spans=spans))

    def train_pruner(self, learner: Guide, pruner: Callable[[], Any]) -> None:
        self.model.guides["pruning"] = learner
        for _ in range(_PRUNING_EPOCHS):
            self.epoch(pruner().learn, "pruning")
        self.model.guides["pruning"] = learner.frozen()

    def _with_progress(self, spans: NDArray[np.int32], title: str) -> Iterator[NDArray[np.int32]]:
        from tqdm import tqdm

        silent = None if log.isEnabledFor(self.level) else True  # None: a bar only on a terminal
        with tqdm(total=len(spans), desc=title, unit=" sentences", leave=False, disable=silent) as bar:
            for first in range(0, len(spans), _SENTENCES_AT_A_TIME):
                yield spans[first : first + _SENTENCES_AT_A_TIME]
                bar.update(min(_SENTENCES_AT_A_TIME, len(spans) - first))


def folds(spans: NDArray[np.int32], count: int) -> list[tuple[NDArray[np.int32], NDArray[np.int32]]]:
    """Pairs of sentences to train on and to hold out. A fold is a stretch, as neighbours share words."""
    parts = np.array_split(spans, count)
    return [(np.concatenate(parts[:i] + parts[i + 1 :]), part) for i, part in enumerate(parts)]
