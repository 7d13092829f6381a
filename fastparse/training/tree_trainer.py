"""What is particular to training on dependency trees: the checks, the pruner and the dev scores."""

import dataclasses
import logging
import os
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Comparison, compare
from fastparse.corpus.batch import UNKNOWN
from fastparse.corpus.mirror import Mirror
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.pipeline.compatibility import check_templates
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.lstm_model import model_class
from fastparse.pipeline.model import Model
from fastparse.pipeline.settings import Settings
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.training.examples import Examples, make_examples, usable_spans, word_mask
from fastparse.training.trainer import Gold, Trainer

_MOST_CROSSING = 0.02  # the share of non-projective arcs up to which Eisner parses better

log = logging.getLogger(__name__)


class HeldOutTrees:
    goal = "LAS"

    def __init__(self, model: Model, treebank: Treebank, spans: NDArray[np.int32]) -> None:
        self.treebank, self.spans, self.attributes = treebank, spans, model.encode_all(treebank)
        self.used = word_mask(spans, len(treebank.heads))

    def compare(self, model: Model) -> Comparison:
        return compare(self.treebank, model.parse(self.attributes, self.spans), self.used)

    def scores(self, model: Model) -> dict[str, float]:
        return self.compare(model).scores()


class _HeldOutLikelihood(HeldOutTrees):
    goal = "log probability of a word"

    def scores(self, model: Model) -> dict[str, float]:
        words = Words(
            self.attributes, self.spans, self.treebank.heads, model.labels.indices(*self.treebank.deprels)
        )
        return {self.goal: float(model.score(words).sum() / self.used.sum())}


class TreeTrainer(Trainer[Model]):
    held_out: HeldOutTrees | None

    def __init__(
        self, model: Model, examples: Examples, held_out: HeldOutTrees | None, quiet: bool = False
    ) -> None:
        gold = Gold(model.encode_all(examples.treebank), examples.spans, examples.heads, examples.labels)
        super().__init__(model, gold, held_out, quiet)
        self.examples = examples

    @classmethod
    def of(
        cls,
        settings: Settings,
        templates: TemplateSet,
        treebank: Treebank,
        dev: Treebank | None = None,
        skip_invalid: bool = False,
        known_labels: LabelSet | None = None,
    ) -> Self:
        """Check the data, and make a model without guides."""
        refuse_phrases(settings)
        check_templates(settings, templates)
        partial = settings.family == "graph"
        examples = make_examples(treebank, settings.multi_root, skip_invalid, partial, known_labels)
        if not partial and (treebank.heads == UNKNOWN).any():
            log.info("the graph decoders, as in --preset crf, also learn from partly annotated sentences")
        # The model holds the templates themselves, so it need not say where they lay.
        settings = dataclasses.replace(settings, templates=os.path.basename(settings.templates))
        model = model_class(settings)(settings, templates, examples.label_set)
        judge = _HeldOutLikelihood if settings.is_generative else HeldOutTrees
        held_out = judge(model, dev, usable_spans(dev, settings.multi_root, skip_invalid)) if dev else None
        trainer = cls(model, examples, held_out)
        model.facts = {"data": examples.counts, "columns": _used_columns(model, treebank)}
        log.info("data: %s", ", ".join(f"{count:,} {name}" for name, count in examples.counts.items()))
        if settings.decoder == "graph":
            model.settings = dataclasses.replace(settings, decoder=_graph_decoder(examples))
        if model.settings.decoder in ("arc-standard", "eisner"):
            examples.lift(model.settings.decoder)
        return trainer

    def twin(self, spans: NDArray[np.int32], **changes: object) -> Self:
        """A quiet trainer of a new model, on some of the sentences. `changes` replace the model's fields."""
        model = dataclasses.replace(self.model, guides={}, facts={}, **changes)  # type: ignore[arg-type]
        twin = type(self)(model, dataclasses.replace(self.examples, spans=spans), None, quiet=True)
        twin.device = self.device
        return twin

    def turn_backwards(self) -> None:
        attributes, spans, heads, labels, _ = self.gold
        mirror, self.model.backwards = Mirror(spans, len(heads)), True
        self.gold = Gold(attributes[mirror.order], spans, mirror.heads(heads), labels[mirror.order])

    def survey_pruning(self) -> None:
        if self.level == logging.INFO:
            self._survey("training", Words(*self.gold[:2], self.examples.treebank.heads))
        if dev := self.held_out:
            self._survey("dev", Words(dev.attributes, dev.spans, dev.treebank.heads))

    def _survey(self, name: str, words: Words) -> None:
        survival, heads = self.model.pruner().survey(words)
        percent = 100 * survival
        log.info(
            "pruning keeps %.2f%% of the gold arcs in %s, and %.1f heads for a word", percent, name, heads
        )
        self.model.facts[f"pruning in {name}"] = {"gold arcs kept, %": percent, "heads for a word": heads}


def refuse_phrases(settings: Settings) -> None:
    if settings.is_phrasal:
        raise FastparseError(
            f"this takes a dependency parser, and the decoder {settings.decoder} is for phrases"
        )


def _used_columns(model: Model, treebank: Treebank) -> dict[str, bool]:
    """For each column that the templates read: does the training data fill it?"""
    columns = sorted({attribute.column for attribute in model.templates.attributes})
    return {column.name: any(batch.has(column) for batch in treebank.batches) for column in columns}


def _graph_decoder(examples: Examples) -> str:
    share = examples.crossing.sum() / examples.counts["words"]
    decoder = "mst" if share > _MOST_CROSSING else "eisner"
    log.info("decoder: %s, as %.1f%% of the training arcs are non-projective", decoder, 100 * share)
    return decoder
