"""A dependency model: settings, templates, labels and guides, and the decoder that they make."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.errors import error_at
from fastparse.learners.guide import Guide
from fastparse.learners.labeller import Labeller
from fastparse.learners.scorer import Scorer
from fastparse.pipeline.labels import LabelSet
from fastparse.pipeline.settings import Settings
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.program import Program
from fastparse.templates.template_set import TemplateSet
from fastparse.transition.beam import Beam
from fastparse.transition.greedy import Greedy

_N_ACTIONS = 4
_MAX_STATES = 2_000_000  # words times the beam's width; a search keeps all its states


class Task(NamedTuple):
    """One kind of decision, which has a guide of its own."""

    program: Program
    n_classes: int


@dataclass
class Model:
    settings: Settings
    templates: TemplateSet
    labels: LabelSet
    guides: dict[str, Guide] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # about the training run

    @cached_property
    def tasks(self) -> dict[str, Task]:
        attributes = self.templates.attributes
        return {
            "actions": Task(Program(self.templates.main, attributes), _N_ACTIONS),
            "labels": Task(Program(self.templates.labels, attributes), len(self.labels.names)),
        }

    def encode(self, batch: Batch) -> NDArray[np.uint32]:
        """The attributes of a batch, which must be in NFC. Refuses a sentence that is too long to decode."""
        limit = _MAX_STATES // self.settings.beam
        lengths = np.diff(batch.starts)
        if lengths.max() > limit:
            longest = lengths.argmax()
            cause = (
                f"a sentence of {lengths[longest]} words, and this model takes {limit}; split the sentence"
            )
            raise error_at(batch.name, batch.lines[batch.starts[longest]], cause)
        return hash_attributes(batch, self.templates.attributes)

    def decoder(self) -> Greedy | Beam:
        """A decoder for one thread."""
        settings = self.settings
        scorers = {
            name: Scorer(task.program, self.guides[name], settings.margin * len(task.program.templates))
            for name, task in self.tasks.items()
        }
        labeller = Labeller(scorers["labels"], self.labels.masks())
        shared = scorers["actions"], labeller, settings.decoder == "swap", settings.multi_root
        return Beam(*shared, settings.beam) if settings.beam > 1 else Greedy(*shared)
