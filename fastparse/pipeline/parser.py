"""The Parser: a trained model applied to sentences, streams and files."""

import itertools
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from typing import overload

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.files import FilePath, open_output, replace_atomically
from fastparse.corpus.reader import composed, read_batches
from fastparse.corpus.sentence import Sentence, as_batch, as_batches, as_sentences
from fastparse.corpus.writer import with_trees
from fastparse.pipeline.annotation import Annotator
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import read_model, write_model
from fastparse.pipeline.threads import ordered_map
from fastparse.templates.words import Words

log = logging.getLogger(__name__)


class Parser:
    """Made by `fastparse.train` or `fastparse.load`. Threads may share one."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._warned = False

    @overload
    def parse(
        self, sentences: Sentence, *, threads: int = 1, confidence: bool = False, keep_arcs: bool = False
    ) -> Sentence: ...
    @overload
    def parse(
        self,
        sentences: Iterable[Sentence],
        *,
        threads: int = 1,
        confidence: bool = False,
        keep_arcs: bool = False,
    ) -> Iterator[Sentence]: ...
    def parse(
        self,
        sentences: Sentence | Iterable[Sentence],
        *,
        threads: int = 1,
        confidence: bool = False,
        keep_arcs: bool = False,
    ) -> Sentence | Iterator[Sentence]:
        """Parse one sentence, or lazily a stream of them. The results are copies with HEAD and DEPREL set."""
        to_text = self._to_text(confidence, None, keep_arcs)

        def to_sentences(batch: Batch) -> Iterator[Sentence]:
            return as_sentences(to_text(batch), batch.n_fields)

        if isinstance(sentences, Sentence):
            return next(to_sentences(as_batch([sentences])))
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError("parse takes sentences: use fastparse.read(path) or fastparse.Sentence(conllu)")
        return itertools.chain.from_iterable(ordered_map(to_sentences, as_batches(sentences), threads))

    def parse_file(
        self,
        source: FilePath | Iterable[FilePath],
        target: FilePath,
        *,
        threads: int = 1,
        encoding: str = "utf-8",
        confidence: bool = False,
        kbest: int | None = None,
        keep_arcs: bool = False,
    ) -> None:
        """Parse one or more files into `target`, as `fastparse parse` does. This is the fastest way."""
        to_text = self._to_text(confidence, kbest, keep_arcs)
        paths = [source] if isinstance(source, str | os.PathLike) else source
        batches = (batch for path in paths for batch in read_batches(path, encoding))
        with open_output(target) as stream:
            for text in ordered_map(to_text, batches, threads):
                stream.write(text)

    def save(self, path: FilePath) -> None:
        """Write the model file. An existing file is replaced only when the new one is whole."""
        with replace_atomically(path) as stream:
            write_model(self._model, stream)

    def _to_text(self, confidence: bool, kbest: int | None, keep_arcs: bool) -> Callable[[Batch], bytes]:
        plain = not confidence and kbest is None and not keep_arcs
        parse = self._plain if plain else Annotator(self._model, confidence, kbest, keep_arcs).text

        def to_text(batch: Batch) -> bytes:
            self._warn_of_empty_columns(batch)
            return parse(batch)

        return to_text

    def _plain(self, batch: Batch) -> bytes:
        words = Words(self._model.encode(composed(batch)), batch.spans)
        self._model.decoder().parse(words)
        return with_trees(batch, words.heads, words.labels, self._model.labels.names)

    def _warn_of_empty_columns(self, batch: Batch) -> None:
        # FEATS and MISC are often empty for a few words, so only a long stretch without them counts.
        sparse = () if batch.n_words >= 100 else (Column.FEATS, Column.MISC)
        filled = self._model.facts.get("columns", {})
        empty = [c.name for c in Column if filled.get(c.name) and c not in sparse and not batch.has(c)]
        if empty and not self._warned:
            self._warned = True
            log.warning(
                "%s: %s %s empty, but the model relies on %s, so the trees will be worse",
                *(batch.name, " and ".join(empty), *(("are", "them") if empty[1:] else ("is", "it"))),
            )


def load(path: FilePath) -> Parser:
    """Open a model file."""
    return Parser(read_model(path))
