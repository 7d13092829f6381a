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


class Comparison(NamedTuple):
    """Gold against system, with an entry for each word that counts."""

    words: NDArray[np.int64]
    sentence: NDArray[np.int64]
    attached: NDArray[np.bool_]
    labelled: NDArray[np.bool_]
    gold_content: NDArray[np.bool_]
    system_content: NDArray[np.bool_]

    @classmethod
    def of(cls, gold: Treebank, system: Treebank, punct: bool = True) -> "Comparison":
        check_same_words(gold, system)
        for treebank in (gold, system):
            _check_trees(treebank)
        counted = np.ones(len(gold.heads), bool) if punct else ~_punctuation(gold)
        return compare(gold, Trees(system.heads, *system.deprels), counted)

    def scores(self) -> dict[str, float]:
        content = self.gold_content.sum() + self.system_content.sum()
        return {
            "UAS": _percent(self.attached.sum(), len(self.attached)),
            "LAS": _percent(self.labelled.sum(), len(self.labelled)),
            "CLAS": _percent(2 * (self.labelled & self.gold_content).sum(), content),
        }


def evaluate(
    gold: FilePath, system: FilePath, *, punct: bool = True, encoding: str = "utf-8"
) -> dict[str, float]:
    """UAS, LAS and CLAS, in percent, of a parsed file against a gold file with the same words."""
    return Comparison.of(Treebank.read([gold], encoding), Treebank.read([system], encoding), punct).scores()


def compare(gold: Treebank, system: Trees, counted: NDArray[np.bool_]) -> Comparison:
    numbers = {name: i for i, name in enumerate(_CONTENT.split())}
    n_content = len(numbers)

    def relations(names: list[str], labels: NDArray[np.int32]) -> NDArray[np.int64]:
        codes = [numbers.setdefault(universal(name), len(numbers)) for name in [*names, "_"]]
        return np.array(codes)[labels[counted]]

    expected, found = relations(*gold.deprels), relations(system.names, system.labels)
    attached = (gold.heads == system.heads)[counted]
    sentence = np.repeat(np.arange(len(gold.spans)), np.diff(gold.spans).ravel())[counted]
    return Comparison(
        np.flatnonzero(counted),
        sentence,
        attached,
        attached & (expected == found),
        expected < n_content,
        found < n_content,
    )


def universal(label: str) -> str:
    return label.partition(":")[0].lower()


def _percent(part: int, whole: int) -> float:
    return 100 * float(part / whole) if whole else 0.0


def check_same_words(gold: Treebank, system: Treebank) -> None:
    gold_forms, system_forms = gold.column(Column.FORM), system.column(Column.FORM)
    for word, (expected, found) in enumerate(zip(gold_forms, system_forms, strict=False)):
        if expected != found:
            raise system.error(word, f"the word is '{found}', but {gold.place(word)} has '{expected}'")
    shared = min(len(gold_forms), len(system_forms))
    for longer, shorter in ((gold, system), (system, gold)):
        if len(longer.heads) > shared:
            raise longer.error(
                shared, f"the other file ends before this word, at {shorter.place(shared - 1)}"
            )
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
