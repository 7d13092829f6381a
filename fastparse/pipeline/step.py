"""A step before the parser: the tokenizer, the splitter of multiword tokens, the tagger or the lemmatizer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.learners.factored import Factored, Factors
from fastparse.pipeline.component import Component, Purpose, Task
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.program import Program
from fastparse.templates.words import Words
from fastparse.text.dictionary import Dictionary
from fastparse.text.edits import Edits
from fastparse.text.pieces import Gap, Pieces
from fastparse.text.repeats import originals
from fastparse.text.scripts import Script
from fastparse.text.sentences import JOIN, JOIN_OVER_SPACE, SENTENCE, TOKEN
from fastparse.text.sequence import LeftToRight

BOUNDARIES = ["join", "token", "sentence", "join over a space"]  # the last only if words hold spaces
# What may follow a piece: before no blank, before a blank, at a break; and the first two within a line.
_ALLOWED = [
    (JOIN, TOKEN, SENTENCE),
    (JOIN_OVER_SPACE, TOKEN, SENTENCE),
    (SENTENCE,),
    (JOIN, TOKEN),
    (JOIN_OVER_SPACE, TOKEN),
]


@dataclass
class Step(Component):
    """A label is one of BOUNDARIES, a script's name, or UPOS, XPOS and FEATS with tabs between."""

    labels: list[str]
    dictionary: Dictionary

    def __post_init__(self) -> None:
        if self.templates.family != self.name or not self._has_sound_labels():
            raise ValueError(f"not the templates and labels of a {self.name}")

    @property
    def name(self) -> str:
        return self.settings.decoder

    def encode(self, batch: Batch) -> NDArray[np.uint32]:
        values = hash_attributes(batch, self.templates.attributes)
        for column, attribute in enumerate(self.templates.attributes):
            if attribute.transform == "tags":
                values[:, column] = self.dictionary.look_up(values[:, column])
        return values

    def decoder(self, purpose: Purpose = "parse") -> LeftToRight:
        guide = self.guides["labels"]
        if self.name == "tagger":
            guide = Factored(guide, self._factors, purpose == "parse")
        restart = SENTENCE if self.name == "tokenizer" else -1
        return LeftToRight(self._scorer("labels", guide), self._masks, self._shown, restart)

    def label(self, batch: Batch, kinds: NDArray[np.int32] | None = None) -> NDArray[np.int32]:
        attributes = self.encode(batch)
        if self.name in ("tokenizer", "tagger"):
            self.decoder().parse(words := Words(attributes, batch.spans, masks=kinds))
            return words.labels
        if self.tasks["labels"].program.walks.size:  # the templates look at other words
            self.decoder().edit(words := Words(attributes, batch.spans), self.edits, batch)
            return words.labels
        alike = originals(batch, attributes)
        own = np.flatnonzero(alike == np.arange(batch.n_words))
        self.decoder().edit(words := Words(attributes, np.stack([own, own + 1], axis=1)), self.edits, batch)
        return words.labels[alike]

    @cached_property
    def edits(self) -> Edits:
        return Edits([Script.named(name) for name in self.labels])

    @cached_property
    def tags(self) -> tuple[bytes, NDArray[np.int32]]:
        """The three fields of each label, as the writer takes them."""
        fields = [field.encode() for label in self.labels for field in label.split("\t")]
        return b"".join(fields), np.cumsum([0, *map(len, fields)], dtype=np.int32)

    def _tasks(self) -> dict[str, Task]:
        program = Program(self.templates.main, self.templates.attributes, self.settings.learner == "mlp")
        return {"labels": Task(program, self._factors.n_parts if self.name == "tagger" else len(self.labels))}

    def _has_sound_labels(self) -> bool:
        if self.name == "tokenizer":
            return self.labels in (BOUNDARIES, BOUNDARIES[:-1])
        if self.name == "tagger":
            fields = [label.split("\t") for label in self.labels]
            return (
                {*map(len, fields)} == {3}
                and all(map(all, fields))
                and not {*"\r\n"} & {*"".join(self.labels)}
            )
        tabs = ["\t" in script.new_start + script.new_end for script in map(Script.named, self.labels[1:])]
        sound = all(tabs) if self.name == "splitter" else not any(tabs)
        return sound and self.labels[0] == Script().name and self.edits is not None

    @cached_property
    def _factors(self) -> Factors:
        fields = (label.split("\t") for label in self.labels)
        return Factors([[f"UPOS {upos}", f"XPOS {xpos}", *feats.split("|")] for upos, xpos, feats in fields])

    @cached_property
    def _masks(self) -> NDArray[np.float32]:
        classes = np.arange(len(self.labels))
        allowed = (
            [np.isin(classes, some) for some in _ALLOWED] if self.name == "tokenizer" else [classes >= 0]
        )
        return np.where(allowed, 0, -np.inf).astype(np.float32)

    @cached_property
    def _shown(self) -> NDArray[np.int32]:
        fields = [[*label.split("\t"), ""][:2] for label in self.labels]
        return np.stack(
            [1 + np.unique(each, return_inverse=True)[1] for each in zip(*fields, strict=True)], 1
        ).astype(np.int32)


def tokenizer_input(pieces: Pieces, lines: bool) -> tuple[Batch, NDArray[np.int32]]:
    """The pieces as words, and for each its row in _ALLOWED."""
    breaks = Gap.LINE_BREAK if lines else Gap.BLANK_LINE
    kinds = np.where(pieces.gaps >= breaks, 2, np.minimum(pieces.gaps, 1) + 3 * lines)
    return pieces.batch(breaks), kinds.astype(np.int32)
