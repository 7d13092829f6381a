"""The labels that a model can give, and where it may give them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LabelSet:
    names: list[str]
    below_word: list[str]
    below_root: list[str]

    def __post_init__(self) -> None:
        if not (
            self.below_word and self.below_root and {*self.below_word, *self.below_root} == {*self.names}
        ):
            raise ValueError("the lists of labels disagree")
        if any(not name.encode() or "\t" in name or "\n" in name or "\r" in name for name in self.names):
            raise ValueError("a label cannot stand in a CoNLL-U field")

    @classmethod
    def of(
        cls, names: list[str], labels: NDArray[np.int32], heads: NDArray[np.int32], multi_root: bool
    ) -> Self:
        """With one root, the commonest label of a root is used there and only there."""
        at_root = np.bincount(labels[heads == 0], minlength=len(names))
        roots = np.flatnonzero(at_root) if multi_root else [at_root.argmax()]
        below_root = sorted(names[label] for label in roots)
        others = {names[label] for label in np.unique(labels[heads > 0])}
        if not multi_root:
            others -= {*below_root}
        below_word = sorted(others or {"dep", "other"} - {*below_root})[: len(others) or 1]
        return cls(sorted({*below_word, *below_root}), below_word, below_root)

    def masks(self) -> NDArray[np.float32]:
        """What the labeller adds to scores: one row for arcs from a word, one for arcs from the root."""
        allowed = [
            [name in known for name in self.names] for known in ({*self.below_word}, {*self.below_root})
        ]
        return np.where(allowed, 0, -np.inf).astype(np.float32)
