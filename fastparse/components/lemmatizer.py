"""Gives each word its lemma by one edit script, with no memory of lemmas. It can look at other words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastparse.components.component import Annotation, Layer, Workspace
from fastparse.components.editor import Editor, script_labels
from fastparse.components.lemmas import with_lemmas
from fastparse.components.sequence_labeller import SequenceConfig
from fastparse.components.state import State
from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.treebank import Treebank
from fastparse.templates.template_set import TemplateSet
from fastparse.text.dictionary import Dictionary
from fastparse.training.text_examples import Items, lemma_items


@dataclass(eq=False, repr=False)
class Lemmatizer(Editor):
    kind = family = "lemmatizer"
    writes = frozenset([Column.LEMMA])

    has_lemmas: bool  # if the treebank had none, the parser must see none

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.WORDS, *(attribute.column for attribute in self.templates.attributes)])

    @property
    def honours(self) -> frozenset[str]:
        return frozenset(["retag", "lexicon"])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        return with_lemmas(batch, workspace.options, self._lemmas if self.has_lemmas else None)

    def _lemmas(self, batch: Batch) -> tuple[bytes, NDArray[np.int32]]:
        return self.edits.results(batch, self.scripts(batch)), np.arange(batch.n_words, dtype=np.int32)

    def _has_sound_labels(self) -> bool:
        return self._words_made() <= {1}

    @classmethod
    def _items(cls, treebank: Treebank) -> Items:
        return lemma_items(treebank)

    @classmethod
    def _made(
        cls, config: SequenceConfig, templates: TemplateSet, items: Items, dictionary: Dictionary
    ) -> Self:
        labels = script_labels(items, "ways to make a lemma")
        return cls(config, templates, labels, dictionary, has_lemmas=any(items.answers))

    def _values(self) -> dict[str, Any]:
        return super()._values() | {"has_lemmas": self.has_lemmas}

    @classmethod
    def _fields_from(cls, state: State) -> dict[str, Any]:
        return super()._fields_from(state) | {"has_lemmas": state.value("has_lemmas", bool)}
