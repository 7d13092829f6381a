"""An LSTM that generates sentences with their trees. It has no search, and only rescores in a reranker."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.dependency_parser import ParserConfig
from fastparse.components.recurrent import Recurrent
from fastparse.corpus.parses import Parses
from fastparse.errors import FastparseError
from fastparse.graph.parts import MAX_WORDS
from fastparse.settings.config import setting
from fastparse.settings.learners import Neural
from fastparse.settings.options import Options
from fastparse.templates.words import Words
from fastparse.training.loop import Purpose
from fastparse.training.tree_trainer import HeldOutTrees

if TYPE_CHECKING:
    from fastparse.neural.layers import Network

_NO_SEARCH = "a language model has no search of its own; it can rescore in 'fastparse rerank'"


class LanguageModelConfig(ParserConfig):
    learners: ClassVar = {"maxent": Neural}

    decoder: str = setting("swap")
    lstm: str = setting("generative", among=["generative"])

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        if (settings.get("decoder"), settings.get("learner"), settings.get("beam", 1)) != (
            "swap",
            "maxent",
            1,
        ):
            raise FastparseError("a language model takes the decoder swap, the learner maxent and no beam")
        return super().of(settings)


class _HeldOutLikelihood(HeldOutTrees):
    goal = "log probability of a word"

    def scores(self, model: Any) -> dict[str, float]:
        labels = model.labels.indices(*self.treebank.deprels)
        words = Words(self.attributes, self.spans, self.treebank.heads, labels)
        return {self.goal: float(model.score(words).sum() / self.used.sum())}


@dataclass(eq=False, repr=False)
class LanguageModel(Recurrent):
    kind, config_class = "language-model", LanguageModelConfig
    has_search = False
    _held_out_class = _HeldOutLikelihood

    def decoder(self, purpose: Purpose = "parse") -> Any:
        if purpose == "parse":
            raise FastparseError(_NO_SEARCH)
        from fastparse.neural.language_model import Generator

        return Generator(self._guide, self.config.multi_root)

    def score(self, words: Words) -> NDArray[np.float64]:
        return np.asarray(self.decoder("learn").score(words))

    def _requests(self) -> list[str]:
        return ["kbest", "keep_arcs", "confidence"]  # so that each gets the same answer

    def _rank(self, words: Words, parses: Parses, options: Options) -> None:
        raise FastparseError(_NO_SEARCH)

    def _longest(self) -> tuple[int, str]:
        return MAX_WORDS, ""

    def _network_class(self) -> type["Network"]:
        from fastparse.neural import language_model

        return language_model.LanguageModel
