"""A model is an ordered list of components."""

from collections.abc import Sequence
from typing import Self

from fastparse.components.component import (
    SEGMENTATION,
    Annotation,
    Component,
    Layer,
    OnDevice,
    Plan,
    Workspace,
    reannotated,
)
from fastparse.components.registry import component_class
from fastparse.corpus.batch import Batch, Column
from fastparse.errors import FastparseError
from fastparse.training.data import TrainingData


class Pipeline:
    def __init__(self, components: Sequence[Component]) -> None:
        if not components:
            raise ValueError("a model has at least one component")
        if sum(Layer.TOKENS in component.writes for component in components) > 1:
            raise ValueError("a model has at most one tokenizer")  # the first leaves no raw text
        self.components = tuple(components)
        for place, component in enumerate(components):
            for later in components[place + 1 :]:
                if (component.reads - component.writes) & later.writes:
                    raise ValueError(f"the {component.kind} needs the {later.kind} before it")

    @classmethod
    def fit(cls, plans: Sequence[Plan], data: TrainingData) -> Self:
        """Train one component after another, each on what those before it predict."""
        for plan in plans[1:]:
            component_class(plan.kind).check_data(plan, data)
        components: list[Component] = []
        for plan in plans:
            components.append(component := component_class(plan.kind).fit(plan, data))
            if plan is not plans[-1]:
                # One that goes on from a trained model is meant to follow these very corrections.
                predict = Component.predictions if plan.start else type(component).predictions
                data = data._replace(gold=component.as_shown(data.gold), predicted=predict(component, data))
                if data.silver:  # jackknifing it too would take most of the training time
                    silver = reannotated([component], data.silver.treebank)
                    data = data._replace(silver=data.silver._replace(treebank=silver))
        return cls(components)

    @property
    def parser(self) -> Component:
        """The component that builds the trees. Without one, the last."""
        parsers = [each for each in self.components if each.writes & {Column.HEAD, Layer.PHRASES}]
        return (parsers or self.components)[-1]

    @property
    def writes(self) -> frozenset[Annotation]:
        return frozenset().union(*(component.writes for component in self.components))

    @property
    def honours(self) -> frozenset[str]:
        return frozenset().union(*(component.honours for component in self.components))

    def with_members(self) -> list[Component]:
        return [each for component in self.components for each in component.with_members()]

    def segment(self, passage: Batch, workspace: Workspace) -> Batch:
        """The sentences and words of raw text."""
        return _run([each for each in self.components if each.writes <= SEGMENTATION], passage, workspace)

    def annotate(self, words: Batch, workspace: Workspace) -> Batch:
        """Words with all that the other components write."""
        return _run([each for each in self.components if not each.writes <= SEGMENTATION], words, workspace)

    def move_to(self, device: str) -> None:
        movable = [each for each in self.with_members() if isinstance(each, OnDevice)]
        _check_device([type(each) for each in movable], device)
        for component in movable:
            component.move_to(device)


def _run(components: Sequence[Component], batch: Batch, workspace: Workspace) -> Batch:
    for component in components:
        if batch.passage or batch.n_words:  # else the text was blank
            batch = component.annotate(batch, workspace)
    return batch


def check_plans(plans: Sequence[Plan], device: str) -> None:
    everyone = [each for plan in plans for each in plan.with_members()]
    for plan in everyone:
        component_class(plan.kind).check_plan(plan)
    _check_device([component_class(plan.kind) for plan in everyone], device)


def _check_device(kinds: Sequence[type], device: str) -> None:
    movable = [kind for kind in kinds if issubclass(kind, OnDevice)]
    if device != "cpu" and not movable:
        raise FastparseError(f"only LSTMs and transformers run on other devices than cpu, such as '{device}'")
    for kind in movable:
        kind.check_device(device)
