"""The base of the splitter and the lemmatizer, which choose an edit script for each form."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastparse.components.sequence_labeller import SequenceLabeller
from fastparse.corpus.batch import Batch
from fastparse.templates.words import Words
from fastparse.text.edits import Edits
from fastparse.text.repeats import originals
from fastparse.text.scripts import Script
from fastparse.training.text_examples import Items

UNCHANGED = Script().name


@dataclass(eq=False, repr=False)
class Editor(SequenceLabeller):
    """A label is the name of a script. The first changes nothing."""

    @cached_property
    def edits(self) -> Edits:
        return Edits([Script.named(name) for name in self.labels])

    def scripts(self, batch: Batch) -> NDArray[np.int32]:
        attributes = self.encode(batch)
        if self.tasks["labels"].program.walks.size:  # the templates look at other words
            self.decoder().edit(words := Words(attributes, batch.spans), self.edits, batch)
            return words.labels
        alike = originals(batch, attributes)
        own = np.flatnonzero(alike == np.arange(batch.n_words))
        self.decoder().edit(words := Words(attributes, np.stack([own, own + 1], axis=1)), self.edits, batch)
        return words.labels[alike]

    def _words_made(self) -> set[int]:
        """How many words each script but the first makes of a form. It also checks them all."""
        if self.labels[0] != UNCHANGED or self.edits is None:
            raise ValueError(f"not the scripts of a {self.kind}")
        scripts = map(Script.named, self.labels[1:])
        return {1 + (script.new_start + script.new_end).count("\t") for script in scripts}


def script_labels(items: Items, what: str) -> list[str]:
    return list(dict.fromkeys([UNCHANGED, *items.commonest(what)]))
