"""A treebank grammar, by relative frequency. Binarised, each child depends on its parent and one sibling."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.learners.arrays import checked
from fastparse.learners.guide import Guide
from fastparse.phrase.chart import NOTHING, RULE, Grammar, solve, spans
from fastparse.templates.words import Words

MAX_ITEMS = 1 << 27  # in a chart
_GLUE = -40  # lets the top hold any phrases side by side, so that every sentence has a tree
# The kinds of symbol. A unary rule's child is of an earlier kind than its parent.
_WORD, _CHILDREN, _CHAIN, _PHRASE, _PREFIX, _TOP = range(6)
_Symbol = tuple[Any, ...]


class PCFG(Guide):
    """The first symbols are the `terminals`, from the commonest. An unknown one counts as the first."""

    def __init__(self, n_labels: int, rules: NDArray[Any], terminals: NDArray[np.uint32]) -> None:
        super().__init__(1, n_labels)
        self._rules = checked("rules", rules, RULE, (None,))
        self._terminals = checked("terminals", terminals, np.uint32, (None,))
        n_symbols = int(rules["parent"].max()) + 1
        if not len(terminals) < n_symbols <= len(terminals) + len(rules):  # the others are each a parent
            raise ValueError("the rules do not fit the terminals")
        if rules["label"].max() >= n_labels:
            raise ValueError("a rule names a label that does not exist")
        self._grammar = Grammar(rules, n_symbols)
        self._symbols = {terminal: symbol for symbol, terminal in enumerate(terminals.tolist())}

    @classmethod
    def counted(cls, words: Words, labels: Sequence[str]) -> Self:
        terminals, counts = np.asarray(words.attributes)[:, 0].tolist(), Counter[tuple[_Symbol, ...]]()
        rows = np.split(words.phrases, np.searchsorted(words.phrases[:, 0], np.asarray(words.spans)[1:, 0]))
        for (start, end), own in zip(np.asarray(words.spans).tolist(), rows, strict=True):
            counts.update(_rules(terminals, start, end, own.tolist(), labels))
        totals = Counter[_Symbol]()
        for (parent, *_), count in counts.items():
            totals[parent] += count
        weights = {rule: math.log(count / totals[rule[0]]) for rule, count in counts.items()}
        leaves = [(_WORD, terminal) for terminal, _ in Counter(terminals).most_common()]
        for child in [*leaves, *(symbol for symbol in totals if symbol[0] == _PHRASE)]:
            weights.setdefault(((_TOP,), child), _GLUE)
            weights[(_TOP,), (_TOP,), child] = _GLUE
        symbols = {symbol: i for i, symbol in enumerate([*leaves, *sorted({*totals, (_TOP,)})])}
        rules = sorted(
            (
                symbols[parent],
                symbols[left],
                symbols[right[0]] if right else NOTHING,
                parent[1] if parent[0] == _CHAIN else NOTHING,
                weight,
            )
            for (parent, left, *right), weight in weights.items()
        )
        return cls(len(labels), np.array(rules, RULE), np.array([leaf[1] for leaf in leaves], np.uint32))

    @property
    def longest(self) -> int:
        return math.isqrt(2 * MAX_ITEMS // self._grammar.n_symbols)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"rules": self._rules, "terminals": self._terminals}

    def parse(self, words: Words) -> None:
        terminals, found = np.asarray(words.attributes)[:, 0].tolist(), []
        leaves = np.array([self._symbols.get(terminal, 0) for terminal in terminals], np.int32)
        for first, last in np.asarray(words.spans).tolist():
            used, labels, _ = solve(self._grammar, last - first, False, leaves=leaves[first:last])
            starts, ends = spans(last - first)
            found.append(np.stack([first + starts, first + ends, labels], axis=1)[used > 0])
        words.phrases = np.concatenate(found, dtype=np.int32)


def _rules(
    terminals: list[int], start: int, end: int, phrases: list[list[int]], labels: Sequence[str]
) -> list[tuple[_Symbol, ...]]:
    """Of one tree, each as its parent and its children."""
    rules: list[tuple[_Symbol, ...]] = []
    # For each word, the outermost node so far that starts there, and its end.
    outermost: dict[int, tuple[_Symbol, int]] = {
        at: ((_WORD, terminals[at]), at + 1) for at in range(start, end)
    }
    parent: _Symbol
    for first, last, label in reversed(phrases):
        chain, children, at = labels[label].split(" "), [], first
        while at < last:
            child, at = outermost[at]
            children.append(child)
        phrase, parent = (_PHRASE, chain[0]), (_CHILDREN, chain[-1])
        rules += [(phrase, (_CHAIN, label)), ((_CHAIN, label), parent if children[1:] else children[0])]
        for child in reversed(children[1:]):
            prefix = _PREFIX, chain[-1], str(child)
            rules.append((parent, prefix, child))
            parent = prefix
        rules += [(parent, children[0])] * (len(children) > 1)
        outermost[first] = phrase, last
    return rules + [((_TOP,), outermost[start][0])] * (outermost[start][1] == end)
