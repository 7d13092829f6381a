"""Defines the one interface of a model's parts, and the protocols that only some of them meet."""

import dataclasses
import enum
import operator
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, dataclass_transform, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from fastparse.components.state import Stored, is_json
from fastparse.data.batch import Batch, Column
from fastparse.learners.guide import Guide
from fastparse.settings.config import Config
from fastparse.settings.options import Options
from fastparse.templates.scopes import Family
from fastparse.templates.template_set import TemplateSet, read_template_file, read_templates
from fastparse.text.pieces import Pieces
from fastparse.training.data import Splits, TrainingData, as_treebank
from fastparse.training.loop import Task, Trainer
from fastparse.trees.treebank import Treebank

# These groups of a parser's metadata are about its whole pipeline: the licence, and scores from raw text.
CREDIT = "treebank"
TEST_SCORES, HELD_BACK_SCORES = "test, from raw text", "a tenth held back, from raw text"
ADAPTATION = "adaptation, LAS from raw text"
OF_THE_PIPELINE = CREDIT, TEST_SCORES, HELD_BACK_SCORES, ADAPTATION


class Layer(enum.Enum):
    """A layer is something that a batch can hold beside its columns."""

    TOKENS = "tokens"  # and sentences
    WORDS = "words"  # of multiword tokens
    PHRASES = "phrases"


Annotation = Column | Layer
SEGMENTATION: frozenset[Annotation] = frozenset([Layer.TOKENS, Layer.WORDS])


class Unseen(NamedTuple):
    """Counts the words of some text, those that a model has never seen, and how many of those it expects."""

    n_words: int = 0
    n_unseen: int = 0
    n_expected: float = 0

    def plus(self, other: "Unseen") -> "Unseen":
        return Unseen(*map(operator.add, self, other))


class Workspace:
    """The components share a workspace while they work on one batch."""

    def __init__(self, options: Options) -> None:
        self.options, self.warnings = options, dict[str, str]()
        self.unseen = Unseen()  # as a tagger counts them

    def warn(self, topic: str, message: str) -> None:
        """Leave a warning. The user sees one on each topic, however many batches and workers give one."""
        self.warnings.setdefault(topic, message)


class Plan(NamedTuple):
    """A plan is a component before training: its config, with the files and models that it starts from."""

    config: Config
    templates: TemplateSet | None = None
    start: Any = None  # a trained component of the same kind, to go on from
    members: tuple["Plan", ...] = ()
    weight: float = 1  # as a member of a vote

    @classmethod
    def of(cls, config: Any, templates: TemplateSet | None = None) -> "Plan":
        """Return the plan for a config, with the templates that it names unless others are given."""
        family = config.component_class.family
        if family and not templates:
            templates = read_template_file(config.templates, {family.name: family})
        voters = getattr(config, "voters", ())
        return cls(config, templates, members=tuple(cls.of(each)._replace(weight=w) for each, w in voters))

    @property
    def component(self) -> type["Component"]:
        component: type[Component] = self.config.component_class
        return component

    @property
    def writes(self) -> frozenset[Annotation]:
        return self.component.writes_under(self.config)

    def with_members(self) -> list["Plan"]:
        return [self, *self.members]


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
@dataclass(eq=False, repr=False, kw_only=True)
class _Dataclass:
    """Each subclass is a dataclass, whose fields are given by name."""

    def __init_subclass__(cls) -> None:
        dataclass(eq=False, repr=False, kw_only=True)(cls)


