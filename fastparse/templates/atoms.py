"""What a template can look at: addresses of words, their attributes, and relations between two words."""

from dataclasses import dataclass, field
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
    transform: str = (
        ""  # "lower" or "shape"; or what is looked up for the lower case: "tags", or one of NEEDS
    )
    key: str = ""  # one entry of FEATS or MISC
    start: int = 0
    stop: int | None = None


class Atom(NamedTuple):
    text: str  # canonical
    paths: tuple[Path, ...]  # two for a relation, else one
    what: Attribute | Value | str  # a string names a relation
    segment: str = ""  # one of SEGMENTS, if the attribute is read from all the words there

    @property
    def spells_span(self) -> bool:
        """Its value stands for the attribute of all a span's words, in order."""
        return self.paths[0] == Path(Anchor.SPAN)


Template = tuple[Atom, ...]  # a conjunction, sorted by text


def template_text(template: Template) -> str:
    return " ".join(atom.text for atom in template) or "bias"


# The attributes that are looked up in a resource of the model, each with the resource that it needs.
NEEDS = {
    "listed": "word list",
    "lemmas": "word list",
    "listedfeats": "listed FEATS",
    "cluster": "clusters",
    "attested": "attested forms",
    "usualcase": "attested forms",
}
_LOOKED_UP = {name: Attribute(Column.FORM, name) for name in NEEDS}
NEEDS |= {"inlist": "word list", "listedlemma": "word list"}  # only of a candidate lemma
OF_WORD_LISTS = {"word list", "listed FEATS"}
ATTRIBUTES = {
    "form": Attribute(Column.FORM),
    "lower": Attribute(Column.FORM, "lower"),
    "shape": Attribute(Column.FORM, "shape"),
    "lemma": Attribute(Column.LEMMA),
    "upos": Attribute(Column.UPOS, "lower"),
    "xpos": Attribute(Column.XPOS),
    "feats": Attribute(Column.FEATS, "lower"),
    "misc": Attribute(Column.MISC),
    **_LOOKED_UP,
}
TREE_VALUES = {
    "label": Value.LABEL,
    "lvalency": Value.LVALENCY,
    "rvalency": Value.RVALENCY,
    "llabels": Value.LLABELS,
    "rlabels": Value.RLABELS,
}
RELATIONS = ("dist", "dir")
SEGMENTS = ("before", "between", "after")


@dataclass(frozen=True)
class Scope:
    """The addresses that one section of a file may use."""

    addresses: dict[str, Path]
    has_dependents: bool = True
    has_segments: bool = False
    attributes: dict[str, Attribute] = field(default_factory=lambda: ATTRIBUTES)
    values: dict[str, Value] = field(default_factory=lambda: TREE_VALUES)  # what decisions have set
    is_sequence: bool = False


_STATE = {
    f"{letter}{depth}": Path(anchor, (Link.NEXT,) * depth)
    for letter, anchor in (("s", Anchor.STACK), ("b", Anchor.BUFFER))
    for depth in range(10)
}
_ARC = {"h": Path(Anchor.HEAD), "d": Path(Anchor.DEPENDENT)}
_PART = _ARC | {"g": Path(Anchor.GRANDPARENT), "sib": Path(Anchor.SIBLING), "sib2": Path(Anchor.SIBLING2)}

_ITEM = {"w": Path(Anchor.ITEM)}
_OF_FORM = {name: ATTRIBUTES[name] for name in ("form", "lower", "shape")} | _LOOKED_UP
_OF_FORM["tags"] = Attribute(Column.FORM, "tags")
_OF_PIECE = _OF_FORM | {
    "before": Attribute(Column.LEMMA, "lower"),
    "after": Attribute(Column.XPOS, "lower"),
    "beforeshape": Attribute(Column.LEMMA, "shape"),
    "aftershape": Attribute(Column.XPOS, "shape"),
    "space": Attribute(Column.MISC),
    "habits": Attribute(Column.UPOS),
    "starting": Attribute(Column.HEAD),
    "ending": Attribute(Column.DEPREL),
    "across": Attribute(Column.DEPS),
}

_SPAN = {"first": Path(Anchor.FIRST_WORD), "last": Path(Anchor.LAST_WORD), "span": Path(Anchor.SPAN)}
_OF_LEAF = {name: ATTRIBUTES[name] for name in ("form", "lower", "shape")} | {"tag": ATTRIBUTES["xpos"]}
# Of a word and one of its candidate lemmas. text/candidates.pyx finds all but the last three.
EVIDENCE = ("script", "removed", "added", "cut", "case", "seen", "known", "ending", "inlist", "listedlemma")
_OF_CANDIDATE = {
    **{name: ATTRIBUTES[name] for name in ("form", "lower", "shape", "upos", "xpos", "feats", *_LOOKED_UP)},
    **{name: Attribute(Column.LEMMA, name) for name in EVIDENCE},
    "lemma": Attribute(Column.LEMMA, "lower"),
    "lemmaattested": Attribute(Column.LEMMA, "attested"),
    "lemmacluster": Attribute(Column.LEMMA, "cluster"),
}


def _sequence(
    addresses: dict[str, Path], attributes: dict[str, Attribute], **values: Value
) -> dict[str, Scope]:
    decided = {"label": Value.LABEL} | values
    return {
        "main": Scope(
            addresses, has_dependents=False, attributes=attributes, values=decided, is_sequence=True
        )
    }


# The sections of each kind of parser. The main one has no directive.
SCOPES = {
    "transition": {"main": Scope(_STATE), "@labels": Scope(_STATE | _ARC)},
    "graph": {
        "main": Scope(_PART, has_dependents=False, has_segments=True),
        "@labels": Scope(_PART),
        "@pruning": Scope(_ARC, has_dependents=False),
    },
    "phrase": {
        "main": Scope(_SPAN, has_dependents=False, has_segments=True, attributes=_OF_LEAF, values={}),
        "@pruning": Scope(_SPAN, has_dependents=False, attributes=_OF_LEAF, values={}),
    },
    "pcfg": {"main": Scope(_ITEM, has_dependents=False, attributes=_OF_LEAF, values={}, is_sequence=True)},
    "lstm": {"main": Scope(_ITEM, has_dependents=False, values={}, is_sequence=True)},
    "tokenizer": _sequence(_ITEM | {"start": Path(Anchor.SENTENCE_START)}, _OF_PIECE),
    "splitter": _sequence(_ITEM, _OF_FORM),
    "tagger": _sequence(_ITEM, _OF_FORM, upos=Value.PREDICTED_UPOS, xpos=Value.PREDICTED_XPOS),
    "lemma-ranker": {"main": Scope(_ITEM, False, attributes=_OF_CANDIDATE, values={}, is_sequence=True)},
    "lemmatizer": _sequence(_ITEM, _OF_FORM | {name: ATTRIBUTES[name] for name in ("upos", "xpos", "feats")}),
}
ARC_DIRECTION = Atom("dir(h,d)", (_ARC["h"], _ARC["d"]), "dir")
