"""Decides which feature values get an embedding, and what each starts from."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Column
from fastparse.corpus.vectors import Vectors
from fastparse.templates.atoms import Attribute
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.program import Program
from fastparse.templates.words import SPECIAL_VALUES

_SPREAD = 0.3  # the standard deviation of new embeddings
_LEAST_COUNT = 3  # of a conjunction's value; rarer ones share the embedding for unknown values
_OFTEN = 1e6


class EmbeddingTable(NamedTuple):
    """`keys` and `sizes` are a Vocabulary's; the other arrays have a line for each key."""

    keys: NDArray[np.uint32]
    sizes: NDArray[np.int32]
    counts: NDArray[np.float64]
    embeddings: NDArray[np.float64]

    def added_to(self, stored: dict[str, Any]) -> "EmbeddingTable":
        """Each group has a stored network's values and embeddings first, then those of ours that it lacks."""
        groups = []
        old_rows = np.split(np.arange(len(stored["keys"])), np.cumsum(stored["sizes"])[:-1])
        own_rows = np.split(np.arange(len(self.keys)), np.cumsum(self.sizes)[:-1])
        for old, own in zip(old_rows, own_rows, strict=True):
            new = own[~np.isin(self.keys[own], stored["keys"][old])]
            keys = np.append(stored["keys"][old], self.keys[new])
            counts = np.append(np.full(len(old), _OFTEN), self.counts[new])
            groups.append((keys, counts, np.concatenate([stored["embeddings"][old], self.embeddings[new]])))
        return _joined(groups)


def make_embedding_table(
    program: Program,
    attributes: NDArray[np.uint32],
    seen: NDArray[np.uint32],
    size: int,
    vectors: Vectors | None,
    random: np.random.Generator,
) -> EmbeddingTable:
    """`attributes` has a row for each training word, and `seen` the keys of each training instance."""
    groups = []
    for group in range(max(program.groups) + 1):
        members = np.flatnonzero(np.equal(program.groups, group))
        template = program.templates[members[0]]
        joined = len(template) != 1 or template[0].spells_span
        attribute = None if joined else template[0].what
        if isinstance(attribute, Attribute):  # counted by words, which says more than counting by instances
            values = np.append(
                attributes[:, program.attributes.index(attribute)], np.repeat(SPECIAL_VALUES, 99)
            )
            keys, counts = _commonest(program.keys_of(members[0], values), 1)
        else:
            keys, counts = _commonest(seen[:, members], _LEAST_COUNT if joined else 1)
        embeddings = random.normal(0, _SPREAD, (len(keys), size))
        if vectors and isinstance(attribute, Attribute) and _is_word(attribute):
            values = np.concatenate([hash_attributes(batch, [attribute])[:, 0] for batch in vectors.words])
            given, first = np.unique(program.keys_of(members[0], values), return_index=True)
            new = np.setdiff1d(given, keys)
            keys, counts = np.append(keys, new), np.append(counts, np.ones(len(new)))
            embeddings = np.pad(embeddings, ((0, len(new)), (0, 0)))
            _, rows, found = np.intersect1d(keys, given, return_indices=True)
            embeddings[rows] = _resized(vectors.values, size)[first[found]]
        groups.append((keys, counts, embeddings))
    return _joined(groups)


def _joined(groups: list[tuple[Any, Any, Any]]) -> EmbeddingTable:
    keys, counts, embeddings = map(np.concatenate, zip(*groups, strict=True))
    return EmbeddingTable(keys, np.array([len(group[0]) for group in groups], np.int32), counts, embeddings)


def _commonest(keys: NDArray[np.uint32], least: int) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """The distinct keys and their counts, after a place for the unknown value."""
    distinct, counts = np.unique(keys, return_counts=True)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= least)]
    return np.append(np.uint32(0), distinct[order]), np.append(_OFTEN, counts[order])


def _is_word(attribute: Attribute) -> bool:
    return attribute in (Attribute(Column.FORM), Attribute(Column.FORM, "lower"), Attribute(Column.LEMMA))


def _resized(vectors: NDArray[np.float32], size: int) -> NDArray[np.float64]:
    """The first principal components, or the vectors padded with zeros, as spread as new embeddings."""
    result = vectors.astype(np.float64)
    if result.shape[1] > size:
        result -= result.mean(axis=0)
        result = result @ np.linalg.eigh(result.T @ result)[1][:, -size:]
    return np.pad(result * (_SPREAD / (result.std() or 1)), ((0, 0), (0, size - result.shape[1])))
