"""Everything that training can be told. A model keeps its settings."""

import dataclasses
import numbers
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from fastparse.errors import FastparseError, suggestion

# Each decoder with its family. "graph" stands for eisner or mst, as the training data suggests.
DECODERS = {
    "arc-standard": "transition",
    "swap": "transition",
    "eisner": "graph",
    "mst": "graph",
    "graph": "graph",
    "cky": "phrase",
    "top-down": "phrase",
    "pcfg": "pcfg",
}
STEPS = ("tokenizer", "splitter", "tagger", "lemmatizer")  # come before the parser; each is its own decoder
# For each learner, the families that it serves, with the hyperparameters that suit it there.
LEARNERS: dict[str, dict[str, dict[str, Any]]] = {
    "perceptron": {
        "transition": {"margin": 1, "rate": 0, "dropout": 0.15},
        "graph": {"margin": 0, "rate": 0, "dropout": 0.15},
        "phrase": {"margin": 0, "rate": 0, "dropout": 0.15},
    },
    "hinge": {family: {"margin": 1, "rate": 0.04, "dropout": 0.2} for family in ("graph", "phrase")},
    "crf": {family: {"margin": 0, "rate": 0.2, "dropout": 0.15} for family in ("graph", "phrase")},
    "maxent": {
        "transition": {"margin": 0, "rate": 0.2, "dropout": 0.2, "epochs": 10},
        "graph": {"margin": 0, "rate": 0.2, "dropout": 0.15},
        "phrase": {"margin": 0, "rate": 0.2, "dropout": 0.15},
    },
    "svm": {"transition": {"margin": 1, "rate": 0.03, "table_bits": 23, "label_table_bits": 22}},
    "mlp": {
        "transition": {"margin": 0, "rate": 0.002, "dropout": 0.3},
        "graph": {"margin": 1, "rate": 0.002, "dropout": 0.3},
        "phrase": {"margin": 1, "rate": 0.002, "dropout": 0.2},
    },
    "counts": {"pcfg": {"rate": 0}},
}
_ACCEPTED: dict[type, type] = {int: numbers.Integral, float: numbers.Real}
CHOICES: dict[str, Collection[str]] = {
    "decoder": [*DECODERS, *STEPS],
    "learner": LEARNERS,
    "activation": ("sigmoid", "tanh", "relu", "leaky-relu", "cube", "tanh-cube"),
    "optimizer": ("adam", "adagrad"),
    "span_loss": ("hinge", "local", "global"),
    "lstm": ("none", "pair-mlp", "biaffine", "generative"),
}
_RANGES = {
    "beam": (1, 256),
    "epochs": (1, 10_000),
    "seed": (0, 2**63 - 1),
    "patience": (1, 10_000),
    "explore": (0, 10_000),
    "margin": (0, 1000),
    "rate": (0, 1000),
    "dropout": (0, 0.95),
    "table_bits": (16, 28),
    "label_table_bits": (16, 28),
    "candidates": (1, 2000),
    "least_ratio": (1e-300, 1),
    "trust": (0, 10),
    "least_count": (1, 1000),
    "embedding": (1, 512),
    "word_dropout": (0, 1000),
}


