"""The textbook table of a derivation: each transition, and the stack, the buffer and the arc after it."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastparse.components.component import Workspace
from fastparse.components.graph_parser import GraphParser
from fastparse.components.pipeline import Pipeline
from fastparse.components.transition_parser import TransitionParser
from fastparse.corpus.batch import UNKNOWN, Batch, Column
from fastparse.corpus.reader import composed, rescanned
from fastparse.drawing.figure import MAX_WORDS
from fastparse.drawing.text import columns, visible
from fastparse.errors import FastparseError
from fastparse.settings.options import Options
from fastparse.templates.words import Words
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
    if not isinstance(model, TransitionParser | GraphParser | None):
        raise FastparseError("a trace follows one dependency model over templates, such as fast or crf")
    if explain and (not model or model.learner.is_neural):
        raise FastparseError("--explain needs a linear model after -m, such as one of the preset fast or crf")
    for count, sentence in numbered(path, number, encoding):
        sentence.refuse_longer(MAX_WORDS, f"a trace takes {MAX_WORDS}")
        if pipeline and model:
            sentence = composed(rescanned(sentence, sentence.conllu()))
            if steps := pipeline.components[:-1]:
                sentence = Pipeline(steps).annotate(sentence, Workspace(Options()))
        if isinstance(model, GraphParser):
            rows = list(_of_graph_parser(sentence, model, explain))
        else:
            rows = list(_of_transition_parser(sentence, model, explain) if model else _of_oracle(sentence))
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


def _of_graph_parser(sentence: Batch, model: GraphParser, explain: bool) -> Iterator[_Row]:
    model.decoder().parse(words := Words(model.encode(sentence), sentence.spans))
    explainer, forms = Explainer(model, sentence, words), ["ROOT", *sentence.column(Column.FORM)]
    listener = model.with_guides(explainer.recorders).decoder("record")
    yield _Row(["", "Arc"], [])
    for word, (head, label) in enumerate(zip(words.heads.tolist(), words.labels.tolist(), strict=True), 1):
        listener.teach_gold_parts(words, word)
        reasons = explainer.arc(model.config.pruner_weight) if explain else []
        yield _Row([str(word), f"{model.labels.names[label]}({forms[head]} → {forms[word]})"], reasons)


def _of_transition_parser(sentence: Batch, model: TransitionParser, explain: bool) -> Iterator[_Row]:
    mended, model = model.trees(sentence), dataclasses.replace(model, rules=None)
    decoder, words = model.decoder(), Words(model.encode(sentence), sentence.spans)
    decoder.parse(words)
    explainer, names = Explainer(model, sentence, words), model.labels.names
    listener = model.with_guides(explainer.recorders).decoder("record")
    labels = [names[label] for label in words.labels]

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
    forms = ["ROOT", *sentence.column(Column.FORM)]
    for word in np.flatnonzero(mended.labels != words.labels).tolist():
        arc = f"{names[mended.labels[word]]}({forms[mended.heads[word]]} → {forms[word + 1]})"
        yield _Row(["", "mended", "", "", arc], [])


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
