"""Labels spans with templates, and joins them by CKY or from the top down."""

from dataclasses import dataclass
from typing import Any, ClassVar

from fastparse.components.phrase_parser import PhraseParser
from fastparse.errors import FastparseError
from fastparse.graph.part_scorer import PartScorer
from fastparse.learners.guide import Guide
from fastparse.phrase.search import MAX_KINDS, SpanSearch
from fastparse.settings.config import setting
from fastparse.settings.learners import MLP, LearnedConfig, Learner, Linear
from fastparse.templates.atoms import Template
from fastparse.templates.part_kinds import PartKind, by_kind
from fastparse.templates.program import Program
from fastparse.templates.template_set import TemplateSet
from fastparse.training.loop import Purpose, Task, Trainer

_PRUNER = Linear(name="maxent", rate=0.1, table_bits=21)


class SpanConfig(LearnedConfig):
    learners: ClassVar = {"perceptron": Linear, "hinge": Linear, "crf": Linear, "maxent": Linear, "mlp": MLP}

    decoder: str = setting("cky", among=("cky", "top-down"))
    least_ratio: float = setting(0.002, between=(1e-300, 1))
    pruner_weight: float = setting(0.0, between=(0, 10))
    span_loss: str | None = setting("hinge", among=("hinge", "local", "global"))

    def __post_init__(self) -> None:
        super().__post_init__()
        self._use_only_if(self.learner.is_neural, "span_loss")  # any other learner is its own loss

    @property
    def loss(self) -> str:
        return self.span_loss if self.learner.is_neural and self.span_loss else super().loss


@dataclass(eq=False, repr=False)
class SpanParser(PhraseParser):
    kind, family, config_class = "span-parser", "phrase", SpanConfig

    config: SpanConfig

    def decoder(self, purpose: Purpose = "parse") -> SpanSearch:
        return self._search([self._part_scorer(task, kind) for task, (kind, _) in self._kinds.items()])

    def pruner(self) -> SpanSearch:
        return self._search([])

    def learn(self, trainer: Trainer[Any], old: dict[str, Guide]) -> None:
        trainer.train_pruner(self._linear_guide(trainer, "pruning", old), self.pruner)
        super().learn(trainer, old)

    def learner_for(self, task: str) -> Learner:
        return _PRUNER if task == "pruning" else self.learner

    @classmethod
    def check_templates(cls, config: SpanConfig, templates: TemplateSet) -> None:
        super().check_templates(config, templates)
        if len(by_kind(templates.main, config.learner.is_neural)) > MAX_KINDS:
            raise FastparseError(f"{templates.name}: at most {MAX_KINDS - 1} different segments are taken")

    @property
    def _kinds(self) -> dict[str, tuple[PartKind, list[Template]]]:
        kinds = by_kind(self.templates.main, self.learner.is_neural)
        return {kind.name if kind.segment else "spans": (kind, own) for kind, own in kinds.items()}

    def _tasks(self) -> dict[str, Task]:
        attributes = self.templates.attributes
        tasks = {"pruning": Task(Program(self.templates.pruning, attributes), 1)}
        for task, (_, templates) in self._kinds.items():
            tasks[task] = Task(Program(templates, attributes, self.learner.is_neural), len(self.labels))
        return tasks

    def _part_scorer(self, task: str, kind: PartKind) -> PartScorer:
        return PartScorer(self._scorer(task), kind, self.tasks[task].program)

    def _search(self, scorers: list[PartScorer]) -> SpanSearch:
        config, pruner = self.config, self._part_scorer("pruning", PartKind())
        top_down, margin = config.decoder == "top-down", config.margin or 0
        pruning = config.least_ratio, config.pruner_weight
        return SpanSearch(pruner, scorers, len(self.labels), top_down, config.loss, margin, *pruning)
