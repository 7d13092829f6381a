"""Labelled brackets, counted as evalb counts them with its usual parameters (Sekine and Collins 1997)."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.bootstrap import Tally
from fastparse.corpus.accents import normalized
from fastparse.corpus.brackets import Bracket, Tree, escaped

_PUNCTUATION = {",", ":", "``", "''", "."}


class Matches(NamedTuple):
    """Counts by sentence."""

    shared: NDArray[np.int64]
    gold: NDArray[np.int64]
    system: NDArray[np.int64]

    @classmethod
    def of(cls, gold: Sequence[Tree], system: Sequence[Tree]) -> Self:
        rows = []
        for right, own in zip(gold, system, strict=False):
            check_same_words(right, own)
            places = list(itertools.accumulate((tag not in _PUNCTUATION for tag in right.tags), initial=0))
            expected, found = _counted(right, places), _counted(own, places)
            rows.append([(expected & found).total(), expected.total(), found.total()])
        for longer, shorter in ((gold, system), (system, gold)):
            if len(longer) > len(shorter):
                raise longer[len(shorter)].error(f"{shorter[0].file} ends before this tree")
        return cls(*np.array(rows).T)

    def tallies(self) -> dict[str, Tally]:
        return {"F1": Tally(2 * self.shared, self.gold + self.system)}

    def scores(self) -> dict[str, float]:
        shared, gold, system = (int(each.sum()) for each in self)
        return {
            "Precision": 100 * shared / max(system, 1),
            "Recall": 100 * shared / max(gold, 1),
            "F1": 200 * shared / max(gold + system, 1),
            "Exact": 100 * float((2 * self.shared == self.gold + self.system).mean()),
        }


def check_same_words(gold: Tree, system: Tree) -> None:
    for pair in (
        itertools.zip_longest(gold.words, system.words, fillvalue="") if gold.words != system.words else ()
    ):
        if len({normalized(escaped(word)) for word in pair}) > 1:
            expected, found = (f"'{word}'" if word else "no more words" for word in pair)
            raise system.error(f"this tree has {found} where {gold.file}:{gold.line} has {expected}")


def _counted(tree: Tree, places: list[int]) -> Counter[Bracket]:
    return Counter(
        Bracket(places[start], places[end], "ADVP" if label == "PRT" else label)
        for start, end, label in tree.brackets
        if places[start] < places[end]
    )
