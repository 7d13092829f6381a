"""The word classes that the training data gives to each form. They let a tagger look ahead."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastparse.templates.words import SPECIAL_VALUES

_LEAST_SHARE = 0.08


class Dictionary:
    """`entries` has two rows: the hashed forms, the commonest last, and a hash of each one's tags."""

    def __init__(self, entries: NDArray[np.uint32]) -> None:
        if entries.dtype != np.uint32 or entries.ndim != 2 or len(entries) != 2:
            raise ValueError("not a dictionary")
        self.entries = entries
        # Each form has one slot, so a look-up is one step; of two that share one, the later stays.
        self._shift = 32 - min(entries.shape[1].bit_length() + 5, 24)
        self._slots = np.zeros(1 << 32 - self._shift, np.int32)
        self._slots[entries[0] >> self._shift] = np.arange(1, entries.shape[1] + 1)
        self._forms, self._tags = np.pad(entries, ((0, 0), (1, 0)), constant_values=SPECIAL_VALUES[2])

    @classmethod
    def of(cls, forms: Iterable[int], tags: Iterable[str]) -> "Dictionary":
        counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for form, tag in zip(forms, tags, strict=True):
            counts[form][tag] += 1
        entries = []
        for form, seen in sorted(counts.items(), key=lambda item: item[1].total()):
            usual = [tag for tag, count in seen.most_common(3) if count >= _LEAST_SHARE * seen.total()]
            entries.append((form, zlib.crc32(" ".join(usual).encode())))
        return cls(np.array(entries, np.uint32).reshape(-1, 2).T.copy())

    def added(self, other: "Dictionary") -> "Dictionary":
        """With the forms that only the other has."""
        is_new = ~np.isin(other.entries[0], self.entries[0])
        return Dictionary(np.concatenate([other.entries[:, is_new], self.entries], axis=1))

    def look_up(self, forms: NDArray[np.uint32]) -> NDArray[np.uint32]:
        found = self._slots.take(forms >> self._shift)
        tags: NDArray[np.uint32] = self._tags.take(found * (self._forms.take(found) == forms))
        return tags
