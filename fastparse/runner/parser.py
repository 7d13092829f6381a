"""The Parser: a trained model applied to sentences, streams and files."""

import contextlib
import functools
import io
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any, overload

from fastparse.components.pipeline import Pipeline
from fastparse.corpus.batch import Batch
from fastparse.corpus.files import (
    STANDARD_STREAM,
    FilePath,
    as_paths,
    open_output,
    refuse_to_overwrite,
    replace_atomically,
)
from fastparse.errors import require
from fastparse.resources.lexicon import Lexicon
from fastparse.runner.collector import Collector
from fastparse.runner.jobs import Job, make_job
from fastparse.runner.progress import Progress
from fastparse.runner.sources import is_folder, sources_of_file
from fastparse.runner.workers import Workers, on_threads
from fastparse.sentence import Sentence, as_batch, as_batches, as_sentences
from fastparse.settings.options import Options
from fastparse.storage.model_file import fingerprint, read_model, read_stream, write_model

WordLists = FilePath | Iterable[FilePath] | None


class Parser:
    """Made by `fastparse.train` or `fastparse.load`. Threads may share one, and it can be pickled."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._warned: set[str] = set()  # the topics

    @overload
    def parse(
        self,
        sentences: Sentence,
        *,
        threads: int = 1,
        retag: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
        lexicon: WordLists = None,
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
        lexicon: WordLists = None,
    ) -> Iterator[Sentence]: ...
    def parse(
        self,
        sentences: Sentence | Iterable[Sentence],
        *,
        threads: int = 1,
        retag: bool = False,
        confidence: bool = False,
        keep_arcs: bool = False,
        lexicon: WordLists = None,
    ) -> Sentence | Iterator[Sentence]:
        """Parse one sentence, or lazily a stream of them. The results are copies with HEAD and DEPREL set."""
        options = Options(
            threads=threads,
            retag=retag,
            confidence=confidence,
            keep_arcs=keep_arcs,
            lexicon=_lexicon(lexicon),
        )
        job = make_job(self._pipeline, options, as_sentences=True)
        if isinstance(sentences, Sentence):
            return next(self._sentences(job, [as_batch([sentences])]))
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "parse takes sentences: use fastparse.read(path), fastparse.Sentence(conllu) or parse_text"
            )
        return self._sentences(job, as_batches(sentences))

    def parse_text(
        self,
        text: str,
        *,
        threads: int = 1,
        lines: bool = False,
        tokenized: bool = False,
        confidence: bool = False,
        lexicon: WordLists = None,
    ) -> Iterator[Sentence]:
        """The parsed sentences of raw text, lazily."""
        if not isinstance(text, str):
            raise TypeError(f"parse_text takes one string, not {type(text).__name__}")
        options = Options(
            threads=threads,
            text=True,
            lines=lines,
            tokenized=tokenized,
            confidence=confidence,
            lexicon=_lexicon(lexicon),
        )
        job = make_job(self._pipeline, options, as_sentences=True)
        return self._sentences(job, job.batches_of_text(text))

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
        scheduler: str | None = None,
        overwrite: bool = False,
        lexicon: WordLists = None,
    ) -> None:
        """Parse files into a file or a folder, as `fastparse parse` does. This is the fastest way."""
        lexicon = as_paths(lexicon or ())
        options = Options(
            threads=threads,
            encoding=encoding,
            text=text,
            lines=lines,
            tokenized=tokenized,
            retag=retag,
            confidence=confidence,
            kbest=kbest,
            keep_arcs=keep_arcs,
            format=format,
            scheduler=scheduler,
            overwrite=overwrite,
            lexicon=_lexicon(lexicon, encoding),
        )
        refuse_to_overwrite(target, lexicon)
        parse = self._parse_into_folder if is_folder(target) else self._parse_into_file
        parse(as_paths(source), target, make_job(self._pipeline, options))

    def save(self, path: FilePath) -> None:
        """Write the model file. An existing file is replaced only when the new one is whole."""
        with replace_atomically(path) as stream:
            write_model(self._pipeline, stream)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._stored,)

    @functools.cached_property
    def _stored(self) -> bytes:
        write_model(self._pipeline, stream := io.BytesIO())
        return stream.getvalue()

    def _parse_into_file(self, paths: list[FilePath], target: FilePath, job: Job) -> None:
        batches = job.batches(sources_of_file(paths, target, job))
        with (
            self._workers(job) as workers,
            open_output(target) as stream,
            Progress(to_terminal=target == STANDARD_STREAM and sys.stdout.isatty()) as progress,
        ):
            outputs = Collector(job.options, self._warned, progress).collected(workers.parse(batches))
            stream.writelines(output.text for output in outputs)

    def _parse_into_folder(self, paths: list[FilePath], target: FilePath, job: Job) -> None:
        from fastparse.runner.folder import opened_folder

        with (
            opened_folder(target, paths, job, fingerprint(self._pipeline)) as folder,
            self._workers(job) as workers,
            Progress() as progress,
        ):
            folder.fill(workers, Collector(job.options, self._warned, progress), progress)

    def _sentences(self, job: Job, batches: Iterable[Batch]) -> Iterator[Sentence]:
        with on_threads(job) as workers:
            for output in Collector(job.options, self._warned).collected(workers.parse(batches)):
                yield from as_sentences(output.text, output.n_fields)

    def _workers(self, job: Job) -> contextlib.AbstractContextManager[Workers]:
        if job.options.scheduler is None:
            return on_threads(job)
        require("distributed", "--scheduler needs Dask", "dask")
        from fastparse.runner.cluster import on_cluster

        return on_cluster(self._stored, job.options)


def _lexicon(word_lists: WordLists, encoding: str = "utf-8") -> Lexicon | None:
    if not word_lists:
        return None
    from fastparse.resources.reading import read_lexicon

    return read_lexicon(as_paths(word_lists), encoding)


@functools.lru_cache(maxsize=2)  # a pool of processes sends the parser again with each task
def _unpickled(stored: bytes) -> Parser:
    return Parser(read_stream(io.BytesIO(stored), "the pickled parser"))


def load(path: FilePath | None = None, *, device: str = "cpu") -> Parser:
    """Open a model file, or a bundled English model: en-fast, the default, or en-accurate."""
    pipeline = read_model(path)
    pipeline.move_to(device)
    return Parser(pipeline)
