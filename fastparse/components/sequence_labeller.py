"""The base of the components that label a sequence from left to right."""

import itertools
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Plan
from fastparse.components.guided import Guided, guides_to_go_on_from
from fastparse.components.state import State
from fastparse.corpus.batch import UNKNOWN, Batch, Column
from fastparse.corpus.treebank import Treebank
from fastparse.learners.guide import Guide
from fastparse.settings.learners import LearnedConfig, Linear
from fastparse.templates.atoms import ATTRIBUTES
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.program import Program
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.text.dictionary import Dictionary
from fastparse.text.sequence import LeftToRight
from fastparse.training.data import Means, TrainingData, stacked
from fastparse.training.hiding import hide_from_lists
from fastparse.training.loop import Gold, Purpose, Task, Trainer, log_counts
from fastparse.training.text_examples import Items
from fastparse.training.tree_examples import MAX_LABELS

_DICTIONARY_FOLDS = 10
_LEAST_COUNT_WITH_SILVER = 3


class SequenceConfig(LearnedConfig):
    learners: ClassVar = {"perceptron": Linear, "maxent": Linear}


@dataclass(eq=False, repr=False)
class SequenceLabeller(Guided):
    config_class = SequenceConfig
    _restart: ClassVar[int] = UNKNOWN  # the label that ends a sentence
    _learns_from_silver: ClassVar[bool] = False

    labels: list[str]
    dictionary: Dictionary

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < len(self.labels) <= MAX_LABELS or not self._has_sound_labels():
            raise ValueError(f"not the labels of a {self.kind}")

    def encode(self, batch: Batch) -> NDArray[np.uint32]:
        attributes = self.templates.attributes
        tags = {attributes[column]: self.dictionary.lookup for column in _looked_up(self.templates)}
        return hash_attributes(batch, attributes, self.resources.lookups(attributes) | tags)

    def decoder(self, purpose: Purpose = "parse") -> LeftToRight:
        return LeftToRight(
            self._scorer("labels", self._guide(purpose)), self._masks, self._shown, self._restart
        )

    def _guide(self, purpose: Purpose) -> Guide:
        return self.guides["labels"]

    def _tasks(self) -> dict[str, Task]:
        return {"labels": Task(Program(self.templates.main, self.templates.attributes), len(self.labels))}

    @abstractmethod
    def _has_sound_labels(self) -> bool: ...

    @cached_property
    def _masks(self) -> NDArray[np.float32]:
        """What is added to the labels' scores, in a row for each kind of item."""
        return np.zeros((1, len(self.labels)), np.float32)

    @cached_property
    def _shown(self) -> NDArray[np.int32]:
        """For each label, the UPOS and XPOS that later decisions see. Only a tagger has them."""
        return np.zeros((len(self.labels), 2), np.int32)

    # Training

    @classmethod
    def fit(cls, plan: Plan, data: TrainingData) -> Self:
        trainer = cls.trainer(plan, data)
        log_counts(cls.kind, trainer.model.facts["data"])
        trainer.model.learn(trainer, guides_to_go_on_from(plan))
        return trainer.model

    @classmethod
    def trainer(cls, plan: Plan, data: TrainingData) -> Trainer[Self]:
        train, dev = data.gold
        return cls._trainer_on(plan, data, cls._items(train), cls._items(dev) if dev else None)

    @classmethod
    def _trainer_on(
        cls, plan: Plan, data: TrainingData, items: Items, dev_items: Items | None, **fields: Any
    ) -> Trainer[Self]:
        """`fields` are those of the new component that its items do not show."""
        assert plan.templates
        assert isinstance(plan.config, SequenceConfig)
        train = data.gold.train
        silver = data.silver if cls._learns_from_silver else None
        if silver:  # rare forms are left out, to stand in for the unknown ones
            both = train, silver.treebank
            dictionary = Dictionary.of(*_forms_and_tags(plan.templates, *both), _LEAST_COUNT_WITH_SILVER)
        else:
            dictionary = Dictionary.of(*_forms_and_tags(plan.templates, train))
        model = cls._made(plan.config, plan.templates, items, dictionary)
        if isinstance(
            start := plan.start, cls
        ):  # new labels come last, so the old weights keep their meaning
            labels = list(dict.fromkeys(start.labels + model.labels))[:MAX_LABELS]
            model = start.untrained(
                config=plan.config, labels=labels, dictionary=start.dictionary.added(dictionary)
            )
        model = model.untrained(templates=plan.templates, resources=data.resources, **fields)
        n_labelled = sum(answer is not None for answer in items.answers)
        model.facts["data"] = {
            "items": len(items.answers),
            "labelled": n_labelled,
            "labels": len(model.labels),
        }
        held_out = _HeldOutItems(model, dev_items) if dev_items else None
        trainer = Trainer(model, model._gold(items, train, not (plan.start or silver)), held_out, Means())
        if silver:
            examples = model._gold(cls._items(silver.treebank), silver.treebank, in_folds=False)
            trainer.add_silver(examples, silver.mixture)
        return trainer

    @classmethod
    @abstractmethod
    def _items(cls, treebank: Treebank) -> Items: ...

    @classmethod
    @abstractmethod
    def _made(
        cls, config: SequenceConfig, templates: TemplateSet, items: Items, dictionary: Dictionary
    ) -> Self:
        """A component without guides, with the labels that these items call for."""

    def _gold(self, items: Items, treebank: Treebank, in_folds: bool = True) -> Gold:
        """`in_folds`, each stretch is looked up in a dictionary of the rest, so that some words are unknown.

        A trained model has met such words before, and a dictionary made with silver data lacks the rare ones.
        """
        hashed = self.hashed if in_folds else self.encode
        attributes = stacked(hashed, items.batches)
        hide_from_lists(attributes, self.templates, items.batches)
        if in_folds and (columns := _looked_up(self.templates)):
            forms, tags = _forms_and_tags(self.templates, treebank)
            for low, high in itertools.pairwise(np.linspace(0, 1, _DICTIONARY_FOLDS + 1)):
                first, end = int(low * len(forms)), int(high * len(forms))
                others = Dictionary.of(forms[:first] + forms[end:], tags[:first] + tags[end:])
                rows = slice(int(low * len(attributes)), int(high * len(attributes)))
                attributes[rows, columns] = others.look_up(attributes[rows, columns])
        return Gold(attributes, items.spans, labels=items.indices(self.labels), masks=self.mask_rows(items))

    def mask_rows(self, items: Items) -> NDArray[np.int32] | None:
        """For each item, the row of `_masks` that says which labels it may get."""
        return items.masks

    # Storage

    def state(self) -> State:
        state = super().state()
        state.arrays["dictionary/entries"] = self.dictionary.entries
        return state

    def _values(self) -> dict[str, Any]:
        return {"labels": self.labels}

    @classmethod
    def _fields_from(cls, state: State) -> dict[str, Any]:
        return {
            "labels": state.value("labels", list[str]),
            "dictionary": Dictionary(**state.arrays_in("dictionary")),
        }


