"""Users' words on a screen: visible, harmless and lined up."""

import re
from collections.abc import Sequence

# Control characters, line breaks, and what would turn the rest of a line around or is no UTF-8 or XML.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def visible_lines(text: str) -> str:
    """The same for text of several lines, which stay lines."""
    return "\n".join(map(visible, text.split("\n")))


def width(text: str) -> int:
    """In cells of a terminal."""
    from wcwidth import wcswidth  # slow to import, and every command needs this module for its messages

    return int(wcswidth(visible(text)))


def columns(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """A line for each row. The columns in `right` are aligned to the right."""
    sizes = [[width(cell) for cell in row] for row in rows]
    widest = [max(column) for column in zip(*sizes, strict=True)]
    lines = []
    for row, used in zip(rows, sizes, strict=True):
        gaps = [" " * (most - size) for most, size in zip(widest, used, strict=True)]
        cells = (gaps[i] + cell if i in right else cell + gaps[i] for i, cell in enumerate(map(visible, row)))
        lines.append("  ".join(cells).rstrip())
    return lines
