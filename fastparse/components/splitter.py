"""Splits a multiword token into its words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Annotation, Layer, Workspace
from fastparse.components.editor import Editor, script_labels
from fastparse.components.sequence_labeller import SequenceConfig
from fastparse.components.state import State
from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.reader import composed
from fastparse.corpus.treebank import Treebank
from fastparse.templates.attributes import lower_hashes
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import Words
from fastparse.text.dictionary import Dictionary
from fastparse.text.spelling import in_plain_spelling
from fastparse.training.text_examples import Items, token_items


@dataclass(eq=False, repr=False)
class Splitter(Editor):
    kind = family = "splitter"
    writes = frozenset([Layer.WORDS])

    reads_plain: bool = True  # it decides by the plain spelling, which models of format 1 did not

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.TOKENS])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        if len(self.labels) == 1:
            return batch
        shown = in_plain_spelling(batch) if self.reads_plain else batch
        tokens = Words(self.encode(shown), shown.spans, masks=self.edits.hopeless(shown))
        self.decoder().edit(tokens, self.edits, shown)
        scripts = tokens.labels
        if listed := workspace.options.lexicon:
            scripts[listed.by_form.first_rows(lower_hashes(shown, Column.FORM)) >= 0] = 0
        if not scripts.any():
            return batch
        words = composed(self.edits.split(shown, scripts))  # a word's new end may compose with its stem
        words.as_read = None
        return words

    @cached_property
    def _masks(self) -> NDArray[np.float32]:
        """For any token, and for one that no script can split."""
        masks = np.zeros((2, len(self.labels)), np.float32)
        masks[1, 1:] = -np.inf
        return masks

    def mask_rows(self, items: Items) -> NDArray[np.int32]:
        return np.concatenate([self.edits.hopeless(batch) for batch in items.batches])

    def _has_sound_labels(self) -> bool:
        return 1 not in self._words_made()

    @classmethod
    def _items(cls, treebank: Treebank) -> Items:
        return token_items(treebank)

    @classmethod
    def _made(
        cls, config: SequenceConfig, templates: TemplateSet, items: Items, dictionary: Dictionary
    ) -> Self:
        return cls(config, templates, script_labels(items, "ways to split a token"), dictionary)

    def _values(self) -> dict[str, Any]:
        return super()._values() | {"reads_plain": self.reads_plain}

    @classmethod
    def _fields_from(cls, state: State) -> dict[str, Any]:
        return super()._fields_from(state) | {"reads_plain": state.value("reads_plain", bool)}