class _HeldOutItems:
    goal = "accuracy"

    def __init__(self, model: SequenceLabeller, items: Items) -> None:
        self._attributes = np.concatenate([model.encode(batch) for batch in items.batches])
        self._items, self._right = items, items.indices(model.labels)
        self._masks = model.mask_rows(items)
        self._known = np.array([answer is not None for answer in items.answers])

    def scores(self, model: SequenceLabeller) -> dict[str, float]:
        model.decoder().parse(words := Words(self._attributes, self._items.spans, masks=self._masks))
        right = words.labels == self._right
        return {"accuracy": 100 * float(right[self._known].sum() / max(self._known.sum(), 1))}


def _looked_up(templates: TemplateSet) -> list[int]:
    """The attributes whose values come from the dictionary."""
    return [column for column, attribute in enumerate(templates.attributes) if attribute.transform == "tags"]


def _forms_and_tags(templates: TemplateSet, *treebanks: Treebank) -> tuple[list[int], list[str]]:
    """What the dictionary is made of: nothing, if no template looks into it."""
    forms, tags = list[int](), list[str]()
    for treebank in treebanks if _looked_up(templates) else ():
        for batch in treebank.batches:
            forms += hash_attributes(batch, [ATTRIBUTES["lower"]])[:, 0].tolist()
        tags += treebank.column(Column.UPOS)
    return forms, tags
