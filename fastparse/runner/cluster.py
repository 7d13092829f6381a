"""Parses batches on a Dask cluster. This process reads and writes, so the workers need none of the files."""

import contextlib
import functools
import importlib.util
import io
import logging
import uuid
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from fastparse.corpus.batch import Batch
from fastparse.errors import FastparseError
from fastparse.runner.jobs import Output, make_job
from fastparse.runner.workers import Workers
from fastparse.settings.options import Options
from fastparse.storage.model_file import read_stream

_SECONDS_TO_CONNECT = 10
_LEAST_CAPACITY = 8

log = logging.getLogger(__name__)


class _Model(WorkerPlugin):  # type: ignore[misc]
    """The scheduler keeps a plugin, and gives it once to each worker, also to one that joins later."""

    def __init__(self, stored: bytes, options: Options) -> None:
        self.stored, self.options = stored, options

    def setup(self, worker: Any) -> None:
        self.job = make_job(read_stream(io.BytesIO(self.stored), "the model that was sent"), self.options)


def _parse(batch: Batch, model: str) -> Output:
    output: Output = get_worker().plugins[model].job.parse(batch)
    return output


@contextlib.contextmanager
def on_cluster(stored: bytes, options: Options) -> Iterator[Workers]:
    address = options.scheduler
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FastparseError(f"{address}: no Dask scheduler answers here ({error})") from None
    with client:
        # A worker that joins and cannot load the plugin dies unseen, so the first is checked before it.
        if not client.nthreads():
            log.info("%s: waiting for workers", address)
            client.wait_for_workers(1)
        _check_installed(client)
        with _registered(client, _Model(stored, options)) as model:
            threads = sum(client.nthreads().values())

            # A task holds its own batch, so the scheduler can give it to another worker if one dies.
            def submit(batch: Batch) -> Any:
                return client.submit(functools.partial(_parse, batch, model), key=f"parse-{uuid.uuid4().hex}")

            try:
                yield Workers(submit, max(2 * threads, _LEAST_CAPACITY))
            except KilledWorker:
                raise FastparseError(
                    f"{address}: several workers died on the same sentences; see their logs"
                ) from None
            except CancelledError:
                raise FastparseError(f"{address}: the scheduler was lost") from None


def _check_installed(client: Client) -> None:
    """With a function of the standard library, as none of ours can be sent to a process that lacks us."""
    found = client.run(importlib.util.find_spec, "fastparse")
    found["the scheduler"] = client.run_on_scheduler(importlib.util.find_spec, "fastparse")
    if lacking := [name for name, spec in found.items() if spec is None]:
        raise FastparseError(
            f"{lacking[0]} lacks fastparse; install it on the scheduler and on all the workers"
        )


@contextlib.contextmanager
def _registered(client: Client, plugin: _Model) -> Iterator[str]:
    """The scheduler keeps a plugin even if a worker refuses it, so it is taken back in any case."""
    name = f"fastparse-{uuid.uuid4().hex}"
    try:
        try:
            client.register_plugin(plugin, name=name)
        except Exception as error:  # whatever a worker raised
            cause = str(error).partition("\n")[0]
            raise FastparseError(
                f"a worker cannot take the model; has it this version of fastparse? ({cause})"
            ) from None
        yield name
    finally:
        if client.status == "running":
            with contextlib.suppress(Exception):  # from a worker that never had it
                client.unregister_worker_plugin(name)
