"""What the tokenizer, the splitter, the tagger and the lemmatizer learn from a treebank."""

import logging
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import UNKNOWN, Batch, Column
from fastparse.corpus.scanner import Scanner
from fastparse.corpus.tokens import read_tokens
from fastparse.corpus.treebank import Treebank
from fastparse.text.edits import LONGEST_FORM
from fastparse.text.scripts import Script, script_between
from fastparse.text.spelling import plain
from fastparse.training.tree_examples import MAX_LABELS

# A common host with many endings may look like a clitic, so the first word is the host if in doubt.
_CLEAR_LEAD = 3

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
    joined = cache("\t".join)
    return Items(treebank.batches, [None if fields[0] == "_" else joined(fields) for fields in tags])


def lemma_items(treebank: Treebank) -> Items:
    script, pairs = cache(_script), zip(*map(treebank.column, (Column.FORM, Column.LEMMA)), strict=True)
    return Items(treebank.batches, [None if lemma == "_" else script(form, lemma) for form, lemma in pairs])


def _script(form: str, target: str, host: int = 0) -> str | None:
    if form == target:
        return Script().name
    is_short = len((form + target).encode()) <= 2 * LONGEST_FORM
    return script_between(form, target, host).name if is_short else None


def token_items(treebank: Treebank) -> Items:
    lines, splits = [], []
    for tokens, _ in read_tokens(treebank):
        for number, token in enumerate(tokens, 1):
            form, *words = (plain(each).strip() or each for each in (token.form, *token.words))
            lines.append(f"{number}\t{form}" + "\t_" * 8)
            splits.append((form, "\t".join(words) if words[1:] else form))
        lines.append("")
    scripts = _most_general_scripts(set(splits))
    batch = Scanner(treebank.batches[0].name).scan("\n".join([*lines, ""]).encode())[0]
    return Items([batch], [scripts[split] for split in splits])


def _most_general_scripts(splits: set[tuple[str, str]]) -> dict[tuple[str, str], str | None]:
    """Clitics may stand on either side of their host. Take the script that serves the most tokens."""
    candidates = {
        (form, words): [_script(form, words, host) for host in range(1 + words.count("\t"))]
        for form, words in splits
    }
    served = Counter(script for scripts in candidates.values() for script in set(scripts))
    chosen = {}
    for split, scripts in candidates.items():
        best = max(scripts, key=served.__getitem__)
        chosen[split] = best if served[best] >= _CLEAR_LEAD * served[scripts[0]] + _CLEAR_LEAD else scripts[0]
    return chosen
