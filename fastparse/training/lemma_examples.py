"""What the lemma ranker learns from a treebank."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.treebank import Treebank
from fastparse.resources.lexicon import Lexicon
from fastparse.text.edits import LONGEST_FORM
from fastparse.text.scripts import Script, script_between
from fastparse.training.hiding import hidden_words
from fastparse.training.loop import Gold
from fastparse.training.tree_examples import MAX_LABELS

Entry = tuple[str, str, str, str]  # form, lemma, UPOS and FEATS
_FOLDS = 10
_LEAST_FORMS, _LEAST_SHARE = 2, 0.005


def lemma_entries(treebank: Treebank) -> list[Entry]:
    """One for each word."""
    forms, lemmas, upos, feats = map(treebank.column, (Column.FORM, Column.LEMMA, Column.UPOS, Column.FEATS))
    return list(zip(forms, lemmas, upos, feats, strict=True))


def common_scripts(entries: list[Entry], versions: Sequence[Treebank]) -> dict[str, list[str]]:
    """The scripts that are worth trying, the commonest first, each with the UPOS to try it for.

    It must serve several forms, as a single one is better remembered. It must also be right for some share
    of the words that have its ending, as each candidate costs time.
    """
    words = {}
    for treebank in versions:
        for (form, lemma, _, _), upos in zip(entries, treebank.column(Column.UPOS), strict=True):
            if lemma != "_" and len((form + lemma).encode()) <= 2 * LONGEST_FORM:
                words[form, lemma, upos] = None
    script_of = {
        pair: script_between(*pair) for pair in {word[:2]: None for word in words} if pair[0] != pair[1]
    }
    n_forms = Counter(script_of.values())
    right = Counter((script_of[form, lemma], upos) for form, lemma, upos in words if form != lemma)
    tried = Counter((form.lower()[at:], upos) for form, _, upos in words for at in range(len(form) + 1))
    tags = defaultdict(list)
    for (script, upos), count in right.items():
        if count >= _LEAST_SHARE * tried[script.old_end, upos]:
            tags[script].append(upos)
    common = [each for each, count in n_forms.most_common(MAX_LABELS - 1) if count >= _LEAST_FORMS]
    return {Script().name: []} | {each.name: tags[each] for each in common if tags[each] and not each.whole}


class LemmaFolds:
    """Each stretch of a treebank meets a memory of the rest, so it has unknown words, as new text does."""

    def __init__(self, entries: list[Entry], earlier: Sequence[Entry]) -> None:
        """`earlier` is what a model that training goes on from remembers."""
        self._entries, self._earlier = entries, earlier
        self._edges = np.linspace(0, len(entries), _FOLDS + 1).astype(int).tolist()
        self._counts = Counter(entries)

    @cached_property
    def whole(self) -> Lexicon:
        return self._memory(self._counts)

    def within(self, first: int, n_words: int) -> Iterator[tuple[Lexicon, NDArray[np.intp]]]:
        """For a batch that starts at this word of the treebank: each memory, with the words that meet it."""
        for fold, memory in enumerate(self._memories):
            start, end = max(self._edges[fold] - first, 0), min(self._edges[fold + 1] - first, n_words)
            if start < end:
                yield memory, np.arange(start, end)

    def examples(self, candidates: Callable[..., Any], versions: Sequence[Treebank]) -> Gold:
        """The distinct words of each stretch whose lemma is among their candidates.

        The versions are the treebank with its own tags and with predicted ones.
        """
        attributes, labels, sizes, met = [], [], [], set[object]()
        for treebank in versions:
            hidden, first = hidden_words(treebank.batches), 0
            for batch in treebank.batches:
                for memory, words in self.within(first, batch.n_words):
                    words = self._not_yet_met(batch, words, first, met)
                    lemmas, own_spans, own = candidates(batch.select(words), memory, hidden[first + words])
                    counts = np.diff(own_spans)[:, 0]
                    right = np.array([self._entries[first + word][1] for word in words.tolist()], object)
                    labels.append(
                        np.array(lemmas.lines().decode().split("\n")[:-1], object) == np.repeat(right, counts)
                    )
                    attributes.append(own)
                    sizes.append(counts)
                first += batch.n_words
        is_right, lengths = np.concatenate(labels), np.concatenate(sizes)
        ends, n_right = np.cumsum(lengths), np.cumsum(np.append(0, is_right))
        spans = np.stack([ends - lengths, ends], axis=1).astype(np.int32)
        teaches = (n_right[ends] > n_right[ends - lengths]) & (lengths > 1)
        return Gold(np.concatenate(attributes), spans[teaches], labels=is_right.astype(np.int32))

    def _not_yet_met(
        self, batch: Batch, words: NDArray[np.intp], first: int, met: set[object]
    ) -> NDArray[np.intp]:
        """Without repeats, so that the rare words, which are like the new ones, weigh most."""
        some, kept = batch.select(words), []
        for word, upos, feats in zip(
            words.tolist(), some.column(Column.UPOS), some.column(Column.FEATS), strict=True
        ):
            key = self._entries[first + word][:2], upos, feats
            if key not in met:
                met.add(key)
                kept.append(word)
        return np.array(kept, np.intp)

    @cached_property
    def _memories(self) -> list[Lexicon]:
        stretches = (
            self._entries[start:end] for start, end in zip(self._edges, self._edges[1:], strict=False)
        )
        return [self._memory(self._counts - Counter(stretch)) for stretch in stretches]

    def _memory(self, counts: Counter[Entry]) -> Lexicon:
        """What is new goes before what an earlier model remembered, so that a correction wins."""
        return Lexicon.of([*(entry for entry, _ in counts.most_common() if entry[1] != "_"), *self._earlier])
