"""Finds the tokens and the sentences of raw text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Annotation, Layer, Workspace
from fastparse.components.sequence_labeller import SequenceConfig, SequenceLabeller
from fastparse.corpus.batch import Batch
from fastparse.corpus.treebank import Treebank
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.text.boundaries import ALLOWED, BOUNDARIES, tokenizer_input
from fastparse.text.dictionary import Dictionary
from fastparse.text.passages import tokenized
from fastparse.text.pieces import Pieces
from fastparse.text.sentences import JOIN_OVER_SPACE, SENTENCE
from fastparse.training.text_examples import Items, piece_items


@dataclass(eq=False, repr=False)
class Tokenizer(SequenceLabeller):
    """An item is a piece of the text, and its label is the boundary after it."""

    kind = family = "tokenizer"
    writes = frozenset([Layer.TOKENS])
    _restart = SENTENCE

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset()

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        return tokenized(batch, lambda pieces: self.boundaries(pieces, workspace.options.lines))

    def boundaries(self, pieces: Pieces, lines: bool) -> NDArray[np.int32]:
        if not pieces.n:
            return np.zeros(0, np.int32)
        batch, masks = tokenizer_input(pieces, lines)
        self.decoder().parse(words := Words(self.encode(batch), batch.spans, masks=masks))
        return words.labels

    def _has_sound_labels(self) -> bool:
        return self.labels in (BOUNDARIES, BOUNDARIES[:JOIN_OVER_SPACE])

    @cached_property
    def _masks(self) -> NDArray[np.float32]:
        allowed = [np.isin(range(len(self.labels)), labels) for labels in ALLOWED.values()]
        return np.where(allowed, 0, -np.inf).astype(np.float32)

    @classmethod
    def _items(cls, treebank: Treebank) -> Items:
        return piece_items(treebank)

    @classmethod
    def _made(
        cls, config: SequenceConfig, templates: TemplateSet, items: Items, dictionary: Dictionary
    ) -> Self:
        has_spaces_in_words = BOUNDARIES[JOIN_OVER_SPACE] in items.answers
        labels = BOUNDARIES if has_spaces_in_words else BOUNDARIES[:JOIN_OVER_SPACE]
        return cls(config, templates, labels, dictionary)
