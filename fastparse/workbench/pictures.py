"""Draws the trees of a file."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from fastparse.analysis.scores import check_same_words
from fastparse.corpus.files import STANDARD_STREAM, display_name
from fastparse.drawing import page
from fastparse.drawing.figure import Figure
from fastparse.drawing.svg import as_svg
from fastparse.drawing.terminal import as_text
from fastparse.errors import FastparseError
from fastparse.workbench.selection import checked, numbered


def draw(path: str, gold: str | None, number: int | None, output: str, encoding: str) -> Iterator[str]:
    """Pieces of text, SVG or HTML, as the name of the output asks."""
    figures, suffix = _figures(path, gold, number, encoding), Path(output).suffix.lower()
    if suffix == ".svg":
        yield as_svg(figure for _, figure in figures) + "\n"
    elif suffix in (".html", ".htm"):
        legend = [page.element("p", page.LEGEND)] if gold else []
        yield page.page(
            Path(display_name(path)).name, legend + [page.captioned(f, title) for title, f in figures]
        )
    elif suffix == ".txt" or output == STANDARD_STREAM:
        yield from (f"{title}\n{as_text(figure)}\n\n" for title, figure in figures)
    else:
        raise FastparseError(f"{output}: a picture's name ends in .svg, .html or .txt")


def _figures(path: str, gold: str | None, number: int | None, encoding: str) -> Iterator[tuple[str, Figure]]:
    rights = numbered(gold, number, encoding) if gold else ()
    for own, right in itertools.zip_longest(numbered(path, number, encoding), rights):
        if gold and not (own and right):
            count, sentence = own or right
            raise checked(sentence).error(0, f"the other file ends before sentence {count}")
        tree = checked(own[1])
        if right:
            check_same_words(checked(right[1]), tree)
        yield f"Sentence {own[0]}", Figure.of(own[1], right and right[1])
