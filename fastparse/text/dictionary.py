"""The word classes that the training data gives to each form. They let a tagger look ahead."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastparse.templates.index import Index, Lookup
from fastparse.templates.words import SPECIAL_VALUES

_LEAST_SHARE = 0.08
_UNSET = SPECIAL_VALUES[2]


class Dictionary:
    """`entries` has two rows: the hashed forms, the commonest last, and a hash of each one's tags."""

    def __init__(self, entries: NDArray[np.uint32]) -> None:
        if entries.dtype != np.uint32 or entries.ndim != 2 or len(entries) != 2:
            raise ValueError("not a dictionary")
        self.entries = entries
        # Format 1 had a table with one form for each value of a hash's first bits. Its models were trained
        # without the forms that lost their place there, so the later of two still hides the earlier.
        first_bits = entries[0, ::-1] >> (32 - min(entries.shape[1].bit_length() + 5, 24))
        forms, tags = entries[:, ::-1][:, np.unique(first_bits, return_index=True)[1]]
        self._index, self._tags = Index(_widened(forms), 32), np.append(tags, _UNSET)
        self.lookup = Lookup(self._index, self._tags[:-1], int(self.look_up(np.array([_UNSET]))[0]))

    @classmethod
    def of(cls, forms: Iterable[int], tags: Iterable[str], least_count: int = 1) -> "Dictionary":
        counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for (form, tag), count in Counter(zip(forms, tags, strict=True)).items():
            counts[form][tag] = count
        entries = []
        for form, seen in sorted(counts.items(), key=lambda item: item[1].total()):
            usual = [tag for tag, count in seen.most_common(3) if count >= _LEAST_SHARE * seen.total()]
            if seen.total() >= least_count:
                entries.append((form, zlib.crc32(" ".join(usual).encode())))
        return cls(np.array(entries, np.uint32).reshape(-1, 2).T.copy())

    def added(self, other: "Dictionary") -> "Dictionary":
        """With the forms that only the other has."""
        is_new = ~np.isin(other.entries[0], self.entries[0])
        return Dictionary(np.concatenate([other.entries[:, is_new], self.entries], axis=1))

    def look_up(self, forms: NDArray[np.uint32]) -> NDArray[np.uint32]:
        return self._tags[self._index.first_rows(_widened(forms.ravel()))].reshape(forms.shape)


def _widened(hashes: NDArray[np.uint32]) -> NDArray[np.uint64]:
    return hashes.astype(np.uint64) << np.uint64(32)
