"""What every trained part of a model file has: settings, templates, and a guide for each kind of decision."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from fastparse.errors import FastparseError
from fastparse.learners.guide import Guide
from fastparse.learners.linear import WeightTable
from fastparse.learners.network import Network
from fastparse.learners.scorer import Scorer
from fastparse.pipeline.settings import Settings
from fastparse.templates.program import Program
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words

Purpose = Literal["parse", "learn", "record"]


class Task(NamedTuple):
    """One kind of decision, which has a guide of its own."""

    program: Program
    n_classes: int


class Decoder(Protocol):
    def parse(self, words: Words) -> None: ...
    def learn(self, words: Words) -> None: ...


@dataclass
class Component(ABC):
    settings: Settings
    templates: TemplateSet
    guides: dict[str, Guide] = field(default_factory=dict, kw_only=True)
    facts: dict[str, Any] = field(default_factory=dict, kw_only=True)  # about the training run

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return self._tasks()

    @abstractmethod
    def decoder(self, purpose: Purpose = "parse") -> Decoder:
        """A decoder for one thread."""

    @abstractmethod
    def _tasks(self) -> dict[str, Task]: ...

    def stored_guide(self, task: str, arrays: dict[str, Any]) -> Guide:
        program, n_classes = self.tasks[task]
        if program.neural:
            return Network(program, n_classes, **arrays)
        return WeightTable(len(program.templates), n_classes, **arrays)

    def move_to(self, device: str) -> None:
        self.check_device(device)

    @staticmethod
    def check_device(device: str) -> None:
        if device != "cpu":
            raise FastparseError(f"only the LSTM models run on other devices than cpu, such as '{device}'")

    def _scorer(self, task: str, guide: Guide | None = None) -> Scorer:
        program, settings = self.tasks[task].program, self.settings
        margin = settings.margin * (len(program.templates) if settings.learner == "perceptron" else 1)
        return Scorer(program, guide or self.guides[task], margin, settings.loss != "hinge")
