"""What is particular to training on phrase-structure trees."""

import dataclasses
import logging
import os
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.brackets import Matches
from fastparse.corpus.brackets import Tree
from fastparse.errors import FastparseError
from fastparse.phrase.forest import as_phrases, chain_labels
from fastparse.phrase.pcfg import PCFG
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.settings import Settings
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.training.examples import MAX_LABELS
from fastparse.training.trainer import Gold, Trainer

log = logging.getLogger(__name__)


@dataclasses.dataclass
class _HeldOutPhrases:
    trees: list[Tree]
    goal: str = "F1"

    def scores(self, model: PhraseModel) -> dict[str, float]:
        scores = Matches.of(self.trees, model.parse(self.trees)).scores()
        return {name: scores[name] for name in ("Precision", "Recall", "F1")}


class PhraseTrainer(Trainer[PhraseModel]):
    def __init__(
        self,
        settings: Settings,
        templates: TemplateSet,
        trees: list[Tree],
        dev: list[Tree] | None = None,
        start: PhraseModel | None = None,
    ) -> None:
        labels = chain_labels(trees, start.labels if start else ())
        if not 0 < len(labels) <= MAX_LABELS:
            raise FastparseError(
                f"{trees[0].file}: {len(labels)} kinds of phrase, and training takes 1 to {MAX_LABELS}"
            )
        tags = sorted({tag for tree in trees for tag in tree.tags} | {*(start.tags if start else ())})
        settings = dataclasses.replace(settings, templates=os.path.basename(settings.templates))
        model = PhraseModel(
            settings, templates, labels, tags, Counter(t.top for t in trees).most_common(1)[0][0]
        )
        words, self._phrases = model.encode(trees), as_phrases(trees, labels)
        if dev:
            model.encode(dev)  # a refusal should not wait for an epoch
        gold = Gold(np.asarray(words.attributes), np.asarray(words.spans), words.heads, words.labels)
        super().__init__(model, gold, _HeldOutPhrases(dev) if dev else None)
        counts = {
            "sentences": len(trees),
            "words": gold.n_words,
            "phrases": len(self._phrases),
            "labels": len(labels),
        }
        model.facts = {"data": counts}
        log.info("data: %s", ", ".join(f"{count:,} {name}" for name, count in counts.items()))

    def words(self, spans: NDArray[np.int32]) -> Words:
        words = super().words(spans)
        words.phrases = self._phrases
        return words

    def count_rules(self) -> None:
        self.model.guides["grammar"] = PCFG.counted(self.words(self.gold.spans), self.model.labels)
        self.model.facts["dev"] = scores = self.held_out.scores(self.model) if self.held_out else {}
        log.info("rules counted%s", "".join(f", dev {name} {score:.2f}" for name, score in scores.items()))
