"""Turns a treebank into training examples: checks every tree, and reports what is left out or changed."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastparse.data.batch import UNKNOWN, Column
from fastparse.decoders.transition.oracle import check_swaps
from fastparse.errors import FastparseError, TangledTreeError
from fastparse.trees.algorithms import lifted, nonprojective
from fastparse.trees.labels import LabelSet
from fastparse.trees.treebank import Fault, Treebank

MAX_LABELS = 4096
_MAX_LEFT_OUT = 0.1  # of the sentences
_MIN_LABELLED = 0.1  # a tag's share of labelled words, as a part of the whole treebank's share
_UNSPECIFIED = "dep"

log = logging.getLogger(__name__)


@dataclass
class Examples:
    """Holds the trees that a parser learns from.

    `spans` (n_usable, 2) picks the usable sentences. `heads` and `labels` (n_words,) cover all the treebank's
    words.
    """

    treebank: Treebank
    spans: NDArray[np.int32]
    heads: NDArray[np.int32]
    labels: NDArray[np.int32]
    label_set: LabelSet
    crossing: NDArray[np.int32]  # the non-projective arcs of each usable sentence

    @property
    def counts(self) -> dict[str, int]:
        """Return the sizes of the training data, by their names for a user."""
        return {
            "sentences": len(self.spans),
            "words": int(np.diff(self.spans).sum()),
            "labels": len(self.label_set.names),
            "non-projective sentences": int(np.count_nonzero(self.crossing)),
            "non-projective arcs": int(self.crossing.sum()),
            "sentences left out": len(self.treebank.spans) - len(self.spans),
        }

    @property
    def lacks_heads(self) -> bool:
        return bool((self.heads[word_mask(self.spans, len(self.heads))] == UNKNOWN).any())

    def complete(self, heads: NDArray[np.int32]) -> None:
        """Replace partly known heads by whole trees."""
        self.heads, self.crossing = heads, _crossing(heads, self.spans)

    def label_neglected_tags(self, gold: Treebank, multi_root: bool) -> None:
        """Give a neutral label to the words of each tag that the annotators have left without labels.

        Else a model that has seen no label on punctuation would call a comma a subject. `gold` has the same
        sentences with the treebank's own tags.
        """
        used = word_mask(self.spans, len(self.heads))
        is_blank = (gold.deprels[1] == UNKNOWN)[used]
        if not is_blank.any():
            return
        names, tags = np.unique(np.array(gold.column(Column.UPOS), object)[used], return_inverse=True)
        shares = np.bincount(tags, ~is_blank) / np.bincount(tags)
        is_neglected = shares < _MIN_LABELLED * np.mean(~is_blank)
        if is_neglected.any():
            neglected = " ".join(names[is_neglected])
            log.info("hardly any words tagged %s have a label, so they get '%s'", neglected, _UNSPECIFIED)
            roots = self.label_set.below_root
            neutral = LabelSet([_UNSPECIFIED, *roots], [_UNSPECIFIED], roots)
            self.label_set = self.label_set.extended(neutral, multi_root)
            words = np.flatnonzero(used)[is_blank & is_neglected[tags]]
            self.labels[words] = self.label_set.names.index(_UNSPECIFIED)

    def check_swaps(self) -> None:
        """Refuse a tree that would take SWAP a quadratic number of steps."""
        self._for_crossing_trees(check_swaps)

    def _for_crossing_trees(self, act: Callable[[NDArray[np.int32]], object]) -> None:
        """Pass on a view of each non-projective tree's heads. A TangledTreeError gets its file and line."""
        for start, end in self.spans[self.crossing > 0].tolist():
            try:
                act(self.heads[start:end])
            except TangledTreeError as error:
                raise self.treebank.error(start, f"{error}; split it, or take it out") from None

    def lift(self, decoder: str) -> None:
        """Make every tree projective, for a decoder that builds no others."""
        before = self.heads.copy()
        self._for_crossing_trees(lambda heads: np.copyto(heads, lifted(heads)))
        if moved := np.count_nonzero(self.heads != before):
            log.warning(
                "%s builds only projective trees: in %d non-projective trees, "
                "%d arcs were lifted to a higher head",
                *(decoder, np.count_nonzero(self.crossing), moved),
            )


