"""Pictures of phrase-structure trees. Phrases that gold lacks are marked; those only in gold are listed."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

from fastparse.corpus.brackets import Tree
from fastparse.drawing.figure import MAX_WORDS
from fastparse.drawing.svg import (
    CELL,
    FAINT,
    GOLD,
    INK,
    MARGIN,
    SMALL_SIZE,
    WORD_SIZE,
    WRONG,
    Picture,
    svg_text,
)
from fastparse.drawing.text import visible, width

LEGEND = "Red phrases are not in gold. Those that only gold has are listed in blue."
_LEVEL, _GAP = 34, 12


@dataclass
class _Node:
    label: str
    parent: int  # -1 at the top
    word: str = ""
    wrong: bool = False
    last: bool = True  # of its parent's children


@dataclass
class PhraseFigure:
    nodes: list[_Node]  # each before its children
    missing: list[str]

    @classmethod
    def of(cls, tree: Tree, gold: Tree | None = None) -> Self:
        if len(tree.words) > MAX_WORDS:
            raise tree.error(f"a sentence of {len(tree.words)} words, and a picture takes {MAX_WORDS}")
        unmatched, waiting = Counter((gold or tree).brackets), tree.brackets[::-1]
        nodes, opened = list[_Node](), [(-1, len(tree.words))]
        for place, (word, tag) in enumerate(zip(tree.words, tree.tags, strict=True)):
            while opened[-1][1] <= place:
                opened.pop()
            while waiting and waiting[-1].start == place:
                unmatched[bracket := waiting.pop()] -= 1
                nodes.append(
                    _Node(
                        bracket.label, opened[-1][0], "", unmatched[bracket] < 0, bracket.end == opened[-1][1]
                    )
                )
                opened.append((len(nodes) - 1, bracket.end))
            nodes.append(_Node(tag, opened[-1][0], word, last=place + 1 == opened[-1][1]))
        return cls(
            nodes, [f"gold: {label} over {_excerpt(tree.words[a:b])}" for a, b, label in unmatched.elements()]
        )

    def text(self) -> str:
        lines, indents = [], {-1: ""}
        for index, node in enumerate(self.nodes):
            branch, below = ("", "") if node.parent < 0 else ("└─ ", "   ") if node.last else ("├─ ", "│  ")
            indents[index] = indents[node.parent] + below
            name = f"{node.label} {node.word}" if node.word else node.label + " ✗" * node.wrong
            lines.append(indents[node.parent] + branch + visible(name))
        return "\n".join(lines + [f"✗ {visible(each)}" for each in self.missing])

    def picture(self) -> Picture:
        """Words stand on one line, and a phrase over the middle of its children."""
        nodes, centres, edge = self.nodes, dict[int, float](), float(MARGIN)
        room = [0.0] * len(nodes)  # for the labels that will stand above this word alone
        for index, node in enumerate(nodes):
            inherited = room[node.parent] if node.last and node.parent == index - 1 >= 0 else 0
            room[index] = max(
                inherited, CELL * SMALL_SIZE * width(node.label), CELL * WORD_SIZE * width(node.word)
            )
            if node.word:
                centres[index], edge = edge + room[index] / 2, edge + room[index] + _GAP
        heights, children = [0] * len(nodes), dict[int, list[int]]()
        for index in reversed(range(len(nodes))):
            if own := children.get(index):
                centres[index], heights[index] = (
                    (centres[own[0]] + centres[own[-1]]) / 2,
                    1 + max(heights[i] for i in own),
                )
            children.setdefault(nodes[index].parent, []).append(index)
        base, pieces = MARGIN + SMALL_SIZE + _LEVEL * max(heights), []
        for index, node in enumerate(nodes):
            x, y = centres[index], base - _LEVEL * heights[index]
            pieces.append(
                svg_text(node.label, x, y, SMALL_SIZE, FAINT if node.word else WRONG if node.wrong else INK)
            )
            if node.word:
                pieces.append(svg_text(node.word, x, y + 18, WORD_SIZE, INK))
            if node.parent >= 0:
                above = base - _LEVEL * heights[node.parent]
                path = f"M{centres[node.parent]:.1f} {above + 4}v8H{x:.1f}V{y - SMALL_SIZE}"
                pieces.append(f'<path d="{path}" fill="none" stroke="{FAINT}"/>')
        sizes = [CELL * SMALL_SIZE * width(line) for line in self.missing]
        for row, (line, size) in enumerate(zip(self.missing, sizes, strict=True)):
            pieces.append(svg_text(line, MARGIN + size / 2, base + 40 + 16 * row, SMALL_SIZE, GOLD))
        return Picture("".join(pieces), max([edge, *sizes]) + 2 * MARGIN, base + 40 + 16 * len(sizes))


def _excerpt(words: list[str]) -> str:
    return " ".join(words if len(words) <= 7 else [*words[:3], "…", *words[-3:]])
