"""The error report: where a parser goes wrong, with examples."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.bootstrap import interval
from fastparse.analysis.scores import Comparison, universal
from fastparse.corpus.batch import Column
from fastparse.corpus.treebank import Treebank
from fastparse.corpus.trees import nonprojective
from fastparse.drawing.figure import MAX_WORDS, Figure
from fastparse.drawing.page import LEGEND, Markup, captioned, element, page, table
from fastparse.drawing.svg import picture

_ARC_LENGTHS = [1, 2, 3, 4, 6, 8, 11, 21]
_SENTENCE_LENGTHS = [1, 6, 11, 21, 31, 41, 61]
_CONFUSIONS, _EXAMPLES = 8, 2


def report(gold: Treebank, systems: Sequence[tuple[Treebank, Comparison]], verdicts: Sequence[str]) -> str:
    names = [Path(system.batches[0].name).name for system, _ in systems]
    rows: list[list[str | float]] = []
    for name, (_, comparison) in zip(names, systems, strict=True):
        scores, (low, high) = comparison.scores(), interval([comparison.tallies()["LAS"]])
        rows.append([name, scores["UAS"], scores["CLAS"], f"{low:.1f} to {high:.1f}", scores["LAS"]])
    content = [
        element(
            "p",
            f"{len(gold.spans):,} sentences, and {len(systems[0][1].words):,} words that count. ",
            "Scores are in percent, and labels are cut at the first colon.",
        ),
        table(["System", "UAS", "CLAS", "95% interval of LAS", "LAS"], rows),
        *(element("p", verdict) for verdict in verdicts),
    ]
    for name, (system, comparison) in zip(names, systems, strict=True):
        content += _Analysis(gold, system, comparison, f" in {name}" if systems[1:] else "").sections()
    return page(f"Parsing errors against {Path(gold.batches[0].name).name}", content)


class _Analysis:
    def __init__(self, gold: Treebank, system: Treebank, comparison: Comparison, suffix: str) -> None:
        self._gold, self._system, self._comparison, self._suffix = gold, system, comparison, suffix
        words, spans = comparison.words, gold.spans[comparison.sentence]
        self._first, self._lengths = spans[:, 0], np.diff(spans).ravel()
        self._expected, self._found = (
            np.array([*map(universal, t.column(Column.DEPREL))])[words] for t in (gold, system)
        )

    def sections(self) -> Iterator[Markup]:
        words, heads = self._comparison.words, self._gold.heads
        yield self._title("By label")
        yield table(["Label", "Gold", "System", "Precision", "Recall", "F1"], self._by_label())
        yield self._title("By length of the gold arc")
        lengths = np.where(heads[words] > 0, abs(words - self._first + 1 - heads[words]), 0)
        yield self._by_group("Length", ["root", *_ranges(_ARC_LENGTHS)], np.digitize(lengths, _ARC_LENGTHS))
        yield self._title("By length of the sentence")
        yield self._by_group(
            "Length", _ranges(_SENTENCE_LENGTHS), np.digitize(self._lengths, _SENTENCE_LENGTHS) - 1
        )
        yield self._title("By non-projectivity")
        crossing = np.concatenate(
            [nonprojective(heads[start:end]) for start, end in self._gold.spans.tolist()]
        )
        yield self._by_group("Gold arc", ["projective", "non-projective"], crossing[words].astype(np.intp))
        yield from self._confusions()

    def _title(self, title: str) -> Markup:
        return element("h2", title + self._suffix)

    def _by_label(self) -> Iterator[list[str | int | float]]:
        expected, found = Counter(self._expected.tolist()), Counter(self._found.tolist())
        right = Counter(self._expected[self._comparison.labelled].tolist())
        for label in sorted(expected | found, key=lambda label: (-expected[label], label)):
            shares = [100 * right[label] / n if n else "" for n in (found[label], expected[label])]
            yield [
                label,
                expected[label],
                found[label],
                *shares,
                200 * right[label] / (expected[label] + found[label]),
            ]

    def _by_group(self, title: str, names: list[str], groups: NDArray[np.intp]) -> Markup:
        rows: list[list[str | int | float]] = []
        for group, name in enumerate(names):
            if (members := groups == group).any():
                scores = (
                    100 * float(right[members].mean())
                    for right in (self._comparison.attached, self._comparison.labelled)
                )
                rows.append([name, int(members.sum()), *scores])
        return table([title, "Words", "UAS", "LAS"], rows)

    def _confusions(self) -> Iterator[Markup]:
        comparison, tags = self._comparison, self._gold.column(Column.UPOS)
        of_labels: dict[str, list[int]] = {}
        of_heads: dict[str, list[int]] = {}
        for at in np.flatnonzero(~comparison.labelled).tolist():
            if comparison.attached[at]:
                of_labels.setdefault(f"{self._expected[at]} taken for {self._found[at]}", []).append(at)
            else:
                heads = (tree.heads[comparison.words[at]] for tree in (self._gold, self._system))
                right, wrong = (tags[self._first[at] + head - 1] if head else "ROOT" for head in heads)
                other = "another " * (right == wrong)
                of_heads.setdefault(
                    f"{self._expected[at]} of {right}, attached to {other}{wrong}", []
                ).append(at)
        for title, kinds in (("Right head, wrong label", of_labels), ("Wrong head", of_heads)):
            yield self._title(title)
            yield element("p", f"The commonest confusions. {LEGEND}" if kinds else "None.")
            for rank, (name, places) in enumerate(
                sorted(kinds.items(), key=lambda kind: -len(kind[1]))[:_CONFUSIONS]
            ):
                summary = element("summary", f"{name}: {len(places):,}")
                yield element("details", summary, *self._examples(places), attributes="" if rank else "open")

    def _examples(self, places: list[int]) -> Iterator[Markup]:
        """Short sentences show a mistake best, but the very shortest lack its context."""
        by_sentence = {
            int(self._comparison.sentence[at]): at for at in places if self._lengths[at] <= MAX_WORDS
        }
        for sentence, at in sorted(by_sentence.items(), key=lambda each: abs(self._lengths[each[1]] - 7))[
            :_EXAMPLES
        ]:
            figure = Figure.of(self._system.sentence(sentence), self._gold.sentence(sentence))
            word = int(self._comparison.words[at] - self._first[at])
            yield captioned(
                picture(figure), f"Sentence {sentence + 1}, word {word + 1}: {figure.forms[word]}"
            )


def _ranges(starts: list[int]) -> list[str]:
    closed = [
        f"{low} to {high - 1}" if high > low + 1 else str(low) for low, high in itertools.pairwise(starts)
    ]
    return [*closed, f"{starts[-1]} or more"]
