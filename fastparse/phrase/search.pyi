from collections.abc import Sequence

from fastparse.graph.part_scorer import PartScorer
from fastparse.templates.words import Words

MAX_WORDS: int
MAX_KINDS: int

class SpanSearch:
    def __init__(
        self,
        pruner: PartScorer,
        scorers: Sequence[PartScorer],
        n_labels: int,
        top_down: bool,
        loss: str,
        margin: float,
        least: float,
        pruner_weight: float,
    ) -> None: ...
    def parse(self, words: Words) -> None: ...
    def learn(self, words: Words) -> None: ...
