"""A phrase-structure model: span labelling, or a treebank grammar."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from fastparse.corpus.brackets import Tree
from fastparse.errors import FastparseError
from fastparse.graph.part_scorer import PartScorer
from fastparse.learners.guide import Guide
from fastparse.phrase.forest import as_batch, with_phrases
from fastparse.phrase.pcfg import PCFG
from fastparse.phrase.search import MAX_KINDS, MAX_WORDS, SpanSearch
from fastparse.pipeline.compatibility import check_templates
from fastparse.pipeline.component import Component, Purpose, Task
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.part_kinds import PartKind, by_kind
from fastparse.templates.program import Program
from fastparse.templates.words import Words


@dataclass
class PhraseModel(Component):
    """A label is a unary chain, with spaces between its parts. `top` labels the outermost bracket."""

    labels: list[str]
    tags: list[str]  # of the training data
    top: str

    def __post_init__(self) -> None:
        check_templates(self.settings, self.templates)
        if len(self._kinds) > MAX_KINDS:
            raise FastparseError(
                f"{self.settings.templates}: at most {MAX_KINDS - 1} different segments are taken"
            )
        sound = all(re.fullmatch(r"[^ \t\n()]+( [^ \t\n()]+)*", name) for name in self.labels + self.tags)
        if not (sound and self.labels and self.top in ("", "ROOT", "TOP")):
            raise ValueError("not the labels of phrases")

    @property
    def _kinds(self) -> dict[str, tuple[PartKind, list[Any]]]:
        kinds = by_kind(self.templates.main, self.settings.is_neural)
        return {kind.name if kind.segment else "spans": (kind, own) for kind, own in kinds.items()}

    def _tasks(self) -> dict[str, Task]:
        attributes, neural = self.templates.attributes, self.settings.is_neural
        if self.settings.family == "pcfg":
            return {"grammar": Task(Program(self.templates.main, attributes), len(self.labels))}
        return {"pruning": Task(Program(self.templates.pruning, attributes), 1)} | {
            name: Task(Program(own, attributes, neural), len(self.labels))
            for name, (_, own) in self._kinds.items()
        }

    def stored_guide(self, task: str, arrays: dict[str, Any]) -> Guide:
        return PCFG(len(self.labels), **arrays) if task == "grammar" else super().stored_guide(task, arrays)

    def encode(self, trees: Sequence[Tree]) -> Words:
        grammar = self.guides.get("grammar")
        limit = min(MAX_WORDS, grammar.longest) if isinstance(grammar, PCFG) else MAX_WORDS
        for tree in trees:
            if len(tree.words) > limit:
                raise tree.error(
                    f"a sentence of {len(tree.words)} words, and this model takes {limit}; split it"
                )
        batch = as_batch(trees)
        return Words(hash_attributes(batch, self.templates.attributes), batch.spans)

    def parse(self, trees: Sequence[Tree]) -> list[Tree]:
        self.decoder().parse(words := self.encode(trees))
        return with_phrases(trees, words.phrases, self.labels, self.top)

    def decoder(self, purpose: Purpose = "parse") -> SpanSearch:
        if self.settings.family == "pcfg":
            return cast(SpanSearch, self.guides["grammar"])  # it only parses
        return self._search([self._part_scorer(name, kind) for name, (kind, _) in self._kinds.items()])

    def pruner(self) -> SpanSearch:
        return self._search([])

    def _part_scorer(self, task: str, kind: PartKind) -> PartScorer:
        return PartScorer(self._scorer(task), kind, self.tasks[task].program)

    def _search(self, scorers: list[PartScorer]) -> SpanSearch:
        s, pruner = self.settings, self._part_scorer("pruning", PartKind())
        top_down = s.decoder == "top-down"
        return SpanSearch(
            pruner, scorers, len(self.labels), top_down, s.loss, s.margin, s.least_ratio, s.trust
        )
