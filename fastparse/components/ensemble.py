"""The base of the parsers that are made of several dependency parsers, each with a weight."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from fastparse.components.component import Annotation, Component, Workspace
from fastparse.components.dependency_parser import TREE, DependencyParser
from fastparse.components.state import State
from fastparse.corpus.batch import Batch
from fastparse.corpus.labels import LabelSet
from fastparse.corpus.parses import Trees, with_trees

MAX_MEMBERS = 32


@dataclass(eq=False, repr=False)
class Ensemble(Component):
    writes = TREE

    members: list[DependencyParser]
    weights: list[float]

    def __post_init__(self) -> None:
        if not all(isinstance(member, DependencyParser) for member in self.members):
            raise ValueError("a member is no single dependency parser")
        are_sound = all(0 <= weight < 1e30 for weight in self.weights)
        if not are_sound or not 0 < len(self.members) == len(self.weights) <= MAX_MEMBERS:
            raise ValueError("not a weight for each member")

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset().union(*(member.reads for member in self.members))

    @cached_property
    def multi_root(self) -> bool:
        return any(member.config.multi_root for member in self.members)

    @cached_property
    def labels(self) -> LabelSet:
        labels = self.members[0].labels
        for member in self.members[1:]:
            labels = labels.extended(member.labels, self.multi_root)
        return labels

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        return with_trees(batch, self.trees(batch))

    @abstractmethod
    def trees(self, batch: Batch) -> Trees: ...

    def with_members(self) -> list[Component]:
        return [self, *self.members]

    def description(self) -> dict[str, dict[str, Any]]:
        weights = {f"member {number}": weight for number, weight in enumerate(self.weights, 1)}
        return super().description() | {"weights": weights}

    def state(self) -> State:
        return State({"weights": self.weights}, members=list(self.members))

    @classmethod
    def from_state(cls, config: Any, state: State) -> Self:
        return cls(config, state.members, state.value("weights", list[float]))
