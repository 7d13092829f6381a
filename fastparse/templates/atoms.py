"""What a template can look at: addresses of words, their attributes, and relations between two words."""

from dataclasses import dataclass
from typing import NamedTuple

from fastparse.corpus.batch import Column
from fastparse.templates.node import Anchor, Link, Value


class Path(NamedTuple):
    """How to reach a word: start at a node that the decoder supplies, and follow links."""

    anchor: Anchor
    links: tuple[Link, ...] = ()


class Attribute(NamedTuple):
    """Something about a word that no decision changes, so it is hashed once, before decoding."""

    column: Column
    transform: str = ""  # "lower" or "shape"
    key: str = ""  # one entry of FEATS or MISC
    start: int = 0
    stop: int | None = None


class Atom(NamedTuple):
    text: str  # canonical
    paths: tuple[Path, ...]  # two for a relation, else one
    what: Attribute | Value | str  # a string names a relation


Template = tuple[Atom, ...]  # a conjunction, sorted by text


def template_text(template: Template) -> str:
    return " ".join(atom.text for atom in template) or "bias"


ATTRIBUTES = {
    "form": Attribute(Column.FORM),
    "lower": Attribute(Column.FORM, "lower"),
    "shape": Attribute(Column.FORM, "shape"),
    "lemma": Attribute(Column.LEMMA),
    "upos": Attribute(Column.UPOS, "lower"),
    "xpos": Attribute(Column.XPOS),
    "feats": Attribute(Column.FEATS, "lower"),
    "misc": Attribute(Column.MISC),
}
TREE_VALUES = {value.name.lower(): value for value in Value if value < Value.POSITION}
RELATIONS = ("dist", "dir")


@dataclass(frozen=True)
class Scope:
    """The addresses that one section of a file may use."""

    addresses: dict[str, Path]
    has_dependents: bool = True


_STATE = {
    f"{letter}{depth}": Path(anchor, (Link.NEXT,) * depth)
    for letter, anchor in (("s", Anchor.STACK), ("b", Anchor.BUFFER))
    for depth in range(10)
}
_ARC = {"h": Path(Anchor.HEAD), "d": Path(Anchor.DEPENDENT)}

# For each kind of parser: the scope of its main section, and that of @labels.
SCOPES = {"transition": (Scope(_STATE), Scope(_STATE | _ARC))}
ARC_DIRECTION = Atom("dir(h,d)", (_ARC["h"], _ARC["d"]), "dir")
