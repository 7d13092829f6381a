"""Splits a multiword token into its words."""

from dataclasses import dataclass
from typing import Self

from fastparse.components.component import Annotation, Layer, Workspace
from fastparse.components.editor import Editor, script_labels
from fastparse.components.sequence_labeller import SequenceConfig
from fastparse.corpus.batch import Batch
from fastparse.corpus.reader import composed
from fastparse.corpus.treebank import Treebank
from fastparse.templates.template_set import TemplateSet
from fastparse.text.dictionary import Dictionary
from fastparse.training.text_examples import Items, token_items


@dataclass(eq=False, repr=False)
class Splitter(Editor):
    kind = family = "splitter"
    writes = frozenset([Layer.WORDS])

    @property
    def reads(self) -> frozenset[Annotation]:
        return frozenset([Layer.TOKENS])

    def annotate(self, batch: Batch, workspace: Workspace) -> Batch:
        if len(self.labels) == 1 or not (scripts := self.scripts(batch)).any():
            return batch
        words = composed(self.edits.split(batch, scripts))  # a word's new end may compose with its stem
        words.as_read = None
        return words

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
