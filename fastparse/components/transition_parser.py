"""Arc-standard transitions, with or without SWAP, by greedy search or with a beam."""

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Plan
from fastparse.components.dependency_parser import DependencyParser, ParserConfig
from fastparse.corpus.parses import Parses
from fastparse.corpus.trees import lifted
from fastparse.errors import FastparseError
from fastparse.learners.guide import Guide
from fastparse.learners.labeller import Labeller
from fastparse.learners.scorer import Scorer
from fastparse.settings.config import setting
from fastparse.settings.learners import MLP, SVM, TABLE_BITS, Learner, Linear, Online
from fastparse.settings.options import Options
from fastparse.templates.words import Words
from fastparse.training.loop import Purpose, Task, Trainer
from fastparse.training.tree_trainer import TreeTrainer
from fastparse.transition.beam import Beam
from fastparse.transition.greedy import Greedy
from fastparse.transition.oracle import ACTION_NAMES

if TYPE_CHECKING:
    from fastparse.training.instances import Instances

_MAX_STATES = 2_000_000  # words times the beam's width; a search keeps all its states


class TransitionConfig(ParserConfig):
    learners: ClassVar = {"perceptron": Linear, "maxent": Linear, "svm": SVM, "mlp": MLP}

    decoder: str = setting("swap", among=("arc-standard", "swap"))
    beam: int = setting(1, between=(1, 256))
    explore: int | None = setting(2, between=(0, 10_000))
    label_table_bits: int | None = setting(19, between=TABLE_BITS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beam > 1 and isinstance(self.learner, SVM):
            raise FastparseError(
                "a beam cannot add up the scores of svm; use the learner perceptron, maxent or mlp"
            )
        self._use_only_if(isinstance(self.learner, Online) and not self.learns_by_beam, "explore")
        self._use_only_if(not self.learner.is_neural, "label_table_bits")

    @property
    def loss(self) -> str:
        return "local" if self.learner.is_neural else super().loss

    @property
    def learns_by_beam(self) -> bool:
        return self.beam > 1 and self.loss != "local"


@dataclass(eq=False, repr=False)
class TransitionParser(DependencyParser):
    kind, family, config_class = "transition-parser", "transition", TransitionConfig

    config: TransitionConfig

    def decoder(self, purpose: Purpose = "parse") -> Greedy | Beam:
        uses_beam = {"parse": self.config.beam > 1, "learn": self.config.learns_by_beam, "record": False}
        return self.beam(self.config.beam) if uses_beam[purpose] else Greedy(*self._system(purpose))

    def beam(self, width: int) -> Beam:
        return Beam(*self._system("parse"), width, self.config.beam == 1)

    def score(self, words: Words) -> NDArray[np.float64]:
        """Arc-standard first lifts the arcs that it could not build."""
        if self.config.is_projective:
            for start, end in np.asarray(words.spans).tolist():
                words.heads[start:end] = lifted(words.heads[start:end])
        return self.beam(1).score(words)

    def _system(self, purpose: Purpose) -> tuple[Scorer, Labeller, bool, bool]:
        swaps = self.config.decoder == "swap"
        return self._scorer("actions"), self._labeller(purpose), swaps, self.config.multi_root

    def _tasks(self) -> dict[str, Task]:
        neural = self.learner.is_neural
        return {
            "actions": self._task(self.templates.main, len(ACTION_NAMES), neural),
            "labels": self._task(self.templates.labels, len(self.labels.names), neural),
        }

    def _requests(self) -> list[str]:
        return ["kbest"]

    def _rank(self, words: Words, parses: Parses, options: Options) -> None:
        self.beam(max(len(parses.scores), self.config.beam)).rank(words, parses)

    def _longest(self) -> tuple[int, str]:
        way_out = ", or use a model of the preset fast" if self.config.beam > 1 else ""
        return _MAX_STATES // self.config.beam, way_out

    def _longest_ranked(self, k: int) -> int:
        return _MAX_STATES // k

    # Training

    @classmethod
    def check_plan(cls, plan: Plan) -> None:
        super().check_plan(plan)
        assert isinstance(plan.config, TransitionConfig)
        if plan.start and isinstance(plan.config.learner, SVM):
            raise FastparseError(
                "--init cannot go on from a scikit-learn classifier; train it anew on all the data"
            )

    def learn(self, trainer: Trainer[Any], old: dict[str, Guide]) -> None:
        if not isinstance(self.learner, SVM):
            return super().learn(trainer, old)
        from sklearn.svm import LinearSVC

        assert isinstance(trainer, TreeTrainer)
        svm = LinearSVC(C=self.learner.rate, tol=0.1, dual=True, random_state=self.learner.seed % 2**32)
        fitted = self.instances(trainer).fit(svm)
        self.guides, self.facts = fitted.guides, fitted.facts

    def instances(self, trainer: "TreeTrainer[TransitionParser]") -> "Instances[TransitionParser]":
        """For a parser whose learner is svm."""
        from fastparse.training.instances import Instances

        learners = {task: self.learner_for(task) for task in self.tasks}
        return Instances(trainer, {task: each for task, each in learners.items() if isinstance(each, SVM)})

    def learner_for(self, task: str) -> Learner:
        if task == "labels" and self.config.label_table_bits and isinstance(self.learner, Linear | SVM):
            return dataclasses.replace(self.learner, table_bits=self.config.label_table_bits)
        return self.learner

    def begin_epoch(self, decoder: Any, epoch: int) -> None:
        if self.config.explore:
            decoder.explores = epoch >= self.config.explore
