"""Dependency models whose guide is a recurrent network. PyTorch is imported only when one is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from fastparse.errors import FastparseError
from fastparse.graph.part_scorer import PartScorer
from fastparse.graph.parts import MAX_WORDS, Parts
from fastparse.graph.pruner import Pruner
from fastparse.graph.search import GraphSearch
from fastparse.learners.guide import Guide
from fastparse.learners.scorer import Scorer
from fastparse.pipeline.component import Purpose, Task
from fastparse.pipeline.model import Model
from fastparse.pipeline.settings import Settings
from fastparse.templates.part_kinds import PartKind
from fastparse.templates.program import Program
from fastparse.templates.words import Words

if TYPE_CHECKING:
    from fastparse.learners.embeddings import EmbeddingTable
    from fastparse.learners.mlp import Design
    from fastparse.neural.guide import LSTMGuide, LSTMLearner
    from fastparse.neural.layers import Network, Sizes

NO_SEARCH = "a language model has no search of its own; it can rescore in 'fastparse rerank'"
_NO_FEATURES = Program([()], [])


@dataclass
class LSTMModel(Model):
    def _tasks(self) -> dict[str, Task]:
        return {"network": Task(Program(self.templates.main, self.templates.attributes, True), 1)}

    def longest(self, beam: int) -> int:
        return MAX_WORDS

    def decoder(self, purpose: Purpose = "parse") -> Any:
        if not self.settings.is_generative:
            return self.graph_search()
        if purpose == "parse":
            raise FastparseError(NO_SEARCH)
        from fastparse.neural.language_model import Generator

        return Generator(self._guide, self.settings.multi_root)

    def graph_search(self, purpose: Purpose = "parse") -> Any:
        from fastparse.neural.search import BiLSTMSearch

        return BiLSTMSearch(self._guide, self._search_over, self.labels.masks)

    def score(self, words: Words) -> NDArray[np.float64]:
        return np.asarray(self.decoder("learn").score(words))

    def move_to(self, device: str) -> None:
        self.check_device(device)
        self._guide.network.to(device)

    @staticmethod
    def check_device(device: str) -> None:
        from fastparse.neural.guide import check_device

        check_device(device)

    def learner(
        self, table: "EmbeddingTable", design: "Design", random: "np.random.Generator", device: str
    ) -> "LSTMLearner":
        from fastparse.neural.guide import LSTMLearner, new_network

        network = new_network(*self._design(table.sizes.tolist()), int(random.integers(1 << 63)))
        return LSTMLearner(self.tasks["network"].program, table, network.to(device), design, random)

    def stored_guide(self, task: str, arrays: dict[str, Any]) -> Guide:
        from fastparse.neural.guide import restored

        return restored(*self._design(arrays["sizes"].tolist()), self.tasks[task].program, arrays)

    @property
    def _guide(self) -> "LSTMGuide":
        return cast("LSTMGuide", self.guides["network"])

    def _design(self, entries: list[int]) -> tuple[type["Network"], "Sizes"]:
        from fastparse.neural import arcs, language_model, layers

        kinds = {
            "pair-mlp": arcs.PairMLP,
            "biaffine": arcs.Biaffine,
            "generative": language_model.LanguageModel,
        }
        s = self.settings
        return kinds[s.lstm], layers.Sizes(entries, s.embedding, s.hidden_sizes, len(self.labels.names))

    def _search_over(self, *guides: Guide) -> GraphSearch:
        s = self.settings
        pruning, arcs = (
            PartScorer(Scorer(_NO_FEATURES, g, 0, False), PartKind(), _NO_FEATURES) for g in guides
        )
        pruner, shape = Pruner(pruning, s.candidates, s.least_ratio, 0), (s.decoder == "eisner", s.multi_root)
        return GraphSearch(pruner, Parts([arcs], [], []), None, *shape, s.loss, s.margin)


def model_class(settings: Settings) -> type[Model]:
    return LSTMModel if settings.has_lstm else Model
