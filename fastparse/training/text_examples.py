"""What the tokenizer, the splitter, the tagger and the lemmatizer learn from a treebank."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import UNKNOWN, Batch, Column
from fastparse.corpus.scanner import Scanner
from fastparse.corpus.tokens import Token, Tokens, read_tokens
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.text.boundaries import BOUNDARIES, tokenizer_input
from fastparse.text.edits import LONGEST_FORM
from fastparse.text.pieces import Gap, Pieces
from fastparse.text.scripts import Script, script_between
from fastparse.text.sentences import JOIN, JOIN_OVER_SPACE
from fastparse.training.tree_examples import MAX_LABELS

_LONGEST_PARAGRAPH = 8  # sentences; training needs many sequences to move in step
_CLOSING, _OPENING = (*".,;:!?)]", "..."), ("(", "[")

log = logging.getLogger(__name__)


class Items(NamedTuple):
    """Sequences to label. An answer of None is unknown."""

    batches: list[Batch]
    answers: list[str | None]
    masks: NDArray[np.int32] | None = None

    @property
    def spans(self) -> NDArray[np.int32]:
        firsts = np.cumsum([0, *(batch.n_words for batch in self.batches[:-1])], dtype=np.int32)
        return np.concatenate(
            [batch.spans + first for batch, first in zip(self.batches, firsts, strict=True)]
        )

    def commonest(self, what: str) -> list[str]:
        """The answers that become labels."""
        counts = Counter(answer for answer in self.answers if answer is not None)
        if len(counts) >= MAX_LABELS:
            log.warning(
                "%s: %s different %s, of which only the %s commonest are learned; are the columns in order?",
                *(self.batches[0].name, f"{len(counts):,}", what, f"{MAX_LABELS - 1:,}"),
            )
        return [answer for answer, _ in counts.most_common(MAX_LABELS - 1)]

    def indices(self, labels: list[str]) -> NDArray[np.int32]:
        index: dict[str | None, int] = {name: i for i, name in enumerate(labels)}
        return np.array([index.get(answer, UNKNOWN) for answer in self.answers], np.int32)


def tag_items(treebank: Treebank) -> Items:
    tags = zip(*map(treebank.column, (Column.UPOS, Column.XPOS, Column.FEATS)), strict=True)
    return Items(treebank.batches, [None if fields[0] == "_" else "\t".join(fields) for fields in tags])


def lemma_items(treebank: Treebank) -> Items:
    script, pairs = cache(_script), zip(*map(treebank.column, (Column.FORM, Column.LEMMA)), strict=True)
    return Items(treebank.batches, [None if lemma == "_" else script(form, lemma) for form, lemma in pairs])


def _script(form: str, target: str) -> str | None:
    if form == target:
        return Script().name
    return script_between(form, target).name if len((form + target).encode()) <= 2 * LONGEST_FORM else None


def token_items(treebank: Treebank) -> Items:
    lines, answers = [], []
    for tokens, _ in read_tokens(treebank):
        lines += [f"{i}\t{token.form}" + "\t_" * 8 for i, token in enumerate(tokens, 1)] + [""]
        answers += [_script(t.form, "\t".join(t.words) if t.words[1:] else t.form) for t in tokens]
    return Items([Scanner(treebank.batches[0].name).scan("\n".join([*lines, ""]).encode())[0]], answers)


def piece_items(treebank: Treebank) -> Items:
    sentences, name = read_tokens(treebank), treebank.batches[0].name
    if all(token.space_after for tokens, _ in sentences for token in tokens):
        sentences[::2] = [Tokens(list(_typeset(tokens)), new) for tokens, new in sentences[::2]]
    text, ends, in_paragraph = bytearray(), {}, 0
    for tokens, starts_paragraph in sentences:
        if starts_paragraph or in_paragraph == _LONGEST_PARAGRAPH:
            text += b"\n\n"
            in_paragraph = 0
        in_paragraph += 1
        for token in tokens:
            text += token.form.encode()
            ends[last := len(text)] = "token"
            text += b" " * token.space_after
        ends[last] = "sentence"
    pieces = Pieces(bytes(text + b"\n\n"))
    if not pieces.n:
        raise FastparseError(f"{name}: every FORM is blank, so no tokenizer can be trained")
    answers: list[str | None] = []
    for end, gap in zip(pieces.ends.tolist(), pieces.gaps.tolist(), strict=True):
        answers.append(ends.get(end, BOUNDARIES[JOIN if gap == Gap.NOTHING else JOIN_OVER_SPACE]))
    batch, masks = tokenizer_input(pieces, lines=False)
    return Items([batch], answers, masks)


def _typeset(tokens: list[Token]) -> Iterator[Token]:
    """A treebank without SpaceAfter would never show the tokenizer a comma that touches its word."""
    for token, following in itertools.pairwise(tokens):
        yield token._replace(space_after=token.form not in _OPENING and following.form not in _CLOSING)
    yield tokens[-1]
