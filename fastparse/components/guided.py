"""The base of the components that have a template file, and a guide for each kind of decision."""

import dataclasses
import os
from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Component, Plan
from fastparse.components.state import State
from fastparse.corpus.batch import Batch
from fastparse.errors import FastparseError
from fastparse.learners.guide import Guide
from fastparse.learners.linear import WeightTable
from fastparse.learners.network import Network
from fastparse.learners.scorer import Scorer
from fastparse.resources.resources import Resources
from fastparse.settings.learners import MLP, LearnedConfig, Learner, Linear
from fastparse.templates.atoms import Attribute, Template, template_text
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.part_kinds import part_kind
from fastparse.templates.template_set import TemplateSet, parse_templates
from fastparse.training.loop import Decoder, Purpose, Task, Trainer

_MAX_NETWORK_TEMPLATES = 512
_DECODERS_FOR = {
    "transition": "arc-standard or swap",
    "graph": "eisner or mst",
    "phrase": "cky or top-down",
    "pcfg": "pcfg",
}


@dataclass(eq=False, repr=False)
class Guided(Component):
    family: ClassVar[str]  # what follows @parser in its template files

    config: LearnedConfig
    templates: TemplateSet
    guides: dict[str, Guide] = field(default_factory=dict, kw_only=True)
    resources: Resources = field(default_factory=Resources, kw_only=True)

    def __post_init__(self) -> None:
        self.check_templates(self.config, self.templates)
        self.templates = self.templates.usable_with(self.resources.offers)

    def hashed(self, batch: Batch) -> NDArray[np.uint32]:
        """The attributes that the templates read, for each word."""
        return hash_attributes(batch, self.attributes, self.resources.lookups(self.attributes))

    @property
    def attributes(self) -> list[Attribute]:
        """Those of the templates come first."""
        return self.templates.attributes

    @property
    def learner(self) -> Learner:
        return self.config.learner

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return self._tasks()

    @abstractmethod
    def _tasks(self) -> dict[str, Task]: ...

    @abstractmethod
    def decoder(self, purpose: Purpose = "parse") -> Decoder:
        """A decoder for one thread."""

    def with_guides(self, guides: dict[str, Guide]) -> Self:
        return dataclasses.replace(self, guides=guides, facts=dict(self.facts))

    def untrained(self, **changes: Any) -> Self:
        """`changes` replace fields."""
        return dataclasses.replace(self, guides={}, facts={}, **changes)

    @property
    def template_source(self) -> str:
        return self.templates.source

    def description(self) -> dict[str, dict[str, Any]]:
        sizes = {name: len(task.program.templates) for name, task in self.tasks.items()}
        known = {"resources": self.resources.description()} if self.templates.needs else {}
        return super().description() | known | {f"templates of {self._templates_name}, expanded": sizes}

    def _scorer(self, task: str, guide: Guide | None = None) -> Scorer:
        program, config = self.tasks[task].program, self.config
        # A learner that has no margin still records the oracle's decisions by their hinge loss.
        margin = 1 if config.margin is None else config.margin
        if config.learner.name == "perceptron":  # each template takes a whole step
            margin *= len(program.templates)
        return Scorer(program, guide or self.guides[task], margin, config.loss != "hinge")

    # Training

    def learn(self, trainer: Trainer[Any], old: dict[str, Guide]) -> None:
        """Get a guide for each task that has none, going on from the `old` one if there is one."""
        from fastparse.training.guides import mlp_guides  # late, as parsing should start quickly

        networks = mlp_guides(trainer, self.learner, old) if isinstance(self.learner, MLP) else {}
        waiting = [task for task in self.tasks if task not in self.guides]
        trainer.train(
            {task: networks.get(task) or self._linear_guide(trainer, task, old) for task in waiting}
        )

    def learner_for(self, task: str) -> Learner:
        return self.learner

    def begin_epoch(self, decoder: Any, epoch: int) -> None:
        """Most decoders learn alike in all epochs."""

    def plan(self) -> Plan:
        return super().plan()._replace(templates=parse_templates(self.templates.source, self.templates.name))

    def _linear_guide(self, trainer: Trainer[Any], task: str, old: dict[str, Guide]) -> Guide:
        from fastparse.training.guides import linear_guide

        config = self.learner_for(task)
        assert isinstance(config, Linear)
        return linear_guide(trainer, task, config, old.get(task))

    # Checks

    @classmethod
    def check_plan(cls, plan: Plan) -> None:
        assert plan.templates
        cls.check_templates(plan.config, plan.templates)

    @classmethod
    def check_templates(cls, config: Any, templates: TemplateSet) -> None:
        """Refuse what this decoder or this learner cannot use."""
        if templates.family != cls.family and "lstm" in (templates.family, cls.family):
            raise FastparseError(
                f"{templates.name}: the LSTM presets, and only they, take files with '@parser lstm'"
            )
        if templates.family != cls.family:
            decoders = _DECODERS_FOR.get(templates.family)
            raise FastparseError(
                f"{templates.name}: the decoder {config.settings().get('decoder', cls.kind)} cannot use "
                f"'{template_text(templates.main[-1])}' or the other {templates.family} templates here; "
                "choose other --templates" + (f", or --decoder {decoders}" if decoders else "")
            )
        if isinstance(config.learner, MLP):
            _check_for_networks(templates)

    # Storage

    def state(self) -> State:
        arrays = {
            f"{task}/{name}": array
            for task in self.tasks
            for name, array in self.guides[task].arrays().items()
        }
        values = {"templates": self._templates_name} | self._values()
        return State(values, {"templates": self.templates.source}, arrays, resources=self.resources)

    @classmethod
    def from_state(cls, config: Any, state: State) -> Self:
        templates = parse_templates(state.text("templates"), state.value("templates", str))
        component = cls(config, templates, resources=state.resources, **cls._fields_from(state))
        for task in component.tasks:
            component.guides[task] = component._stored_guide(task, state.arrays_in(task))
        return component

    @abstractmethod
    def _values(self) -> dict[str, Any]:
        """The subclass's own fields, for JSON."""

    @classmethod
    @abstractmethod
    def _fields_from(cls, state: State) -> dict[str, Any]:
        """The reverse."""

    def _stored_guide(self, task: str, arrays: dict[str, NDArray[Any]]) -> Guide:
        program, n_classes = self.tasks[task]
        if program.neural:
            network = Network(program, n_classes, **arrays)
            _check_sizes(arrays, self.learner)
            return network
        return WeightTable(len(program.templates), n_classes, **arrays)

    @property
    def _templates_name(self) -> str:
        """A model holds the templates themselves, so it need not say where they lay."""
        return os.path.basename(self.templates.name)


