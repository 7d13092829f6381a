"""Makes the textbook table of a derivation: each transition, with the stack, buffer and arc after it.

If the sentence has a whole tree of its own, a column says where a model departs from that.
"""

import dataclasses
from collections.abc import Iterable, Iterator

import numpy as np

from fastparse.analysis.selection import checked
from fastparse.components.dependencies.graph_parser import GraphParser
from fastparse.components.dependencies.transition_parser import TransitionParser
from fastparse.data.batch import UNKNOWN, Batch, Column
from fastparse.decoders.transition.oracle import ACTION_NAMES, derivation
from fastparse.decoders.transition.state import Configuration
from fastparse.drawing.steps import Row, Step, Wrong
from fastparse.templates.words import Words
from fastparse.tracing import mistakes
from fastparse.tracing.explanation import Explainer
from fastparse.trees.parses import Trees, with_trees
from fastparse.trees.treebank import Treebank

_SHOWN_WORDS = 7  # of the stack, and of the buffer


class Gold:
    """Holds the tree that came with a sentence, and words the remarks on other arcs."""

    def __init__(self, sentence: Batch) -> None:
        self.heads: list[int] = sentence.heads().tolist()
        self.labels, self._forms = sentence.column(Column.DEPREL), ["ROOT", *sentence.column(Column.FORM)]
        fault = Treebank([(sentence.name, [sentence])]).fault(0, sentence.n_words, multi_root=True)
        self.is_whole = UNKNOWN not in self.heads and not fault

    def has_other_head(self, word: int, head: int) -> bool:
        return self.is_whole and self.heads[word - 1] != head

    def other_label(self, word: int, head: int, label: str) -> str | None:
        """Return the gold label, if an arc has the right head and another label."""
        is_other = (
            self.is_whole and self.heads[word - 1] == head and self.labels[word - 1] not in ("_", label)
        )
        return self.labels[word - 1] if is_other else None

    def remark(self, word: int, head: int, label: str) -> str:
        """Return what is wrong with an arc, or nothing."""
        if self.has_other_head(word, head):
            return Wrong(f"✗ should be {self.arc(word)}")
        return Wrong(f"✗ should be {other}") if (other := self.other_label(word, head, label)) else ""

    def arc(self, word: int) -> str:
        return f"{self.labels[word - 1]}({self._forms[self.heads[word - 1]]} → {self._forms[word]})"


def of_model(sentence: Batch, model: TransitionParser | GraphParser, explain: bool) -> tuple[Step, Batch]:
    """Return the table of a model's decisions, and the sentence as it parses it."""
    trees, gold = model.trees(sentence), Gold(sentence)
    if isinstance(model, GraphParser):
        rows = _of_graph_parser(sentence, model, gold, explain)
    else:
        rows = _of_transition_parser(sentence, model, trees, gold, explain)
    return _as_step(list(rows)), with_trees(sentence, trees)


def of_oracle(sentence: Batch) -> Step:
    """Return the table of the transitions that build a sentence's own tree."""
    tree = checked(sentence)
    if (unknown := tree.heads == UNKNOWN).any():
        cause = "HEAD is _, and the oracle needs a whole tree; or name a model"
        raise tree.error(int(unknown.argmax()), cause)
    moves = derivation(tree.heads.tolist(), multi_root=tree.heads.tolist().count(0) > 1)
    rows = _transitions(sentence, sentence.column(Column.DEPREL), (action for action, _, _ in moves))
    return Step([row for row, _ in rows], numbers=[0])


def _as_step(rows: list[Row]) -> Step:
    """Return the table. The last cell of each row but the header is a remark, which is mostly empty."""
    header, *others = rows
    if not any(row.cells[-1] for row in others):
        return Step([header, *(row._replace(cells=row.cells[:-1]) for row in others)], numbers=[0])
    wrong = [row.cells[0] or "last" for row in others if isinstance(row.cells[-1], Wrong)]
    kind = "arcs" if header.cells[1] == "Arc" else "steps"
    note = f"Wrong {kind}, by number: {', '.join(wrong)}." if wrong else ""
    rows = [header._replace(cells=[*header.cells, "Against gold"]), *others]
    # At the far end of a wide table, a remark would be out of sight.
    rows = [row._replace(cells=[*row.cells[:2], row.cells[-1], *row.cells[2:-1]]) for row in rows]
    return Step(rows, note=note, numbers=[0])


