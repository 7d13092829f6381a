"""Runs the steps before the parser: from raw text to tokens, and from tokens to tagged words."""

import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.accents import normalized
from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.reader import composed, rescanned
from fastparse.corpus.scanner import Scanner
from fastparse.corpus.writer import with_values
from fastparse.pipeline.step import Step, tokenizer_input
from fastparse.text.pieces import Gap, Pieces
from fastparse.text.sentences import JOIN, SENTENCE, TOKEN, SentenceWriter

_BLANKS = re.compile(r"[\s\ufeff]{3,}")
_LINE_BREAKS = re.compile("[\n\x85\u2028\u2029]")


def tokenize(
    tokenizer: Step | None, sources: Iterable[tuple[str, Iterable[str]]], lines: bool
) -> Iterator[Batch]:
    """Each source is a name and blocks of text. Without a tokenizer, blanks end tokens."""
    writer = SentenceWriter()
    for name, blocks in sources:
        pending, rest = "", iter(blocks)
        block: str | None = next(rest, "")
        while block is not None:
            text, block = normalized(pending + block).encode(), next(rest, None)
            pieces = Pieces(text)
            if tokenizer and pieces.n:
                labels = tokenizer.label(*tokenizer_input(pieces, lines))
            else:
                labels = np.array([JOIN, TOKEN, SENTENCE, SENTENCE], np.int32)[pieces.gaps]
            conllu, taken = writer.write(pieces, labels, at_end=block is None)
            pending = _BLANKS.sub(_squeezed, text[taken:].decode())
            if conllu:
                yield Scanner(name).scan(conllu)[0]


def _squeezed(blanks: re.Match[str]) -> str:
    return "\n" * min(len(_LINE_BREAKS.findall(blanks[0])), Gap.BLANK_LINE - Gap.SPACE) or " "


def split(splitter: Step, tokens: Batch) -> Batch:
    scripts = splitter.label(tokens) if splitter.labels[1:] else np.zeros(0, np.int32)
    return rescanned(tokens, splitter.edits.split(tokens, scripts)) if scripts.any() else tokens


def tag(steps: Mapping[str, Step], batch: Batch, retag: bool) -> Batch:
    """Fill the empty fields of the sentences that have no UPOS, or replace all tags and lemmas."""
    tagged = np.logical_or.reduceat(batch.filled(Column.UPOS), batch.starts[:-1]) & (not retag)
    if tagged.all():
        return batch
    chosen = np.repeat(~tagged, np.diff(batch.starts))
    batch = with_tags(
        steps["tagger"], batch, np.where(chosen, steps["tagger"].label(composed(batch)), -1), retag
    )
    return with_lemmas(steps["lemmatizer"], batch, chosen, retag)


def with_tags(tagger: Step, batch: Batch, labels: NDArray[np.integer], replace: bool) -> Batch:
    return rescanned(
        batch, with_values(batch, Column.UPOS, 3, *tagger.tags, labels.astype(np.int32), replace)
    )


def with_lemmas(lemmatizer: Step, batch: Batch, chosen: NDArray[np.bool_], replace: bool) -> Batch:
    twin, words = composed(batch), np.where(chosen, np.arange(batch.n_words), -1).astype(np.int32)
    if lemmatizer.facts["data"]["labelled"]:
        lemmas = lemmatizer.edits.results(twin, lemmatizer.label(twin))
    else:  # the treebank had none, so the parser must see none
        lemmas = b"_" * batch.n_words, np.arange(batch.n_words + 1, dtype=np.int32)
    return rescanned(batch, with_values(batch, Column.LEMMA, 1, *lemmas, words, replace))
