"""Attachment scores as the official UD scorer defines them."""

import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import UNKNOWN, Column
from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError

# CLAS counts only these relations.
_CONTENT = (
    "nsubj obj iobj csubj ccomp xcomp obl vocative expl dislocated advcl advmod discourse nmod appos nummod "
    "acl amod conj fixed flat compound list parataxis orphan goeswith reparandum root dep"
)
_WORD_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ SYM VERB X"


class Trees(NamedTuple):
    heads: NDArray[np.int32]
    names: list[str]
    labels: NDArray[np.int32]  # indices into `names`, or UNKNOWN


def evaluate(gold: FilePath, system: FilePath, *, punct: bool = True, encoding: str = "utf-8") -> dict[str, float]:
    """UAS, LAS and CLAS, in percent, of a parsed file against a gold file with the same words."""
    gold_bank, system_bank = Treebank([gold], encoding), Treebank([system], encoding)
    _check_same_words(gold_bank, system_bank)
    for treebank in (gold_bank, system_bank):
        _check_trees(treebank)
    counted = np.ones(len(gold_bank.heads), bool) if punct else ~_punctuation(gold_bank)
    trees = (Trees(treebank.heads, *treebank.deprels) for treebank in (gold_bank, system_bank))
    return attachment_scores(next(trees), next(trees), counted)


def attachment_scores(gold: Trees, system: Trees, counted: NDArray[np.bool_]) -> dict[str, float]:
    numbers = {name: i for i, name in enumerate(_CONTENT.split())}
    n_content = len(numbers)

    def relations(trees: Trees) -> NDArray[np.int64]:
        universal = (name.partition(":")[0].lower() for name in [*trees.names, "_"])
        return np.array([numbers.setdefault(name, len(numbers)) for name in universal])[trees.labels[counted]]

    gold_labels, system_labels = relations(gold), relations(system)
    attached = (gold.heads == system.heads)[counted]
    labelled = attached & (gold_labels == system_labels)
    content = (gold_labels < n_content).sum() + (system_labels < n_content).sum()
    return {
        "UAS": _percent(attached.sum(), len(attached)),
        "LAS": _percent(labelled.sum(), len(labelled)),
        "CLAS": _percent(2 * (labelled & (gold_labels < n_content)).sum(), content),
    }


def _percent(part: int, whole: int) -> float:
    return 100 * float(part / whole) if whole else 0.0


def _check_same_words(gold: Treebank, system: Treebank) -> None:
    gold_forms, system_forms = gold.column(Column.FORM), system.column(Column.FORM)
    for word, (expected, found) in enumerate(zip(gold_forms, system_forms, strict=False)):
        if expected != found:
            raise system.error(word, f"the word is '{found}', but {gold.place(word)} has '{expected}'")
    shared = min(len(gold_forms), len(system_forms))
    for longer, shorter in ((gold, system), (system, gold)):
        if len(longer.heads) > shared:
            raise longer.error(shared, f"the other file ends before this word, at {shorter.place(shared - 1)}")
    if (split := np.setxor1d(gold.spans[:, 0], system.spans[:, 0])).size:
        word = int(split[0])
        raise system.error(word, f"a sentence starts here or at {gold.place(word)}, but not in both files")


def _check_trees(treebank: Treebank) -> None:
    if (unknown := treebank.heads == UNKNOWN).any():
        raise treebank.error(int(unknown.argmax()), "HEAD is _, and scoring needs every word's head")
    for start, end in treebank.spans.tolist():
        if fault := treebank.fault(start, end, multi_root=True):
            raise FastparseError(f"{treebank.place(fault.word)}: {fault.cause}")


def _punctuation(treebank: Treebank) -> NDArray[np.bool_]:
    """By UPOS; under another tag set, by the CoNLL-X rule that every character is punctuation."""
    word_tags = set(_WORD_TAGS.split())
    words = zip(treebank.column(Column.FORM), map(str.upper, treebank.column(Column.UPOS)), strict=True)
    return np.array(
        [
            tag == "PUNCT" or (tag not in word_tags and all(unicodedata.category(c)[0] == "P" for c in form))
            for form, tag in words
        ]
    )