def make_examples(
    treebank: Treebank,
    multi_root: bool,
    skip_invalid: bool,
    partial: bool = False,
    known: LabelSet | None = None,
) -> Examples:
    """Check a treebank's trees, and return the usable ones with their labels numbered.

    With `partial`, trees that lack some heads or labels are kept. `known` is a label set to extend.
    """
    spans = usable_spans(treebank, multi_root, skip_invalid, partial)
    used = word_mask(spans, len(treebank.heads))
    names, labels = treebank.deprels
    if len(names) > MAX_LABELS:
        cause = f"more than {MAX_LABELS} different labels; is DEPREL the eighth field?"
        raise treebank.error(int(np.argmax(labels == MAX_LABELS)), cause)
    heads = treebank.heads.copy()
    label_set = LabelSet.of(names, labels[used], heads[used], multi_root)
    label_set = known.extended(label_set, multi_root) if known else label_set
    annotated = used & (heads != UNKNOWN) & (labels != UNKNOWN)
    labels = label_set.indices(names, labels)

    misplaced = annotated & ((labels == UNKNOWN) | (label_set.masks[(heads == 0).astype(int), labels] != 0))
    if misplaced.any():
        log.warning(
            "%s: '%s' is the label of the root and of no other word; "
            "labels that disagree are not learned (%d)",
            *(treebank.place(int(misplaced.argmax())), label_set.below_root[0], misplaced.sum()),
        )
    return Examples(treebank, spans, heads, labels, label_set, _crossing(heads, spans))


def usable_spans(
    treebank: Treebank, multi_root: bool, skip_invalid: bool, keep_partial: bool = False, quiet: bool = False
) -> NDArray[np.int32]:
    """Return the sentences that are valid trees: whole ones, or also those with at least one known head.

    Without `skip_invalid`, refuse a treebank that has an invalid tree, or of which too much is left out.
    """
    for words in treebank.files:
        if (treebank.heads[words.start : words.stop] == UNKNOWN).all():
            raise treebank.error(words.start, "HEAD is _, and the file has no annotated arc at all")
    unknown = (treebank.heads == UNKNOWN) | (treebank.deprels[1] == UNKNOWN)
    usable, invalid, left_out, kept = [], [], [], []
    for start, end in treebank.spans.tolist():
        if fault := treebank.fault(start, end, multi_root):
            if not skip_invalid:
                raise treebank.error(fault.word, f"{fault.cause}; --skip-invalid leaves such sentences out")
            invalid.append(fault)
        elif unknown[start:end].any():
            word = start + int(unknown[start:end].argmax())
            column = Column.HEAD if treebank.heads[word] == UNKNOWN else Column.DEPREL
            fault = Fault(word, f"{column.name} is _")
            if keep_partial and (treebank.heads[start:end] != UNKNOWN).any():
                usable.append((start, end))
                kept.append(fault)
            else:
                left_out.append(fault)
        else:
            usable.append((start, end))
    lack = "have no head at all" if keep_partial else "are not whole trees"
    if len(left_out) > _MAX_LEFT_OUT * len(treebank.spans) and not skip_invalid:
        word, cause = left_out[0]
        cause += f"; {len(left_out)} of {len(treebank.spans)} sentences {lack}"
        way_out = "annotate them, or fill them in with parse --keep-arcs"
        way_out += "; --skip-invalid leaves them out" if usable else ""
        raise treebank.error(word, f"{cause}; {way_out}")
    if not usable:
        word, cause = min(invalid + left_out)
        raise FastparseError(f"{treebank.place(word)}: {cause}, and no other sentence is a whole, valid tree")
    for level, faults, which in (
        (logging.WARNING, invalid, "invalid sentences left out"),
        (logging.WARNING, left_out, f"sentences left out that {lack}"),
        (logging.INFO, kept, "partly annotated sentences that are used as far as they go"),
    ):
        if faults and not quiet:
            word, cause = faults[0]
            log.log(level, "%s: %s; %s: %d", treebank.place(word), cause, which, len(faults))
    return np.array(usable, np.int32)


def _crossing(heads: NDArray[np.int32], spans: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return each sentence's number of non-projective arcs, or 0 if it lacks a head."""
    trees = (heads[start:end] for start, end in spans.tolist())
    return np.array([nonprojective(tree).sum() if tree.min() >= 0 else 0 for tree in trees], np.int32)


def word_mask(spans: NDArray[np.int32], n_words: int) -> NDArray[np.bool_]:
    """Return a mask of shape (n_words,), which is true for the words of the sentences in `spans`."""
    edges = np.bincount(spans[:, 0], minlength=n_words + 1) - np.bincount(spans[:, 1], minlength=n_words + 1)
    return np.cumsum(edges)[:-1] > 0