@dataclass(frozen=True)
class Settings:
    """The fields after `multi_root` are the hyperparameters; docs/learners.md says what each does."""

    decoder: str = "swap"
    learner: str = "perceptron"
    templates: str = "default"
    beam: int = 1
    epochs: int = 12
    seed: int = 1
    multi_root: bool = False
    patience: int = 4
    explore: int = 2
    margin: float = 0.0
    rate: float = 0.0
    dropout: float = 0.0
    table_bits: int = 21
    label_table_bits: int = 19
    candidates: int = 10
    least_ratio: float = 0.002
    trust: float = 0.0
    least_count: int = 2
    hidden: str = "128"
    embedding: int = 32
    activation: str = "relu"
    optimizer: str = "adam"
    word_dropout: float = 0.5
    lstm: str = "none"
    span_loss: str = "hinge"

    def __post_init__(self) -> None:
        for name, kind in _TYPES.items():
            if not isinstance(value := getattr(self, name), _ACCEPTED.get(kind, kind)):
                raise FastparseError(f"{name} cannot be {value!r}")
            object.__setattr__(self, name, kind(value))  # a NumPy number would not go into JSON
        for name, known in CHOICES.items():
            if (value := getattr(self, name)) not in known:
                raise FastparseError(f"unknown {name} '{value}'; {suggestion(value, known)}")
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise FastparseError(f"{name} must be from {low} to {high}, not {value}")
        if (
            not re.fullmatch(r" *[1-9][0-9]{0,3} *(, *[1-9][0-9]{0,3} *){0,7}", self.hidden)
            or max(self.hidden_sizes) > 2048
        ):
            raise FastparseError(
                f"hidden lists up to 8 layers of 1 to 2048 units, as in 256,64, not '{self.hidden}'"
            )
        self._check_combination()

    def _check_combination(self) -> None:
        if self.decoder not in STEPS and self.family not in LEARNERS[self.learner]:
            usable = ", ".join(name for name, families in LEARNERS.items() if self.family in families)
            raise FastparseError(
                f"{self.learner} cannot train the decoder {self.decoder}; choose from {usable}"
            )
        if self.is_generative and (self.decoder, self.learner, self.beam) != ("swap", "maxent", 1):
            raise FastparseError("a language model takes the decoder swap, the learner maxent and no beam")
        if self.has_lstm and not self.is_generative:
            if self.family != "graph":
                raise FastparseError("a BiLSTM scores arcs, so it takes the decoder eisner, mst or graph")
            if self.learner not in ("hinge", "maxent", "crf"):
                raise FastparseError(f"{self.learner} cannot train a BiLSTM; choose from hinge, maxent, crf")
        if self.beam > 1 and self.family != "transition":
            raise FastparseError(
                f"a beam is for the decoders arc-standard and swap, not for {self.family} decoders"
            )
        if self.span_loss != "hinge" and (self.family, self.learner) != ("phrase", "mlp"):
            raise FastparseError("span_loss is for mlp over phrases; any other learner is its own loss")
        if self.beam > 1 and self.learner == "svm":
            raise FastparseError(
                "a beam cannot add up the scores of svm; use the learner perceptron, maxent or mlp"
            )
        if not self.rate and self.learner not in ("perceptron", "counts"):
            raise FastparseError(f"rate must be above 0 for {self.learner}")

    def ignores(self, name: str) -> bool:
        """Has this hyperparameter no effect?"""
        iterates, has_tables = (
            self.learner not in ("svm", "counts"),
            not self.is_neural and self.family != "pcfg",
        )
        greedy = (
            self.family == "transition" and not self.has_lstm and (self.beam == 1 or self.loss == "local")
        )
        used = {
            **dict.fromkeys(["patience", "dropout"], iterates),
            "explore": iterates and greedy,
            "rate": self.learner != "counts",
            "margin": iterates and self.loss == "hinge",
            "table_bits": has_tables,
            "label_table_bits": not (self.is_phrasal or self.has_lstm)
            and (has_tables or self.family == "graph"),
            "least_count": self.learner == "svm",
            "candidates": self.family == "graph",
            "least_ratio": self.family in ("graph", "phrase"),
            "trust": self.family in ("graph", "phrase") and not self.has_lstm,
            **dict.fromkeys(["hidden", "embedding", "word_dropout"], self.is_neural),
            **dict.fromkeys(["activation", "optimizer"], self.learner == "mlp"),
        }
        return not used.get(name, True)

    @property
    def family(self) -> str:
        return DECODERS.get(self.decoder, self.decoder)

    @property
    def is_phrasal(self) -> bool:
        return self.family in ("phrase", "pcfg")

    @property
    def has_lstm(self) -> bool:
        return self.lstm != "none"

    @property
    def is_generative(self) -> bool:
        return self.lstm == "generative"

    @property
    def is_neural(self) -> bool:
        return self.learner == "mlp" or self.has_lstm

    @property
    def hidden_sizes(self) -> list[int]:
        return [int(size) for size in self.hidden.split(",")]

    @property
    def has_probabilities(self) -> bool:
        return self.family == "graph" and self.loss != "hinge"

    @property
    def loss(self) -> str:
        """The hinge loss, or a log loss: of each decision (local) or of the tree (global)."""
        if (self.family, self.learner) == ("phrase", "mlp"):
            return self.span_loss
        if self.learner == "maxent" or (self.learner == "mlp" and self.family != "graph"):
            return "local"
        return "global" if self.learner == "crf" else "hinge"


_TYPES: dict[str, type] = {field.name: type(field.default) for field in dataclasses.fields(Settings)}
HYPERPARAMETERS = dict(list(_TYPES.items())[list(_TYPES).index("multi_root") + 1 :])
