"""Sentences for Python programs. They hold CoNLL-U text, and make words only when asked."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.files import FilePath
from fastparse.corpus.reader import read_batches, text_batches
from fastparse.corpus.scanner import Scanner
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError

_SENTENCES_IN_A_BATCH = 256


class Word(NamedTuple):
    """The ten fields of a word line. `head` is None where HEAD holds no number."""

    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int | None
    deprel: str
    deps: str
    misc: str


class Sentence:
    """One sentence of CoNLL-U or CoNLL-X. `str(sentence)` is its text, with the closing blank line.

    >>> sentence = Sentence.from_words(["Otters", "swim"], upos=["NOUN", "VERB"])
    >>> [word.upos for word in sentence.words]
    ['NOUN', 'VERB']
    """

    def __init__(self, conllu: str) -> None:
        batches = list(text_batches(conllu, "<sentence>"))
        if (count := sum(batch.n_sentences for batch in batches)) != 1:
            raise FastparseError(f"expected one sentence of CoNLL-U, not {count}")
        self._text = batches[0].conllu().decode()
        self._n_fields = batches[0].n_fields

    @classmethod
    def from_words(
        cls,
        forms: Sequence[str],
        *,
        lemmas: Sequence[str] | None = None,
        upos: Sequence[str] | None = None,
        xpos: Sequence[str] | None = None,
        feats: Sequence[str] | None = None,
    ) -> Self:
        """A sentence without a tree, from one list for each column that you have."""
        given = {"forms": forms, "lemmas": lemmas, "upos": upos, "xpos": xpos, "feats": feats}
        columns = [["_"] * len(forms) if column is None else column for column in given.values()]
        for name, column in zip(given, columns, strict=True):
            if isinstance(column, str) or len(column) != len(forms):
                raise FastparseError(f"{name} must be a list with one string for each word")
            if any(character in value for value in column for character in "\t\n\r"):
                raise FastparseError(f"{name} holds a tab or a line break, which CoNLL-U cannot store")
        rows = enumerate(zip(*columns, strict=True), 1)
        return cls("".join("\t".join([str(i), *(v or "_" for v in row), *"____"]) + "\n" for i, row in rows))

    @classmethod
    def _scanned(cls, text: str, n_fields: int) -> Self:
        """Wrap text that the scanner has already checked."""
        sentence = cls.__new__(cls)
        sentence._text, sentence._n_fields = text, n_fields
        return sentence

    @cached_property
    def words(self) -> tuple[Word, ...]:
        """The syntactic words: no multiword tokens and no empty nodes."""
        batch = as_batch([self])
        columns = [batch.column(column) for column in Column if Column.FORM <= column <= Column.MISC]
        heads = [head if head >= 0 else None for head in batch.heads().tolist()]
        rows = zip(range(1, batch.n_words + 1), *columns[:5], heads, *columns[6:], strict=True)
        return tuple(map(Word._make, rows))

    @property
    def comments(self) -> tuple[str, ...]:
        """The comment lines, each with its #."""
        return tuple(line for line in self._text.split("\n") if line.startswith("#"))

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Sentence {' '.join(word.form for word in self.words)!r}>"

    def _repr_svg_(self) -> str | None:
        """Jupyter shows this."""
        from fastparse.drawing.figure import MAX_WORDS, Figure
        from fastparse.drawing.svg import as_svg, picture

        batch = as_batch([self])
        return as_svg([picture(Figure.of(batch))]) if batch.n_words <= MAX_WORDS else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def read(path: FilePath, *, encoding: str = "utf-8") -> Iterator[Sentence]:
    """The sentences of a CoNLL-U or CoNLL-X file (also .gz and .xz), read lazily."""
    for batch in read_batches(path, encoding):
        yield from as_sentences(batch.conllu(), batch.n_fields)


def as_sentences(scanned: bytes, n_fields: int) -> Iterator[Sentence]:
    return (Sentence._scanned(f"{text}\n\n", n_fields) for text in scanned.decode().split("\n\n")[:-1])


def as_batch(sentences: Sequence[Sentence]) -> Batch:
    """Join sentences that have the same number of fields."""
    text = "".join(map(str, sentences)).encode()
    return Scanner("<sentences>", sentences[0]._n_fields).scan(text)[0]


def as_batches(sentences: Iterable[Sentence]) -> Iterator[Batch]:
    for _, alike in itertools.groupby(sentences, _count_fields):
        while group := list(itertools.islice(alike, _SENTENCES_IN_A_BATCH)):
            yield as_batch(group)


def as_treebank(sentences: Iterable[Sentence]) -> Treebank:
    return Treebank([("<sentences>", as_batches(sentences))])


def _count_fields(sentence: object) -> int:
    if not isinstance(sentence, Sentence):
        raise TypeError(f"expected a Sentence, not {type(sentence).__name__}; see Sentence.from_words")
    return sentence._n_fields