class Component(_Dataclass, ABC):
    """A component reads some columns of a batch and writes others. Once trained, threads can share it.

    A subclass's fields are its parts. Those that JSON can hold are stored without further code. One that has
    weights holds them in a `model`, such as a TemplateModel, and is trained by the `trainer` that it makes.
    """

    kind: ClassVar[str]  # its name in the registry, in --set and in model files
    config_class: ClassVar[type[Config]]
    writes: ClassVar[frozenset[Annotation]] = frozenset()
    model_class: ClassVar[Any] = None
    family: ClassVar[Family | None] = None  # of its template files
    tree_type: ClassVar[str] = ""  # "dependencies" or "phrases", if it builds or scores such trees
    learns_from_silver: ClassVar[bool] = False

    config: Any
    model: Any = None
    metadata: dict[str, dict[str, Any]] = field(default_factory=dict)  # only for people to read

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "config_class" in vars(cls):
            cls.config_class.component_class = cls

    def __post_init__(self) -> None:
        if self.family:
            self.check_templates(self.config, self.model.templates)
            self.model = self.model.with_tasks(self._tasks(), self.config.learner)

    @classmethod
    def writes_under(cls, config: Any) -> frozenset[Annotation]:
        """Return what a component with this config will write. For most, that is always the same."""
        return cls.writes

    @property
    def reads(self) -> frozenset[Annotation]:
        """This is what it relies on, so that a pipeline can check its order."""
        return frozenset([Layer.WORDS])

    @property
    def supported_options(self) -> Collection[str]:
        """These are the options of a parse, among `Options.requests`, that it acts on."""
        return ()

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        """Return the batch with what this component writes. It comes in NFC, and must stay so."""
        return batch

    def finish(self, batch: Batch, workspace: Workspace) -> Batch:
        """Return the batch with what this component still has to change, once all have annotated it."""
        return batch

    def with_members(self) -> list["Component"]:
        return [self]

    def description(self) -> dict[str, dict[str, Any]]:
        """Return groups of named values, for `fastparse info`."""
        settings = {
            name: value for name, value in self.config.settings().items() if self.config.has_effect(name)
        }
        return {"settings": settings, **self.metadata, **(self.model.description() if self.model else {})}

    def _tasks(self) -> dict[str, Task]:
        """Return each kind of decision that its templates score."""
        return {}

    # Training

    @classmethod
    def check_plan(cls, plan: Plan) -> None:
        """Refuse a plan before any data is read."""
        if plan.templates:
            cls.check_templates(plan.config, plan.templates)

    @classmethod
    def check_templates(cls, config: Any, templates: TemplateSet) -> None:
        """Refuse templates that this decoder or this learner cannot use."""
        cls.model_class.check_templates(config, templates)

    @classmethod
    def check_data(cls, plan: Plan, data: TrainingData) -> None:
        """Refuse data before the components in front of this one are trained."""

    @classmethod
    def fit(cls, plan: Plan, data: TrainingData) -> Self:
        """Return a trained component. One that has no `trainer` overrides this."""
        assert issubclass(cls, HasTrainer)
        trainer = cls.trainer(plan, data)
        component: Self = trainer.component
        component.learn(trainer, plan.start.model.guides if plan.start else {})
        component.calibrate(trainer, plan)
        return component

    def learn(self, trainer: Trainer[Any], old: dict[str, Guide]) -> None:
        """Give the model its guides, going on from the `old` ones if there are any."""
        self.model.learn(trainer, old)

    def calibrate(self, trainer: Trainer[Any], plan: Plan) -> None:
        """Fit what turns the trained guides' scores into probabilities, if it gives any."""

    def plan(self) -> Plan:
        """Return the plan for training to go on from here."""
        if not self.family:
            return Plan(self.config, start=self)
        whole = read_templates(
            self.model.templates.source, self.model.templates.name, {self.family.name: self.family}
        )
        return Plan(self.config, whole, self)

    def with_guides(self, guides: dict[str, Guide]) -> Self:
        model = dataclasses.replace(self.model, guides=guides)
        return dataclasses.replace(self, model=model, metadata=dict(self.metadata))

    def untrained(self, templates: TemplateSet | None = None, **changes: Any) -> Self:
        """Return a copy without guides, in which the `changes` replace fields."""
        model = dataclasses.replace(self.model, guides={}, templates=templates or self.model.templates)
        return dataclasses.replace(self, **{"model": model, "metadata": {}} | changes)

    def predictions(self, data: TrainingData) -> Splits:
        """Return `data.predicted` with what this component writes, for the training of later ones."""
        train, dev = data.predicted
        return Splits(reannotated([self], train), reannotated([self], dev) if dev else None)

    def as_shown(self, gold: Splits) -> Splits:
        """Return the right answers for later components, with the forms that this one shows them."""
        return gold

    # Storage

    def state(self) -> Stored:
        """Return what the model file stores of it. A subclass adds the parts that JSON cannot hold."""
        state: Stored = self.model.state() if self.model else Stored()
        state.values |= {name: getattr(self, name) for name in self._json_fields()}
        return state

    @classmethod
    def from_state(cls, config: Any, state: Stored) -> Self:
        """Return a stored component. The file may have been edited, so raise ValueError if it is unsound."""
        fields = {name: state.value(name, kind) for name, kind in cls._json_fields().items()}
        model = cls.model_class and cls.model_class.from_state(state, cls.family)
        component = cls(config=config, model=model, **fields, **cls._stored_parts(state))
        for task in component.model.task_names if model else ():
            component.model.guides[task] = component._stored_guide(task, state.arrays_in(task))
        return component

    @classmethod
    def _stored_parts(cls, state: Stored) -> dict[str, Any]:
        """Return the subclass's fields that JSON cannot hold, as read from a stored state."""
        return {}

    def _stored_guide(self, task: str, arrays: dict[str, NDArray[Any]]) -> Guide:
        guide: Guide = self.model.stored_guide(self, task, arrays)
        return guide

    @classmethod
    def _json_fields(cls) -> dict[str, Any]:
        types = {each.name: each.type for each in dataclasses.fields(cls) if each.name != "metadata"}
        return {name: kind for name, kind in types.items() if is_json(kind)}


