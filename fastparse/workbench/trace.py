"""The textbook table of a derivation: each transition, and the stack, the buffer and the arc after it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastparse.corpus.batch import UNKNOWN, Batch, Column
from fastparse.corpus.reader import composed, rescanned
from fastparse.drawing.figure import MAX_WORDS
from fastparse.drawing.text import columns, visible
from fastparse.errors import FastparseError
from fastparse.graph.search import GraphSearch
from fastparse.pipeline.model import Model
from fastparse.storage.model_file import Pipeline
from fastparse.pipeline.preprocessing import tag
from fastparse.templates.words import Words
from fastparse.transition.greedy import Greedy
from fastparse.transition.oracle import ACTION_NAMES, derivation
from fastparse.transition.state import Action, Configuration
from fastparse.workbench.explanation import Explainer
from fastparse.workbench.selection import checked, numbered

_SHOWN_WORDS = 7  # of the stack, and of the buffer


class _Row(NamedTuple):
    cells: list[str]
    reasons: list[str]


def trace(
    path: str, number: int | None, pipeline: Pipeline | None, explain: bool, encoding: str
) -> Iterator[str]:
    model = pipeline.parser if pipeline else None
    if not isinstance(model, Model | None) or (model and model.settings.has_lstm):
        raise FastparseError("a trace follows one dependency model over templates, such as fast or crf")
    if explain and (not model or model.settings.is_neural):
        raise FastparseError("--explain needs a linear model after -m, such as one of the preset fast or crf")
    for count, sentence in numbered(path, number, encoding):
        sentence.refuse_longer(MAX_WORDS, f"a trace takes {MAX_WORDS}")
        if pipeline and pipeline.steps:
            sentence = tag(pipeline.steps, rescanned(sentence, sentence.conllu()), retag=False)
        rows = list(_of_model(composed(sentence), model, explain) if model else _of_oracle(sentence))
        lines = [f"Sentence {count}"]
        for line, row in zip(columns([row.cells for row in rows], right=[0]), rows, strict=True):
            lines += [line, *(f"        {visible(reason)}" for reason in row.reasons)]
        yield "\n".join(lines) + "\n\n"


def _of_oracle(sentence: Batch) -> Iterator[_Row]:
    tree = checked(sentence)
    if (unknown := tree.heads == UNKNOWN).any():
        raise tree.error(
            int(unknown.argmax()), "HEAD is _, and the oracle needs a whole tree; or name a model with -m"
        )
    moves = derivation(tree.heads.tolist(), multi_root=tree.heads.tolist().count(0) > 1)
    return _transitions(sentence, sentence.column(Column.DEPREL), ((action, []) for action, _, _ in moves))


def _of_model(sentence: Batch, model: Model, explain: bool) -> Iterator[_Row]:
    decoder, words = model.decoder(), Words(model.encode(sentence), sentence.spans)
    decoder.parse(words)
    explainer, names = Explainer(model, sentence, words), model.labels.names
    listener, labels = explainer.listener.decoder("record"), [names[label] for label in words.labels]
    if isinstance(listener, GraphSearch):
        forms = ["ROOT", *sentence.column(Column.FORM)]
        yield _Row(["", "Arc"], [])
        for word, head in enumerate(words.heads.tolist(), 1):
            listener.teach_gold_parts(words, word)
            reasons = explainer.arc() if explain else []
            yield _Row([str(word), f"{labels[word - 1]}({forms[head]} → {forms[word]})"], reasons)
        return
    assert isinstance(listener, Greedy)
    assert not isinstance(decoder, GraphSearch)

    def reasons_for(action: int, legal: list[int], label: int) -> list[str]:
        below_root = names[label] in model.labels.below_root and len(legal) - (Action.SHIFT in legal) == 1
        allowed = np.flatnonzero(model.labels.masks[int(below_root)] == 0).tolist()
        return explainer.choice("actions", ACTION_NAMES, action, legal) + explainer.choice(
            "labels", names, label, allowed
        )

    steps = decoder.replay(listener)
    yield from _transitions(
        sentence, labels, ((step[0], reasons_for(*step) if explain else []) for step in steps)
    )


def _transitions(
    sentence: Batch, labels: list[str], steps: Iterable[tuple[int, list[str]]]
) -> Iterator[_Row]:
    forms, configuration = ["ROOT", *sentence.column(Column.FORM)], Configuration(sentence.n_words)

    def shown(words: list[int]) -> list[str]:
        first = [forms[word] for word in words[:_SHOWN_WORDS]]
        return [*first, "…"] if len(words) > _SHOWN_WORDS else first

    def state() -> list[str]:
        stack = reversed(shown(configuration.stack(_SHOWN_WORDS + 1)))
        buffer = shown(configuration.buffer(_SHOWN_WORDS + 1))
        return [f"[{' '.join(stack)}]", f"[{' '.join(buffer)}]"]

    yield _Row(["", "Transition", "Stack", "Buffer", "New arc"], [])
    yield _Row(["0", "", *state(), ""], [])
    for number, (action, reasons) in enumerate(steps, 1):
        new_arc = ""
        if arc := configuration.apply(action):
            head, dependent = arc
            new_arc = f"{labels[dependent - 1]}({forms[head]} → {forms[dependent]})"
        yield _Row([str(number), ACTION_NAMES[action], *state(), new_arc], reasons)
