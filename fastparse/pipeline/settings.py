"""A parser is a decoder, a template file and a learner. A preset names one, with its hyperparameters."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastparse.errors import FastparseError, suggestion

# Each decoder with its family. "graph" stands for eisner or mst, as the training data suggests.
DECODERS = {"arc-standard": "transition", "swap": "transition", "eisner": "graph", "mst": "graph", "graph": "graph"}
# For each learner, the families that it serves, with the hyperparameters that suit it there.
LEARNERS: dict[str, dict[str, dict[str, Any]]] = {
    "perceptron": {
        "transition": {"margin": 1, "rate": 0, "dropout": 0.15},
        "graph": {"margin": 0, "rate": 0, "dropout": 0.15},
    },
    "hinge": {"graph": {"margin": 1, "rate": 0.02, "dropout": 0.15}},
    "crf": {"graph": {"margin": 0, "rate": 0.1, "dropout": 0.15}},
}
_RANGES = {
    "beam": (1, 256),
    "epochs": (1, 10_000),
    "seed": (0, 2**63 - 1),
    "candidates": (1, 2000),
    "least_ratio": (1e-300, 1),
}


@dataclass(frozen=True)
class Settings:
    decoder: str = "swap"
    learner: str = "perceptron"
    templates: str = "default"
    beam: int = 1
    epochs: int = 12
    seed: int = 1
    multi_root: bool = False
    patience: int = 4  # epochs without a better dev score before training stops
    margin: float = 0  # by how much the right answer must win; for the perceptron, for each template
    rate: float = 0  # the learning rate; the perceptron has none
    dropout: float = 0  # the share of templates that each training example hides
    table_bits: int = 21  # a table holds at most 2 ** table_bits weights
    label_table_bits: int = 19
    candidates: int = 10  # the most heads that pruning leaves to a word
    least_ratio: float = 0.002  # of a candidate head's probability to that of the word's best head

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, int | float if field.type is float else type(field.default)):
                raise FastparseError(f"{field.name} cannot be {value!r}")
        for name, known in (("decoder", DECODERS), ("learner", LEARNERS)):
            if (value := getattr(self, name)) not in known:
                raise FastparseError(f"unknown {name} '{value}'; {suggestion(value, known)}")
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise FastparseError(f"{name} must be from {low} to {high}, not {value}")
        if self.family not in LEARNERS[self.learner]:
            usable = ", ".join(name for name, families in LEARNERS.items() if self.family in families)
            raise FastparseError(f"{self.learner} cannot train the decoder {self.decoder}; choose from {usable}")
        if self.family == "graph" and self.beam > 1:
            raise FastparseError("a beam is for the decoders arc-standard and swap, not for graph decoders")

    @property
    def family(self) -> str:
        return DECODERS[self.decoder]


class Preset(NamedTuple):
    summary: str
    settings: Settings


def _preset(summary: str, decoder: str, learner: str, templates: str, **more: Any) -> Preset:
    tuning = LEARNERS[learner][DECODERS[decoder]]
    return Preset(summary, Settings(decoder, learner, templates, **tuning | more))


_GRAPH = {"epochs": 8, "table_bits": 22, "label_table_bits": 20}
PRESETS = {
    "fast": _preset("greedy transitions with SWAP, averaged perceptron", "swap", "perceptron", "default"),
    "beam": _preset(
        "the same with a beam of 8: slower and more accurate",
        *("swap", "perceptron", "default"),
        **{"beam": 8, "epochs": 15, "table_bits": 22, "label_table_bits": 20},
    ),
    "mcdonald2005": _preset("first-order graph parser, hinge loss", "graph", "hinge", "mcdonald2005", **_GRAPH),
    "mcdonald2006": _preset("second order: the same with siblings", "graph", "hinge", "mcdonald2006", **_GRAPH),
    "third-order": _preset("with grandparents and more siblings", "graph", "hinge", "third-order", **_GRAPH),
    "crf": _preset("first order, non-projective, with probabilities", "mst", "crf", "graph", **_GRAPH),
}
_WITHOUT_A_PRESET = {
    "transition": PRESETS["fast"].settings,
    "graph": _preset("", "graph", "hinge", "graph", **_GRAPH).settings,
}


def choose_settings(preset: str | None, templates_family: str | None = None, **flags: Any) -> Settings:
    """The preset's settings, overridden by every flag that is not None.

    Without a preset, the decoder, the templates or the learner says which family is meant.
    """
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: given[name].strip().lower() for name in ("decoder", "learner") if name in given}
    families = LEARNERS.get(given.get("learner", ""), {})
    if preset is None:
        family = DECODERS.get(given.get("decoder", "")) or templates_family or next(iter(families), "transition")
        base = _WITHOUT_A_PRESET[family]
    elif (name := preset.strip().lower()) in PRESETS:
        base = PRESETS[name].settings
    else:
        raise FastparseError(f"unknown preset '{preset}'; {suggestion(name, PRESETS)}")
    family = DECODERS.get(given.get("decoder", ""), base.family)
    if (learner := given.get("learner", base.learner), family) != (base.learner, base.family):
        given = LEARNERS.get(learner, {}).get(family, {}) | given
    return dataclasses.replace(base, **given)
