"""A BiLSTM scores all arcs, and the graph decoders search among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from fastparse.components.arc_parser import ArcConfig, ArcParser
from fastparse.components.recurrent import Recurrent
from fastparse.errors import FastparseError
from fastparse.graph.part_scorer import PartScorer
from fastparse.graph.parts import Parts
from fastparse.graph.pruner import Pruner
from fastparse.graph.search import GraphSearch
from fastparse.learners.guide import Guide
from fastparse.learners.scorer import Scorer
from fastparse.settings.config import setting
from fastparse.settings.learners import Neural
from fastparse.templates.part_kinds import PartKind
from fastparse.templates.program import Program
from fastparse.training.loop import Purpose

if TYPE_CHECKING:
    from fastparse.neural.layers import Network

_NO_FEATURES = Program([()], [])


class BiLSTMConfig(ArcConfig):
    learners: ClassVar = {"hinge": Neural, "maxent": Neural, "crf": Neural}

    lstm: str = setting("biaffine", among=("pair-mlp", "biaffine"))

    def __post_init__(self) -> None:
        if self.decoder not in ("eisner", "mst", "graph"):
            raise FastparseError("a BiLSTM scores arcs, so it takes the decoder eisner, mst or graph")
        super().__post_init__()

    @classmethod
    def _trained(cls, settings: Mapping[str, Any]) -> str:
        return "a BiLSTM"


@dataclass(eq=False, repr=False)
class BiLSTMParser(Recurrent, ArcParser):
    kind, config_class = "bilstm-parser", BiLSTMConfig

    config: BiLSTMConfig

    def decoder(self, purpose: Purpose = "parse") -> Any:
        from fastparse.neural.search import BiLSTMSearch

        return BiLSTMSearch(self._guide, self._search_over, self.labels.masks, self.mender)

    def _search_over(self, for_pruning: Guide, for_arcs: Guide) -> GraphSearch:
        pruner = Pruner(_arc_scorer(for_pruning), self.config.candidates, self.config.least_ratio, 0)
        return GraphSearch(pruner, Parts([_arc_scorer(for_arcs)], [], []), None, *self._search_settings())

    def _network_class(self) -> type["Network"]:
        from fastparse.neural.arcs import Biaffine, PairMLP

        return Biaffine if self.config.lstm == "biaffine" else PairMLP


def _arc_scorer(table: Guide) -> PartScorer:
    return PartScorer(Scorer(_NO_FEATURES, table, 0, False), PartKind(), _NO_FEATURES)
