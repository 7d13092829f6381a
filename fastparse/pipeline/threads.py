"""Runs a function over a stream on several threads, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from fastparse.errors import FastparseError

MAX_THREADS = 256
Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    if not 1 <= threads <= MAX_THREADS:
        raise FastparseError(f"threads must be from 1 to {MAX_THREADS}, not {threads}")
    return map(function, items) if threads == 1 else _pooled(function, items, threads)


def _pooled(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    failure = None
    try:
        source = iter(items)
        while True:
            try:
                running.append(pool.submit(function, next(source)))
            except StopIteration:
                break
            except Exception as error:  # as on one thread, what came before a fault is still delivered
                failure = error
                break
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
        if failure:
            raise failure
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
