"""Compiles templates to the tables of integers that the extractor runs."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.simd.dispatch import BLOCK_ROWS
from fastparse.templates.atoms import RELATIONS, Atom, Attribute, Path, Template, template_text
from fastparse.templates.node import Anchor, Value


class Program:
    """Each node is found once and each atom is read once, however many templates use it."""

    def __init__(self, templates: Sequence[Template], attributes: Sequence[Attribute]) -> None:
        self.templates = tuple(templates)
        self._nodes = {Path(anchor): int(anchor) for anchor in Anchor if anchor.name != "N_ANCHORS"}
        self._walks: list[tuple[int, ...]] = []
        reads: list[tuple[int, ...]] = []
        values: list[tuple[int, ...]] = []
        relations: list[tuple[int, ...]] = []
        places: dict[Atom, int] = {}
        for atom in dict.fromkeys(atom for template in templates for atom in template):
            if isinstance(atom.what, Attribute):
                table, index = reads, attributes.index(atom.what)
            elif isinstance(atom.what, Value):
                table, index = values, atom.what
            else:
                table, index = relations, RELATIONS.index(atom.what)
            table.append((len(places), index, *map(self._node, atom.paths)))
            places[atom] = len(places)

        code = []
        for template in templates:
            code += [zlib.crc32(template_text(template).encode()), len(template)]
            code += [places[atom] * BLOCK_ROWS for atom in template]
        self.code = np.array(code, np.uint32)
        self.n_nodes, self.n_atoms = len(self._nodes), len(places)
        self.walks = _table(self._walks, 3)  # node, from node, link
        self.reads = _table(sorted(reads, key=lambda read: read[2]), 3)  # atom, attribute, node
        self.values = _table(values, 3)  # atom, value, node
        self.relations = _table(relations, 4)  # atom, relation, node, node

    def _node(self, path: Path) -> int:
        if path not in self._nodes:
            origin = self._node(Path(path.anchor, path.links[:-1]))
            self._nodes[path] = len(self._nodes)
            self._walks.append((self._nodes[path], origin, path.links[-1]))
        return self._nodes[path]


def _table(rows: list[tuple[int, ...]], width: int) -> NDArray[np.int32]:
    return np.array(rows, np.int32).reshape(-1, width)
