"""Parses chunks on a Dask cluster. This process reads and writes, so the workers need none of the files."""

import contextlib
import functools
import io
import logging
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from fastparse.errors import FastparseError
from fastparse.pipeline.jobs import Chunk, Options, make_job
from fastparse.pipeline.model_file import read_stream
from fastparse.pipeline.workers import Workers

_SECONDS_TO_CONNECT = 10
_LEAST_CAPACITY = 8

log = logging.getLogger(__name__)


class _Model(WorkerPlugin):  # type: ignore[misc]
    """The scheduler keeps a plugin, and gives it once to each worker, also to one that joins later."""

    def __init__(self, stored: bytes, options: Options) -> None:
        self.stored, self.options = stored, options

    def setup(self, worker: Any) -> None:
        self.job = make_job(read_stream(io.BytesIO(self.stored), "the model that was sent"), self.options)


def _parse(chunk: Chunk, model: str) -> bytes:
    parsed: bytes = get_worker().plugins[model].job.parse(chunk)
    return parsed


class _Parcel:
    """Keeps Dask from searching a list of trees for tasks."""

    def __init__(self, chunk: Chunk, model: str) -> None:
        self.parse = functools.partial(_parse, chunk, model)


def _open(parcel: _Parcel) -> bytes:
    return parcel.parse()


@contextlib.contextmanager
def on_cluster(address: str, stored: bytes, options: Options) -> Iterator[Workers]:
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FastparseError(f"{address}: no Dask scheduler answers here ({error})") from None
    name = f"fastparse-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(_Model(stored, options), name)
        except ImportError as error:
            raise FastparseError(
                f"{address}: install fastparse on the scheduler and the workers ({error})"
            ) from None
        if not (threads := sum(client.nthreads().values())):
            log.info("%s: waiting for workers", address)
        try:
            # A task holds its own chunk, so the scheduler can give it to another worker if one dies.
            yield Workers(
                lambda chunk: client.submit(_open, _Parcel(chunk, name), key=f"parse-{uuid.uuid4().hex}"),
                max(2 * threads, _LEAST_CAPACITY),
            )
        except KilledWorker:
            raise FastparseError(
                f"{address}: several workers died on the same sentences; see their logs"
            ) from None
        except CancelledError:
            raise FastparseError(f"{address}: the scheduler was lost") from None
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(name)
