"""A parser is a decoder, a template file and a learner. A preset names one, with its hyperparameters."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastparse.errors import FastparseError, suggestion

DECODERS = {"arc-standard": "transition", "swap": "transition"}  # each with its family
LEARNERS = ("perceptron",)
MAX_BEAM = 256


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
    margin: float = 0  # by how much the right answer must win, as a share of the number of templates
    dropout: float = 0  # the share of templates that each training example hides
    table_bits: int = 21  # a table holds at most 2 ** table_bits weights
    label_table_bits: int = 19

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, int | float if field.type is float else type(field.default)):
                raise FastparseError(f"{field.name} cannot be {value!r}")
        for name, known in (("decoder", DECODERS), ("learner", LEARNERS)):
            if (value := getattr(self, name)) not in known:
                raise FastparseError(f"unknown {name} '{value}'; {suggestion(value, known)}")
        for name, low, high in (("beam", 1, MAX_BEAM), ("epochs", 1, 10_000), ("seed", 0, 2**63 - 1)):
            if not low <= (value := getattr(self, name)) <= high:
                raise FastparseError(f"{name} must be from {low} to {high}, not {value}")

    @property
    def family(self) -> str:
        return DECODERS[self.decoder]


class Preset(NamedTuple):
    summary: str
    settings: Settings


PRESETS = {
    "fast": Preset("greedy transitions with SWAP, averaged perceptron", Settings(margin=1, dropout=0.15)),
    "beam": Preset(
        "the same with a beam of 8: slower and more accurate",
        Settings(beam=8, epochs=15, margin=1, dropout=0.15, table_bits=22, label_table_bits=20),
    ),
}


def choose_settings(preset: str | None, **flags: Any) -> Settings:
    """The preset's settings, overridden by every flag that is not None."""
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: given[name].strip().lower() for name in ("decoder", "learner") if name in given}
    name = "fast" if preset is None else preset.strip().lower()
    if name not in PRESETS:
        raise FastparseError(f"unknown preset '{preset}'; {suggestion(name, PRESETS)}")
    return dataclasses.replace(PRESETS[name].settings, **given)