@runtime_checkable
class HasTrainer(Protocol):
    """Such a component learns in the usual training loop."""

    @classmethod
    @abstractmethod
    def trainer(cls, plan: Plan, data: TrainingData) -> Trainer[Any]:
        """Return the loop with its examples, and with a component that has no guides yet."""


@runtime_checkable
class Segmenter(Protocol):
    """A segmenter can say where sentences end, so that the reader knows where to cut raw text."""

    def boundaries(self, pieces: Pieces, options: Options) -> NDArray[np.int32]:
        """Return what happens after each piece."""

    def common_words(self) -> Collection[str]:
        """Return the words that are common in the model's language, in lower case."""


@runtime_checkable
class SetsAside(Protocol):
    """Such a component knows which words of raw text are no part of their sentences."""

    def set_aside(self, words: Batch, workspace: Workspace) -> NDArray[np.bool_]:
        """Tell for each word whether the components are to work without it."""


@runtime_checkable
class Rescorer(Protocol):
    """A rescorer can score the trees of other parsers, which must be of its `tree_type`."""

    def score(self, trees: Any) -> NDArray[np.float64]:
        """Return the score of each sentence's given tree."""


@runtime_checkable
class KBest(Protocol):
    """Such a parser can propose several trees for each sentence."""

    def best_trees(self, sentences: Any, options: Options) -> Any:
        """Return up to `options.kbest` trees for each sentence, with their scores."""


@runtime_checkable
class Traceable(Protocol):
    """Such a parser's search can be shown step by step."""

    traced_as: ClassVar[str]  # "transitions", "arcs", "spans" or "grammar"


def reannotated(components: Iterable[Component], treebank: Treebank) -> Treebank:
    """Return the treebank's own words, with the columns that the components write in place of its own."""
    batches, workspace = treebank.batches, Workspace(Options(retag=True))
    for component in components:
        if not component.writes <= SEGMENTATION:
            batches = [component.annotate(batch, workspace) for batch in batches]
    return treebank if batches is treebank.batches else as_treebank(batches)
