"""A dependency model: settings, templates, labels and guides, and the decoder that they make."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.errors import FastparseError, error_at
from fastparse.graph.part_scorer import PartScorer
from fastparse.graph.parts import MAX_WORDS, Parts
from fastparse.graph.pruner import Pruner
from fastparse.graph.search import GraphSearch
from fastparse.learners.guide import Guide
from fastparse.learners.labeller import Labeller
from fastparse.learners.scorer import Scorer
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.settings import DECODERS, Settings
from fastparse.templates.atoms import template_text
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.part_kinds import PartKind, by_kind, part_kind
from fastparse.templates.program import Program
from fastparse.templates.template_set import TemplateSet
from fastparse.transition.beam import Beam
from fastparse.transition.greedy import Greedy

_N_ACTIONS = 4
_MAX_STATES = 2_000_000  # words times the beam's width; a search keeps all its states


class Task(NamedTuple):
    """One kind of decision, which has a guide of its own."""

    program: Program
    n_classes: int


@dataclass
class Model:
    settings: Settings
    templates: TemplateSet
    labels: LabelSet
    guides: dict[str, Guide] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # about the training run

    def __post_init__(self) -> None:
        check_templates(self.settings, self.templates)

    @cached_property
    def tasks(self) -> dict[str, Task]:
        templates, attributes = self.templates, self.templates.attributes
        labels = Task(Program(templates.labels, attributes), len(self.labels.names))
        if self.settings.family == "transition":
            return {"actions": Task(Program(templates.main, attributes), _N_ACTIONS), "labels": labels}
        parts = {kind.name: Task(Program(each, attributes), 1) for kind, each in by_kind(templates.main).items()}
        return {"pruning": Task(Program(templates.pruning, attributes), 1), **parts, "labels": labels}

    def encode(self, batch: Batch) -> NDArray[np.uint32]:
        """The attributes of a batch, which must be in NFC. Refuses a sentence that is too long to decode."""
        is_graph = self.settings.family == "graph"
        limit = MAX_WORDS if is_graph else _MAX_STATES // self.settings.beam
        lengths = np.diff(batch.starts)
        if lengths.max() > limit:
            first = np.argmax(lengths > limit)
            cause = f"a sentence of {lengths[first]} words, and this model takes {limit}; split the sentence"
            way_out = ", or use a model of the preset fast" if limit < _MAX_STATES else ""
            raise error_at(batch.name, batch.lines[batch.starts[first]], cause + way_out)
        return hash_attributes(batch, self.templates.attributes)

    def decoder(self) -> Greedy | Beam | GraphSearch:
        """A decoder for one thread."""
        settings = self.settings
        labeller = Labeller(self._scorer("labels"), self.labels.masks())
        if settings.family == "graph":
            return self._graph_search(labeller)
        shared = self._scorer("actions"), labeller, settings.decoder == "swap", settings.multi_root
        return Beam(*shared, settings.beam) if settings.beam > 1 else Greedy(*shared)

    def pruner(self) -> Pruner:
        arcs = PartScorer(self._scorer("pruning"), PartKind(), self.templates.attributes)
        return Pruner(arcs, self.settings.candidates, self.settings.least_ratio)

    def _graph_search(self, labeller: Labeller) -> GraphSearch:
        settings, attributes = self.settings, self.templates.attributes
        groups: tuple[list[PartScorer], ...] = [], [], []
        for kind in by_kind(self.templates.main):
            group = 0 if kind.is_first_order else 1 if kind == PartKind(siblings=1) else 2
            groups[group].append(PartScorer(self._scorer(kind.name), kind, attributes))
        loss = {"crf": "global"}.get(settings.learner, "hinge")
        shape = settings.decoder == "eisner", settings.multi_root
        return GraphSearch(self.pruner(), Parts(*groups), labeller, *shape, loss, settings.margin)

    def _scorer(self, task: str) -> Scorer:
        program, settings = self.tasks[task].program, self.settings
        margin = settings.margin * (len(program.templates) if settings.learner == "perceptron" else 1)
        return Scorer(program, self.guides[task], margin, settings.learner == "crf")


def check_templates(settings: Settings, templates: TemplateSet) -> None:
    if templates.family != settings.family:
        usable = " or ".join([name for name, family in DECODERS.items() if family == templates.family][:2])
        raise FastparseError(
            f"{settings.templates}: the decoder {settings.decoder} cannot use "
            f"'{template_text(templates.main[-1])}' or the other {templates.family} templates here; "
            f"choose other --templates, or --decoder {usable}"
        )
    higher = [template for template in templates.main if not part_kind(template).is_first_order]
    if higher and settings.learner == "crf":
        raise FastparseError(
            f"{settings.templates}: {settings.learner} sums over single arcs, so it cannot use "
            f"'{template_text(higher[0])}'; remove the templates with g, sib or sib2, or use --learner hinge"
        )
