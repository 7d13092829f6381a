"""Penn bracket files. Nothing here recurses, so depth is no danger."""

import itertools
import re
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fastparse.corpus.files import FilePath, display_name
from fastparse.corpus.plain import read_text
from fastparse.errors import FastparseError, error_at

MAX_DEPTH = 2000
MAX_TREE_CHARACTERS = 1 << 22
FORMATS = ("conllu", "brackets")
_EXTENSIONS = {".ptb", ".mrg", ".tree"}
BLANKS = " \t\n\f\v\ufeff"  # real treebanks have other spaces in their words
_BLANK, _NAME = f"[{BLANKS}]", f"[^{BLANKS}()]+"
# A tagged word, an opening with its label, a closing, or stray text.
_TOKEN = re.compile(
    rf"\({_BLANK}*+({_NAME}+){_BLANK}++({_NAME}+){_BLANK}*+\)|(\(){_BLANK}*+({_NAME})?|(\))|{_NAME}"
)
_CATEGORY = re.compile(r"-[^-]+-|.[^-=]*")
_ESCAPES = {ord("("): "-LRB-", ord(")"): "-RRB-"}


class Bracket(NamedTuple):
    start: int
    end: int
    label: str


class Tree(NamedTuple):
    """Without traces, function tags and the top bracket. An outer bracket comes before those in it."""

    words: list[str]
    tags: list[str]
    brackets: list[Bracket]
    file: str
    line: int
    top: str = ""

    def error(self, cause: str) -> FastparseError:
        return error_at(self.file, self.line, cause)

    def __str__(self) -> str:
        openings, closings = [""] * len(self.words), [""] * len(self.words)
        for start, end, label in self.brackets:
            openings[start] += f"({label} "
            closings[end - 1] += ")"
        leaves = map("{}({} {}){}".format, openings, self.tags, self.words, closings)
        return f"({self.top} {' '.join(leaves)})"


def checked_format(format: str | None) -> str | None:
    """Its canonical name."""
    if format is None or format.strip().lower() in FORMATS:
        return format and format.strip().lower()
    raise FastparseError(f"unknown format '{format}'; choose from {', '.join(FORMATS)}")


def are_brackets(paths: Iterable[FilePath | None], format: str | None) -> bool:
    """As `format` says, or else the extension of any of the files."""
    if name := checked_format(format):
        return name == "brackets"
    names = (re.sub(r"\.(gz|xz)$", "", str(path).lower()) for path in paths if path)
    return any(Path(name).suffix in _EXTENSIONS for name in names)


def escaped(text: str) -> str:
    """A word or a tag from elsewhere, as a bracket file can hold it."""
    return re.sub(r"[\s\ufeff]", "_", text).translate(_ESCAPES)


def read_treebank(paths: Iterable[FilePath], encoding: str = "utf-8") -> list[Tree]:
    trees: list[Tree] = []
    for path in paths:
        if not (own := list(read_trees(read_text(path, encoding), display_name(path)))):
            raise FastparseError(f"{display_name(path)}: the file holds no trees")
        trees += own
    if not trees:
        raise FastparseError("no treebank file was named")
    return trees


def read_trees(blocks: Iterable[str], name: str) -> Iterator[Tree]:
    """An unfinished tree is read again with the next block."""
    text, line = "", 1
    for block in itertools.chain(blocks, [None]):
        text, at = text + (block or ""), 0
        while found := _read_tree(text, at, name, line, at_end=block is None):
            tree, end = found
            at, line = end, line + text.count("\n", at, end)
            yield tree
        rest = text[at:].lstrip(BLANKS)
        text, line = rest, line + text.count("\n", at, len(text) - len(rest))
        if len(text) > MAX_TREE_CHARACTERS:
            raise error_at(name, line, f"this tree has no end within {MAX_TREE_CHARACTERS:,} characters")


def _read_tree(text: str, at: int, name: str, line: int, at_end: bool) -> tuple[Tree, int] | None:
    """The tree that comes next and its end, if the text holds all of it."""
    words, tags, found, opened = list[str](), list[str](), list[Bracket](), list[int]()
    first, top = -1, ""
    # Only text up to a closing bracket is sure not to be cut short.
    for token in _TOKEN.finditer(text, at, len(text) if at_end else text.rfind(")") + 1):
        tag, word, opens, label, closes = token.groups("")
        first, cause = token.start() if first < 0 else first, ""
        if word and tag.upper() != "-NONE-":
            words.append(word)
            tags.append(tag)
        elif opens and (label.upper() in ("", "ROOT") or (label.upper() == "TOP" and not (words or found))):
            if opened and (opened != [-1] or words or found):
                begun = line + text.count("\n", at, first)
                cause = (
                    f"a bracket with no label, or ROOT, inside the tree from line {begun}; is a ) missing?"
                )
            top = top or label.upper()
            opened.append(-1)
        elif opens:
            opened.append(len(found))
            found.append(Bracket(len(words), 0, _category(label)))
        elif closes and opened:
            if (index := opened.pop()) >= 0:
                found[index] = Bracket(found[index].start, len(words), found[index].label)
        elif closes:
            cause = "this ) closes nothing; the tree before it has one too many"
        elif not word:
            cause = "a word stands alone with its tag, as in (NN otter)" if opened else "a tree starts with ("
            cause = f"expected a bracket, not {reprlib.repr(token[0])}; {cause}"
        if len(opened) > MAX_DEPTH:
            cause = f"brackets nest more than {MAX_DEPTH} deep"
        if cause:
            raise error_at(name, line + text.count("\n", at, token.start()), cause)
        if not opened:
            brackets = [each for each in found if each.start < each.end]
            tree = Tree(words, tags, brackets, name, line + text.count("\n", at, first), top)
            if not words:
                raise tree.error("this tree has no words")
            return tree, token.end()
    if opened and at_end:
        raise error_at(
            name,
            line + text.count("\n", at, first),
            f"this tree lacks {len(opened)} ) at the end of the file",
        )
    return None


def _category(label: str) -> str:
    """NP for NP-SBJ-1 and for NP=2."""
    found = _CATEGORY.match(label)
    return found[0] if found else label
