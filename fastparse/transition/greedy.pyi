from fastparse.templates.words import Words
from fastparse.transition.search import Search

class Greedy(Search):
    explores: bool
    def parse(self, words: Words) -> None: ...
    def learn(self, words: Words) -> None: ...