def _of_graph_parser(sentence: Batch, model: GraphParser, gold: Gold, explain: bool) -> Iterator[Row]:
    model.decoder().parse(words := Words(model.encode(sentence), sentence.spans))
    forms = ["ROOT", *sentence.column(Column.FORM)]

    def reasons_for(word: int, tree: Words, title: str) -> list[str]:
        explainer = Explainer(model, sentence, tree)
        model.with_guides(explainer.recorders).decoder("record").teach_gold_parts(tree, word)
        return explainer.arc(model.config.pruner_weight, title)

    yield Row(["", "Arc"])
    for word, (head, label) in enumerate(zip(words.heads.tolist(), words.labels.tolist(), strict=True), 1):
        name, reasons = model.labels.names[label], reasons_for(word, words, "score") if explain else []
        if explain and gold.has_other_head(word, head):
            right = Words(model.encode(sentence), sentence.spans, sentence.heads(), np.array(words.labels))
            reasons += reasons_for(word, right, "score of the right arc")
        yield Row(
            [str(word), f"{name}({forms[head]} → {forms[word]})", gold.remark(word, head, name)], reasons
        )


def _of_transition_parser(
    sentence: Batch, model: TransitionParser, mended: Trees, gold: Gold, explain: bool
) -> Iterator[Row]:
    model = dataclasses.replace(model, rules=None)
    decoder, words = model.decoder(), Words(model.encode(sentence), sentence.spans)
    decoder.parse(words)
    explainer, names = Explainer(model, sentence, words), model.labels.names
    listener = model.with_guides(explainer.recorders).decoder("record")
    steps = [(action, legal) for action, legal, _ in decoder.replay(listener)]
    explainer.forget()
    actions = right_actions = [action for action, _ in steps]
    is_judged = sentence.n_words <= mistakes.MAX_WORDS
    if is_judged and gold.is_whole and gold.heads != words.heads.tolist():
        right_actions = list(mistakes.right_actions(gold.heads, steps, model.config.multi_root))

    (header, _), (start, _), *rows = _transitions(sentence, [names[label] for label in words.labels], actions)
    yield from (header, Row([*start.cells, ""]))
    for (row, arc), right, (action, legal, label) in zip(
        rows, right_actions, decoder.replay(listener), strict=True
    ):
        remark, right_label = "", arc and gold.other_label(arc[1], arc[0], names[label])
        if right != action:
            remark = Wrong(f"✗ should be {ACTION_NAMES[right]}")
        elif right_label:
            remark = Wrong(f"✗ should be {right_label}")
        elif arc and gold.has_other_head(arc[1], arc[0]):
            remark = "lost earlier" if is_judged else gold.remark(arc[1], arc[0], "")
        reasons = []
        if explain:
            below_root = bool(arc and arc[0] == 0)
            allowed = np.flatnonzero(model.labels.masks[int(below_root)] == 0).tolist()
            reasons = explainer.choice("actions", ACTION_NAMES, action, legal, ACTION_NAMES[right])
            reasons += explainer.choice("labels", names, label, allowed, right_label)
        yield Row([*row.cells, remark], reasons)

    forms = ["ROOT", *sentence.column(Column.FORM)]
    for word in (np.flatnonzero(mended.labels != words.labels) + 1).tolist():
        head, name = mended.heads[word - 1], names[mended.labels[word - 1]]
        remark = gold.remark(word, head, name) if gold.other_label(word, head, name) else ""
        yield Row(["", "mended", "", "", f"{name}({forms[head]} → {forms[word]})", remark])


def _transitions(
    sentence: Batch, labels: list[str], actions: Iterable[int]
) -> Iterator[tuple[Row, tuple[int, int] | None]]:
    """Yield the header, the first state and each step, with the head and the dependent of any new arc."""
    forms, configuration = ["ROOT", *sentence.column(Column.FORM)], Configuration(sentence.n_words)

    def shown(words: list[int]) -> list[str]:
        first = [forms[word] for word in words[:_SHOWN_WORDS]]
        return [*first, "…"] if len(words) > _SHOWN_WORDS else first

    def state() -> list[str]:
        stack = reversed(shown(configuration.stack(_SHOWN_WORDS + 1)))
        buffer = shown(configuration.buffer(_SHOWN_WORDS + 1))
        return [f"[{' '.join(stack)}]", f"[{' '.join(buffer)}]"]

    yield Row(["", "Transition", "Stack", "Buffer", "New arc"]), None
    yield Row(["0", "", *state(), ""]), None
    for number, action in enumerate(actions, 1):
        new_arc = ""
        if arc := configuration.apply(action):
            head, dependent = arc
            new_arc = f"{labels[dependent - 1]}({forms[head]} → {forms[dependent]})"
        yield Row([str(number), ACTION_NAMES[action], *state(), new_arc]), arc
