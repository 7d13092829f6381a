"""Keeps training from trusting a word list too much.

A list may hold every word of the training data, and will still lack many in new text. So some of the rare
words are shown as if they were not listed.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch, Column
from fastparse.templates.atoms import NEEDS, OF_WORD_LISTS
from fastparse.templates.attributes import lower_hashes
from fastparse.templates.template_set import TemplateSet
from fastparse.templates.words import SPECIAL_VALUES

_RARE = 2  # uses
_ONE_IN = 4


def hidden_words(batches: Sequence[Batch]) -> NDArray[np.bool_]:
    """The choice goes by a form's hash, so that every component hides the same words."""
    hashes = np.concatenate([lower_hashes(batch, Column.FORM) for batch in batches])
    _, which, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    is_hidden: NDArray[np.bool_] = (counts[which] <= _RARE) & ((hashes >> np.uint64(40)) % _ONE_IN == 0)
    return is_hidden


def hide_from_lists(attributes: NDArray[np.uint32], templates: TemplateSet, batches: Sequence[Batch]) -> None:
    columns = [i for i, each in enumerate(templates.attributes) if NEEDS.get(each.transform) in OF_WORD_LISTS]
    if columns:
        _, _, unset = SPECIAL_VALUES
        attributes[np.flatnonzero(hidden_words(batches))[:, None], columns] = unset
