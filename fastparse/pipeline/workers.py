"""Where chunks are parsed: here, or on threads. Results come in order, and memory is bounded."""

import contextlib
import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from fastparse.errors import FastparseError
from fastparse.pipeline.jobs import Chunk

MAX_THREADS = 256


class Promise(Protocol):
    def result(self) -> bytes: ...


class _Later(NamedTuple):
    result: Callable[[], Any]


class Workers(NamedTuple):
    submit: Callable[[Chunk], Promise]
    capacity: int  # how many chunks to have under way

    def promises(self, chunks: Iterable[Chunk | Exception | None]) -> Iterator[Promise | Exception | None]:
        """One for each chunk. Anything else is a mark, and keeps its place."""
        running: deque[Promise | Exception | None] = deque()
        for chunk in chunks:
            running.append(chunk if chunk is None or isinstance(chunk, Exception) else self.submit(chunk))
            while len(running) > self.capacity:
                yield running.popleft()
        yield from running

    def parse(self, chunks: Iterable[Chunk]) -> Iterator[bytes]:
        for promise in self.promises(until_fault(chunks)):
            if isinstance(promise, Exception):
                raise promise
            assert promise
            yield promise.result()


def until_fault(chunks: Iterable[Chunk]) -> Iterator[Chunk | Exception]:
    """So that what came before a fault in the input is still delivered."""
    try:
        yield from chunks
    except Exception as error:
        yield error


@contextlib.contextmanager
def on_threads(parse: Callable[[Chunk], bytes], threads: int) -> Iterator[Workers]:
    if threads == 1:
        yield Workers(lambda chunk: _Later(functools.partial(parse, chunk)), 0)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        yield Workers(lambda chunk: pool.submit(parse, chunk), 2 * threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def check_threads(threads: int) -> None:
    if not 1 <= threads <= MAX_THREADS:
        raise FastparseError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
