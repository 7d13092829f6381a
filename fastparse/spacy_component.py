"""Private: the spaCy component, which `nlp.add_pipe("fastparse")` finds by its entry point."""

import io
import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.util import minibatch

import fastparse
from fastparse.corpus.accents import normalized

if TYPE_CHECKING:  # spaCy imports this module on every start, so the rest waits
    from fastparse.sentence import Sentence

__all__: list[str] = []
_FILE = "fastparse.model"


@Language.factory(  # type: ignore[untyped-decorator]
    "fastparse",
    default_config={"model": None},
    assigns=["token.head", "token.dep", "token.is_sent_start"],
)
def make(nlp: Language, name: str, model: str | None) -> "Component":
    return Component(model)


class Component:
    """Keeps the Doc's tokens, and any sentences and tags that it has."""

    def __init__(self, model: str | None) -> None:
        self._path = model

    @cached_property
    def parser(self) -> "fastparse.Parser":
        """Loaded late, as a saved pipeline brings its own copy."""
        from fastparse.components.component import Layer

        parser = fastparse.load(self._path)
        if Layer.PHRASES in parser._pipeline.writes:
            raise fastparse.FastparseError(
                f"{self._path}: spaCy takes dependencies, and this model gives phrases"
            )
        return parser

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for some in minibatch(docs, batch_size):
            sentences = [self._sentences(doc) for doc in some]
            can_tag = "retag" in self.parser._pipeline.honours
            parsed = self.parser.parse(_as_sentence(tokens, can_tag) for own in sentences for tokens in own)
            for doc, own in zip(some, sentences, strict=True):
                _annotate(doc, [(tokens, next(parsed)) for tokens in own])
                yield doc

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.parser.save(Path(path, _FILE))

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        self.parser = fastparse.load(Path(path, _FILE))
        return self

    def to_bytes(self, **_: Any) -> bytes:
        return self.parser._stored

    def from_bytes(self, stored: bytes, **_: Any) -> Self:
        from fastparse.storage.model_file import read_stream

        self.parser = fastparse.Parser(read_stream(io.BytesIO(stored), "the bytes of a spaCy pipeline"))
        return self

    def _sentences(self, doc: Doc) -> list[list[Token]]:
        """Without the tokens of white space. Where the Doc has no sentences, our tokenizer finds them."""
        words = [token for token in doc if not token.is_space]
        if doc.has_annotation("SENT_START"):
            numbers = np.cumsum([bool(token.is_sent_start) for token in doc])[[token.i for token in words]]
        else:
            ends = np.cumsum([*map(_size, self._sentence_texts(doc.text))])
            numbers = np.searchsorted(ends, np.cumsum([_size(token.text) for token in words]))
        groups = itertools.groupby(zip(numbers.tolist(), words, strict=True), lambda pair: pair[0])
        return [[token for _, token in group] for _, group in groups]

    def _sentence_texts(self, text: str) -> Iterator[str]:
        """The tokens of each sentence, run together; nothing, without a tokenizer."""
        from fastparse.components.component import Layer
        from fastparse.corpus.batch import Column
        from fastparse.runner.jobs import make_job
        from fastparse.settings.options import Options

        if Layer.TOKENS in self.parser._pipeline.writes:
            job = make_job(self.parser._pipeline, Options(text=True))
            for batch in map(job.tokens, job.batches_of_text(text)):
                forms = batch.column(Column.FORM)
                yield from ("".join(forms[start:end]) for start, end in batch.spans.tolist())


def _size(text: str) -> int:
    """In a measure that no tokenizer changes."""
    return len("".join(normalized(text, "NFD").replace("\ufeff", "").split()))


def _as_sentence(tokens: list[Token], can_tag: bool) -> "Sentence":
    rows = ((t.text, t.lemma_, t.pos_, t.tag_, str(t.morph)) for t in tokens)
    forms, lemmas, upos, xpos, feats = (
        [" ".join(value.split()) for value in column] for column in zip(*rows, strict=True)
    )
    if can_tag and not all(upos):  # the tagger takes only whole sentences
        upos = [""] * len(upos)
    return fastparse.Sentence.from_words(forms, lemmas=lemmas, upos=upos, xpos=xpos, feats=feats)


def _annotate(doc: Doc, sentences: list[tuple[list[Token], "Sentence"]]) -> None:
    if not sentences:
        return
    # White space hangs from the word before it, as with spaCy's own parser.
    words = np.array([token.i for tokens, _ in sentences for token in tokens])
    heads = words[(np.searchsorted(words, np.arange(len(doc))) - 1).clip(0)]
    labels = ["dep"] * len(doc)
    for tokens, sentence in sentences:
        for token, word in zip(tokens, sentence.words, strict=True):
            heads[token.i], labels[token.i] = (
                (tokens[word.head - 1].i, word.deprel) if word.head else (token.i, "ROOT")
            )
            token.pos_ = token.pos_ or (word.upos if word.upos in IDS else "")
            token.tag_ = token.tag_ or _filled(word.xpos)
            token.lemma_ = token.lemma_ or _filled(word.lemma)
            if not token.has_morph():
                token.set_morph(_filled(word.feats))
    offsets = (heads - np.arange(len(doc))).astype(np.uint64)
    doc.from_array(
        ["HEAD", "DEP"],
        np.stack([offsets, np.array([*map(doc.vocab.strings.add, labels)], np.uint64)], axis=1),
    )


def _filled(field: str) -> str:
    return "" if field == "_" else field
