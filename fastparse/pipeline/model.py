"""A dependency model: settings, templates, labels and guides, and the decoder that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.corpus.mirror import Mirror
from fastparse.corpus.parses import Trees
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.trees import lifted
from fastparse.graph.part_scorer import PartScorer
from fastparse.graph.parts import MAX_WORDS, Parts
from fastparse.graph.pruner import Pruner
from fastparse.graph.search import GraphSearch
from fastparse.learners.labeller import Labeller
from fastparse.learners.scorer import Scorer
from fastparse.pipeline.compatibility import check_templates
from fastparse.pipeline.component import Component, Purpose, Task
from fastparse.pipeline.labels import LabelSet
from fastparse.templates.atoms import Template
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.part_kinds import PartKind, by_kind
from fastparse.templates.program import Program
from fastparse.templates.words import Words
from fastparse.transition.beam import Beam
from fastparse.transition.greedy import Greedy
from fastparse.transition.oracle import ACTION_NAMES

_MAX_STATES = 2_000_000  # words times the beam's width; a search keeps all its states


@dataclass
class Model(Component):
    labels: LabelSet
    temperatures: tuple[float, float] = (1.0, 1.0)  # divide the scores of heads and labels, for confidence
    backwards: bool = False  # only a member of a vote reads from right to left

    def __post_init__(self) -> None:
        if len(self.temperatures) != 2 or not all(0.01 < each < 100 for each in self.temperatures):
            raise ValueError("not two temperatures")
        check_templates(self.settings, self.templates)

    def _tasks(self) -> dict[str, Task]:
        templates, neural = self.templates, self.settings.learner == "mlp"

        def task(templates: Sequence[Template], n_classes: int, neural: bool) -> Task:
            return Task(Program(templates, self.templates.attributes, neural), n_classes)

        n_labels = len(self.labels.names)
        if self.settings.family == "transition":
            return {
                "actions": task(templates.main, len(ACTION_NAMES), neural),
                "labels": task(templates.labels, n_labels, neural),
            }
        parts = {kind.name: task(each, 1, neural) for kind, each in by_kind(templates.main, neural).items()}
        return {
            "pruning": task(templates.pruning, 1, False),
            **parts,
            "labels": task(templates.labels, n_labels, False),
        }

    def longest(self, beam: int) -> int:
        """The most words in a sentence."""
        return MAX_WORDS if self.settings.family == "graph" else _MAX_STATES // beam

    def encode(self, batch: Batch) -> NDArray[np.uint32]:
        """The attributes of a batch, which must be in NFC. Refuses a sentence that is too long to decode."""
        limit = self.longest(self.settings.beam)
        way_out = ", or use a model of the preset fast" if limit < _MAX_STATES else ""
        batch.refuse_longer(limit, f"this model takes {limit}; split the sentence{way_out}")
        return hash_attributes(batch, self.templates.attributes)

    def encode_all(self, treebank: Treebank) -> NDArray[np.uint32]:
        return np.concatenate([self.encode(batch) for batch in treebank.batches])

    def trees(self, batch: Batch) -> Trees:
        return self.parse(self.encode(batch), batch.spans)

    def parse(self, attributes: NDArray[np.uint32], spans: NDArray[np.int32]) -> Trees:
        if not self.backwards:
            self.decoder().parse(words := Words(attributes, spans))
            return Trees(words.heads, self.labels.names, words.labels)
        mirror = Mirror(spans, len(attributes))
        self.decoder().parse(words := Words(attributes[mirror.order], spans))
        return Trees(mirror.heads(words.heads), self.labels.names, words.labels[mirror.order])

    def score(self, words: Words) -> NDArray[np.float64]:
        """Of each sentence's given tree. Arc-standard first lifts the arcs that it could not build."""
        if self.settings.family == "graph":
            return np.array(self.graph_search().score(words))
        if self.settings.decoder == "arc-standard":
            for start, end in np.asarray(words.spans).tolist():
                words.heads[start:end] = lifted(words.heads[start:end])
        return self.beam(1).score(words)

    def decoder(self, purpose: Purpose = "parse") -> Greedy | Beam | GraphSearch:
        settings = self.settings
        if settings.family == "graph":
            return self.graph_search(purpose)
        if settings.beam > 1 and (purpose == "parse" or (purpose == "learn" and settings.loss != "local")):
            return self.beam(settings.beam)
        return Greedy(*self._transitions(purpose))

    def beam(self, width: int) -> Beam:
        return Beam(*self._transitions("parse"), width, self.settings.beam == 1)

    def _transitions(self, purpose: Purpose) -> tuple[Scorer, Labeller, bool, bool]:
        settings = self.settings
        return (
            self._scorer("actions"),
            self._labeller(purpose),
            settings.decoder == "swap",
            settings.multi_root,
        )

    def _labeller(self, purpose: Purpose) -> Labeller:
        return Labeller(self._scorer("labels"), self.labels.masks, purpose == "record")

    def pruner(self) -> Pruner:
        arcs = PartScorer(self._scorer("pruning"), PartKind(), self.tasks["pruning"].program)
        return Pruner(arcs, self.settings.candidates, self.settings.least_ratio, self.settings.trust)

    def graph_search(self, purpose: Purpose = "parse") -> GraphSearch:
        settings, labeller = self.settings, self._labeller(purpose)
        groups: tuple[list[PartScorer], ...] = [], [], []
        for kind in by_kind(self.templates.main, settings.learner == "mlp"):
            group = 0 if kind.is_first_order else 1 if kind == PartKind(siblings=1) else 2
            groups[group].append(PartScorer(self._scorer(kind.name), kind, self.tasks[kind.name].program))
        shape = settings.decoder == "eisner", settings.multi_root
        return GraphSearch(self.pruner(), Parts(*groups), labeller, *shape, settings.loss, settings.margin)
