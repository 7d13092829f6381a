"""The Parser: a trained model applied to sentences, streams and files."""

import functools
import itertools
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from typing import overload

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.files import FilePath, as_paths, display_name, open_output, replace_atomically
from fastparse.corpus.plain import read_text, text_blocks
from fastparse.corpus.reader import composed, read_batches
from fastparse.corpus.sentence import Sentence, as_batch, as_batches, as_sentences
from fastparse.corpus.writer import with_trees
from fastparse.errors import FastparseError
from fastparse.phrase.brackets import are_brackets
from fastparse.pipeline.annotation import Annotator
from fastparse.pipeline.ensemble import Ensemble
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import BUNDLED, Pipeline, read_model, write_model
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.phrase_parser import PhraseParser
from fastparse.pipeline.preprocessing import split, tag, tokenize
from fastparse.pipeline.threads import ordered_map

log = logging.getLogger(__name__)


class Parser:
    """Made by `fastparse.train` or `fastparse.load`. Threads may share one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._model, self._steps = pipeline, pipeline.parser, pipeline.steps
        self._warned = False

    @overload
    def parse(
        self,
        sentences: Sentence,
        *,
        threads: int = 1,
        retag: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
    ) -> Sentence: ...
    @overload
    def parse(
        self,
        sentences: Iterable[Sentence],
        *,
        threads: int = 1,
        retag: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
    ) -> Iterator[Sentence]: ...
    def parse(
        self,
        sentences: Sentence | Iterable[Sentence],
        *,
        threads: int = 1,
        retag: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
    ) -> Sentence | Iterator[Sentence]:
        """Parse one sentence, or lazily a stream of them. The results are copies with HEAD and DEPREL set."""
        to_text = self._to_text(retag=retag, confidence=confidence, keep_arcs=keep_arcs)
        if isinstance(sentences, Sentence):
            return next(_sentences(to_text, [as_batch([sentences])], 1))
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "parse takes sentences: use fastparse.read(path), fastparse.Sentence(conllu) or parse_text"
            )
        return _sentences(to_text, as_batches(sentences), threads)

    def parse_text(
        self,
        text: str,
        *,
        threads: int = 1,
        lines: bool = False,
        tokenized: bool = False,
        confidence: bool = False,
    ) -> Iterator[Sentence]:
        """The parsed sentences of raw text, lazily."""
        batches = self._tokens([("<text>", text_blocks(text))], lines, tokenized)
        return _sentences(self._to_text(splits=not tokenized, confidence=confidence), batches, threads)

    def parse_file(
        self,
        source: FilePath | Iterable[FilePath],
        target: FilePath,
        *,
        threads: int = 1,
        encoding: str = "utf-8",
        text: bool = False,
        lines: bool = False,
        tokenized: bool = False,
        retag: bool = False,
        confidence: bool = False,
        kbest: int | None = None,
        keep_arcs: bool = False,
        format: str | None = None,
    ) -> None:
        """Parse one or more files into `target`, as `fastparse parse` does. This is the fastest way."""
        paths, raw = as_paths(source), text or lines or tokenized
        if isinstance(self._model, PhraseModel):
            flags = {"retag": retag, "confidence": confidence, "kbest": kbest, "keep_arcs": keep_arcs}
            pieces = PhraseParser(self._model, text=raw, **flags).brackets(paths, encoding, format, threads)
        elif are_brackets([], format):
            raise FastparseError(
                "--format brackets is for models of phrases, and this one parses dependencies"
            )
        else:
            if raw:
                sources = ((display_name(path), read_text(path, encoding)) for path in paths)
                batches = self._tokens(sources, lines, tokenized)
            else:
                batches = (batch for path in paths for batch in read_batches(path, encoding))
            to_text = self._to_text(raw and not tokenized, retag, confidence, kbest, keep_arcs)
            pieces = ordered_map(to_text, batches, threads)
        with open_output(target) as stream:
            stream.writelines(pieces)

    def save(self, path: FilePath) -> None:
        """Write the model file. An existing file is replaced only when the new one is whole."""
        with replace_atomically(path) as stream:
            write_model(self._pipeline, stream)

    def _tokens(
        self, sources: Iterable[tuple[str, Iterable[str]]], lines: bool, tokenized: bool
    ) -> Iterator[Batch]:
        if isinstance(self._model, PhraseModel):
            PhraseParser(self._model, text=True)  # refuses
        if not self._steps:
            raise FastparseError(
                "this model has no tokenizer and no tagger; for raw text, train one with --text"
            )
        return tokenize(None if tokenized else self._steps["tokenizer"], sources, lines)

    def _to_text(
        self,
        splits: bool = False,
        retag: bool = False,
        confidence: bool = False,
        kbest: int | None = None,
        keep_arcs: bool = False,
    ) -> Callable[[Batch], bytes]:
        if isinstance(model := self._model, PhraseModel):
            return PhraseParser(model, retag=retag, confidence=confidence, keep_arcs=keep_arcs).commented
        if retag and not self._steps:
            raise FastparseError("this model has no tagger, so it cannot retag; train one with --text")
        parse: Callable[[Batch], bytes] = functools.partial(_plain, model)
        if confidence or kbest is not None or keep_arcs:
            if isinstance(model, Ensemble):
                raise FastparseError(
                    f"a {model.kind} gives one tree and no more; for --confidence, --kbest and "
                    "--keep-arcs, use a single model, such as one of the preset crf"
                )
            parse = Annotator(model, confidence, kbest, keep_arcs).text

        def to_text(batch: Batch) -> bytes:
            if splits:
                batch = composed(tag(self._steps, split(self._steps["splitter"], batch), retag))
            else:
                batch = tag(self._steps, batch, retag) if self._steps else batch
                self._warn_of_empty_columns(batch)
            return parse(batch)

        return to_text

    def _warn_of_empty_columns(self, batch: Batch) -> None:
        # FEATS and MISC are often empty for a few words, so only a long stretch without them counts.
        sparse = () if batch.n_words >= 100 else (Column.FEATS, Column.MISC)
        filled = {
            name: used
            for model in self._pipeline.models
            for name, used in model.facts.get("columns", {}).items()
        }
        empty = [c.name for c in Column if filled.get(c.name) and c not in sparse and not batch.has(c)]
        if empty and not self._warned:
            self._warned = True
            log.warning(
                "%s: %s %s empty, but the model relies on %s, so the trees will be worse%s",
                *(batch.name, " and ".join(empty), *(("are", "them") if empty[1:] else ("is", "it"))),
                "; --retag fills in all tags" if self._steps else "; a model trained with --text can tag",
            )


def _plain(model: Model | Ensemble, batch: Batch) -> bytes:
    heads, names, labels = model.trees(composed(batch))
    return with_trees(batch, heads, labels, names)


def _sentences(
    to_text: Callable[[Batch], bytes], batches: Iterable[Batch], threads: int
) -> Iterator[Sentence]:
    parsed = ordered_map(lambda batch: as_sentences(to_text(batch), batch.n_fields), batches, threads)
    return itertools.chain.from_iterable(parsed)


def load(path: FilePath | None = None, *, device: str = "cpu") -> Parser:
    """Open a model file, or the English model that comes with fastparse."""
    pipeline = read_model(BUNDLED if path is None else path)
    pipeline.parser.move_to(device)
    return Parser(pipeline)
