from fastparse.graph.parts import Parts
from fastparse.graph.pruner import Pruner
from fastparse.learners.labeller import Labeller
from fastparse.templates.words import Words

class GraphSearch:
    def __init__(
        self,
        pruner: Pruner,
        parts: Parts,
        labeller: Labeller,
        projective: bool,
        multi_root: bool,
        loss: str,
        margin: float,
    ) -> None: ...
    def parse(self, words: Words) -> None: ...
    def learn(self, words: Words) -> None: ...
    def score(self, words: Words) -> list[float]: ...
