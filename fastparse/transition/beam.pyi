from fastparse.learners.labeller import Labeller
from fastparse.learners.scorer import Scorer
from fastparse.templates.words import Words
from fastparse.transition.search import Search

class Beam(Search):
    def __init__(
        self, actions: Scorer, labeller: Labeller, swap: bool, multi_root: bool, width: int
    ) -> None: ...
    def parse(self, words: Words) -> None: ...
    def learn(self, words: Words) -> None: ...
