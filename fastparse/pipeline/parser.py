"""The Parser: a trained model applied to sentences, streams and files."""

import contextlib
import functools
import io
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, overload

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import (
    STANDARD_STREAM,
    FilePath,
    as_paths,
    open_output,
    refuse_to_overwrite,
    replace_atomically,
)
from fastparse.errors import FastparseError, require
from fastparse.pipeline.folder import Folder, files_in, is_folder
from fastparse.pipeline.jobs import DependencyJob, Job, Options, make_job
from fastparse.pipeline.model_file import BUNDLED, Pipeline, fingerprint, read_model, read_stream, write_model
from fastparse.pipeline.progress import Progress
from fastparse.pipeline.workers import Workers, check_threads, on_threads
from fastparse.sentence import Sentence, as_batch, as_batches, as_sentences


class Parser:
    """Made by `fastparse.train` or `fastparse.load`. Threads may share one, and it can be pickled."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._jobs: dict[Options, Job] = {}  # kept, so that each warns only once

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
        job = self._job(Options(retag=retag, confidence=confidence, keep_arcs=keep_arcs), threads)
        if isinstance(sentences, Sentence):
            return next(_sentences(job, [as_batch([sentences])], 1))
        if isinstance(sentences, str | bytes | os.PathLike):
            raise TypeError(
                "parse takes sentences: use fastparse.read(path), fastparse.Sentence(conllu) or parse_text"
            )
        return _sentences(job, as_batches(sentences), threads)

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
        if not isinstance(text, str):
            raise TypeError(f"parse_text takes one string, not {type(text).__name__}")
        job = self._job(Options(text=True, lines=lines, tokenized=tokenized, confidence=confidence), threads)
        assert isinstance(job, DependencyJob)
        return _sentences(job, job.chunks_of_text(text), threads)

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
    ) -> None:
        """Parse files into a file or a folder, as `fastparse parse` does. This is the fastest way."""
        options = Options(encoding, format, text, lines, tokenized, retag, confidence, kbest, keep_arcs)
        job, paths = self._job(options, threads), as_paths(source)
        if is_folder(target):
            folder = Folder(target, paths, job, fingerprint(self._pipeline), options)
            with self._workers(options, threads, scheduler) as workers, Progress() as progress:
                folder.fill(workers, progress)
            return
        paths = [path for path, _ in files_in(paths, target)]
        refuse_to_overwrite(target, [path for path in paths if not job.keeps_kind(path)])
        chunks = job.chunks(paths)
        with (
            self._workers(options, threads, scheduler) as workers,
            Progress(to_terminal=target == STANDARD_STREAM and sys.stdout.isatty()) as progress,
            open_output(target) as stream,
        ):
            stream.writelines(workers.parse(progress.counted(chunks)))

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

    def _job(self, options: Options, threads: int = 1) -> Job:
        check_threads(threads)
        if options not in self._jobs:
            self._jobs[options] = make_job(self._pipeline, options)
        return self._jobs[options]

    def _workers(
        self, options: Options, threads: int, scheduler: str | None
    ) -> contextlib.AbstractContextManager[Workers]:
        if scheduler is None:
            return on_threads(self._job(options).parse, threads)
        if threads > 1:
            raise FastparseError("the workers of a scheduler have their own threads; leave out --threads")
        require("distributed", "--scheduler needs Dask", "dask")
        from fastparse.pipeline.cluster import on_cluster

        return on_cluster(scheduler, self._stored, options)


def _sentences(job: Job, batches: Iterable[Batch], threads: int) -> Iterator[Sentence]:
    widths: deque[int] = deque()  # a sentence's number of fields is not in its text

    def noted() -> Iterator[Batch]:
        for batch in batches:
            widths.append(batch.n_fields)
            yield batch

    with on_threads(job.parse, threads) as workers:
        for parsed in workers.parse(noted()):
            yield from as_sentences(parsed, widths.popleft())


@functools.lru_cache(maxsize=2)  # a pool of processes sends the parser again with each task
def _unpickled(stored: bytes) -> Parser:
    return Parser(read_stream(io.BytesIO(stored), "the pickled parser"))


def load(path: FilePath | None = None, *, device: str = "cpu") -> Parser:
    """Open a model file, or the English model that comes with fastparse."""
    pipeline = read_model(BUNDLED if path is None else path)
    pipeline.parser.move_to(device)
    return Parser(pipeline)