def guides_to_go_on_from(plan: Plan) -> dict[str, Guide]:
    return plan.start.guides if isinstance(plan.start, Guided) else {}


def is_plain(template: Template) -> bool:
    """Is it one attribute of one word?"""
    return len(template) == 1 and not template[0].paths[0].links and not isinstance(template[0].what, str)


def _check_for_networks(templates: TemplateSet) -> None:
    for template in templates.main:
        if len(template) > 1 and part_kind(template).segment:
            raise FastparseError(
                f"{templates.name}: mlp averages the embeddings of a segment's words, so it cannot use "
                f"'{template_text(template)}'; give the segment a line of its own, or use --learner hinge"
            )
    if max(len(templates.main), len(templates.labels)) > _MAX_NETWORK_TEMPLATES:
        raise FastparseError(
            f"{templates.name}: mlp takes at most {_MAX_NETWORK_TEMPLATES} templates in a section"
        )


def _check_sizes(arrays: dict[str, NDArray[Any]], learner: Learner) -> None:
    """A parse goes by the arrays alone, but --init puts them into a network that the settings shape."""
    assert isinstance(learner, MLP)
    n_layers = sum(name.startswith("biases") for name in arrays)
    hidden = [len(arrays[f"biases{layer}"]) for layer in range(n_layers - 1)]
    if (hidden, arrays["embeddings"].shape[1]) != (learner.hidden_sizes, learner.embedding):
        raise ValueError("a network has other sizes than its settings say")
