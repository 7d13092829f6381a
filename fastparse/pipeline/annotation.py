"""Parsing for annotators: given arcs kept, several trees, and confidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import ANY_WORD, UNKNOWN, Batch
from fastparse.corpus.parses import Parses
from fastparse.corpus.reader import composed
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError
from fastparse.pipeline.lstm_model import NO_SEARCH
from fastparse.pipeline.model import Model
from fastparse.templates.words import Words

MAX_TREES = 256
_MAX_RANKED_WORDS = 300  # a graph decoder searches again for each word of each tree


@dataclass(frozen=True)
class Annotator:
    model: Model
    confidence: bool
    kbest: int | None
    keep_arcs: bool

    def __post_init__(self) -> None:
        if self.model.settings.is_generative:
            raise FastparseError(NO_SEARCH)
        if self.confidence and not self.model.settings.has_probabilities:
            raise FastparseError(
                "this model gives no probabilities of arcs; train one with the preset crf, "
                "or with a graph decoder and the learner maxent"
            )
        if self.keep_arcs and self.model.settings.family != "graph":
            raise FastparseError(
                "only the graph decoders keep given arcs; train a model with the preset "
                "crf, mcdonald2005, mcdonald2006, third-order or pei2015"
            )
        if self.kbest is not None:
            check_kbest(self.kbest)

    def text(self, batch: Batch) -> bytes:
        parses, names = self.parses(batch)
        if self.kbest is None:
            return parses.text(batch, names, 0, self.confidence)
        return parses.ranked_text(batch, names, self.confidence)

    def parses(self, batch: Batch) -> tuple[Parses, list[str]]:
        """The trees, and the names of their labels."""
        model, k, names = self.model, self.kbest or 1, self.model.labels.names
        if k > 1:
            limit = _MAX_RANKED_WORDS if model.settings.family == "graph" else model.longest(k)
            batch.refuse_longer(limit, f"--kbest {k} takes {limit}; split the sentence")
        heads, labels = np.full((2, batch.n_words), UNKNOWN, np.int32)
        if self.keep_arcs:
            heads, labels, names = _given_arcs(Treebank([(batch.name, [batch])]), model)
        words = Words(model.encode(composed(batch)), batch.spans, heads, labels)
        parses = Parses(k, batch.n_words, batch.n_sentences)
        if model.settings.family == "graph":
            model.graph_search().rank(words, parses, model.temperatures if self.confidence else None)
        else:
            model.beam(max(k, model.settings.beam)).rank(words, parses)
        return parses, names


def check_kbest(k: int) -> None:
    if not 1 <= k <= MAX_TREES:
        raise FastparseError(f"kbest must be from 1 to {MAX_TREES}, not {k}")


def _given_arcs(given: Treebank, model: Model) -> tuple[NDArray[np.int32], NDArray[np.int32], list[str]]:
    """A label tells whether its word hangs from the root. One that the model lacks is kept all the same."""
    known, (own_names, own_labels) = model.labels, given.deprels
    names = list(dict.fromkeys(known.names + own_names))
    labels = np.array([*map(names.index, own_names), UNKNOWN], np.int32)[own_labels]
    at_root = np.array([name in known.below_root for name in names] + [False])[labels]
    below_word = np.array([name in known.below_word or name not in known.names for name in names] + [False])
    heads, multi_root = given.heads, model.settings.multi_root
    clash = (at_root & (heads > 0)) | (below_word[labels] & (heads == 0))
    if not multi_root and clash.any():
        cause = (
            f"in this model's trees, the word with HEAD 0 and no other has the label '{known.below_root[0]}'"
        )
        raise given.error(int(clash.argmax()), cause)
    heads[(heads == UNKNOWN) & at_root & ~below_word[labels]] = 0
    not_root = (heads == UNKNOWN) & ~at_root & below_word[labels]
    for start, end in given.spans.tolist():
        if fault := given.fault(start, end, multi_root):
            raise given.error(fault.word, f"no tree holds the given arcs: {fault.cause}")
        if ((heads[start:end] > 0) | not_root[start:end]).all():
            raise given.error(start, "no tree holds the given arcs: their heads and labels leave no root")
    return np.where(not_root, ANY_WORD, heads).astype(np.int32), labels, names
