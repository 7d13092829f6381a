"""Parses many files into a folder, one output for each. An output is whole or absent, so a run can resume."""

import collections
import contextlib
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import filelock

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import FilePath, compressing, replace_atomically
from fastparse.errors import FastparseError
from fastparse.runner.collector import Collector
from fastparse.runner.jobs import Job, Output
from fastparse.runner.ledger import Contents, Ledger, Origin, Record
from fastparse.runner.progress import Progress
from fastparse.runner.sources import sources_of_folder
from fastparse.runner.workers import Promise, Workers, until_fault

_LOCK = ".fastparse.lock"

log = logging.getLogger(__name__)


class _Task(NamedTuple):
    source: FilePath
    origin: Origin
    target: Path
    stamp: tuple[int, int] | None  # of the target, when it was found fit to be replaced


@contextlib.contextmanager
def opened_folder(
    path: FilePath, sources: Sequence[FilePath], job: Job, fingerprint: dict[str, int]
) -> Iterator["Folder"]:
    """One run at a time has a folder. The system lets go of the lock if that run is killed."""
    folder = Path(path)
    pairs = _sources_by_target(sources, folder, job.extension)
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise FastparseError(
            f"{path}: another run is writing to this folder; wait for it, or name another folder"
        ) from None
    try:
        yield Folder(folder, pairs, job, Ledger(folder, fingerprint, job.options))
    finally:
        lock.release()


class Folder:
    """Before any work is done, it decides of each output whether to skip it, to make it, or to stop."""

    def __init__(self, path: Path, pairs: dict[Path, FilePath], job: Job, ledger: Ledger) -> None:
        self._job, self._ledger, self._waiting = job, ledger, list[_Task]()
        if ledger.is_of_another_run and not job.options.overwrite:
            raise FastparseError(
                f"{path}: its files come from another model or other flags; "
                "name another folder, or add --overwrite to replace them"
            )
        if ledger.is_of_another_run:
            for records in ledger.records.values():
                records[:] = [record.outdated() for record in records]
        for target, source in pairs.items():
            task = _Task(source, Origin.of(source, job.options), target, _stamp(target))
            if not self._is_finished(task):
                self._waiting.append(task)
        ledger.begin()
        left = [
            each for each, records in ledger.records.items() if each not in pairs and records[-1].is_outdated
        ]
        if left:
            log.warning("%s: left from another model or other flags; such files: %d", left[0], len(left))
        if skipped := len(pairs) - len(self._waiting):
            log.info("skipping %d of %d files, which are finished", skipped, len(pairs))

    def fill(self, workers: Workers, collector: Collector, progress: Progress) -> None:
        """All files are one stream, which keeps the workers busy. A faulty file does not stop the others."""

        def batches() -> Iterator[Batch | Exception | None]:
            for task in self._waiting:
                yield from until_fault(self._job.batches([task.source]))
                yield None

        promises, failed = workers.promises(batches()), 0
        for number, task in enumerate(self._waiting, 1):
            own = iter(promises.__next__, None)
            try:
                self._write(task, collector.collected(_outputs(task, own)))
                progress.finished(number, len(self._waiting), task.target)
            except FastparseError as error:
                log.warning("%s", error)
                failed += 1
                collections.deque(own, maxlen=0)  # the rest of that file
        if failed:
            raise FastparseError(
                f"{failed} of {len(self._waiting)} files were not parsed; mend them and run again"
            )

    def _is_finished(self, task: _Task) -> bool:
        """False if the target is ours to make. Raises if that would lose something."""
        target, origin, ledger = task.target, task.origin, self._ledger
        if task.stamp is None:
            return False
        if not (records := ledger.records.get(target)):
            return self._may_replace(target, "this file is from elsewhere")
        own = ledger.own_record(target, trust_times=records[-1].origin.state == origin.state)
        record = own or records[-1]
        if not _is_same_source(origin, record.origin):
            cause = f"this comes from {record.origin.path}, and {origin.path} would replace it"
            return self._may_replace(target, cause)
        is_current, is_empty = record.origin.state == origin.state, task.stamp[0] == 0
        records[:] = [record._replace(origin=record.origin._replace(path=origin.path))]
        if own:
            return is_current
        if record.contents is None:  # whether it has been edited is not known
            if is_empty or is_current:
                return not is_empty
            return self._may_replace(
                target, "its source has changed or its run was cut off, and it may be edited"
            )
        if is_empty or not is_current or self._job.options.overwrite:
            change = "emptied" if is_empty else "changed"
            return self._may_replace(target, f"this output has been {change} since it was written")
        log.warning("%s: changed since it was written, and kept; --overwrite would replace it", target)
        return True

    def _may_replace(self, target: Path, cause: str) -> bool:
        if not self._job.options.overwrite:
            raise FastparseError(
                f"{target}: {cause}; move it, name another folder, or add --overwrite to replace it"
            )
        return False

    def _write(self, task: _Task, outputs: Iterator[Output]) -> None:
        task.target.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(task.target) as raw:
            with compressing(raw, task.target) as stream:
                stream.writelines(output.text for output in outputs)
            raw.flush()
            self._ledger.note(task.target, Record(task.origin, Contents.of(raw.name)))
            if _stamp(task.target) not in (None, task.stamp):
                raise FastparseError(f"{task.target}: this file was changed during the run, so it is kept")


def _outputs(task: _Task, promises: Iterator[Promise | Exception]) -> Iterator[Output]:
    for promise in promises:
        if isinstance(promise, OSError):  # of the input, unlike a full disk
            raise FastparseError(f"{task.source}: {promise.strerror}")
        if isinstance(promise, Exception):
            raise promise
        yield promise.result()


def _stamp(path: Path) -> tuple[int, int] | None:
    if not os.path.exists(path):
        return None
    if not path.is_file():
        raise FastparseError(f"{path}: an output would go here, but this is not a file")
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


def _is_same_source(new: Origin, old: Origin) -> bool:
    """A file of the same name in another corpus is not."""
    if os.path.exists(old.path):
        return os.path.samefile(old.path, new.path)
    return new.state.split()[:2] == old.state.split()[:2]  # it has moved, with its size and time


def _sources_by_target(sources: Sequence[FilePath], folder: Path, extension: str) -> dict[Path, FilePath]:
    pairs: dict[Path, FilePath] = {}
    inputs = [*sources_of_folder(sources, folder)]
    taken = {Path(source).resolve(strict=True) for source, _ in inputs}
    for source, name in inputs:
        target = folder / _output_name(name, extension)
        if Path(os.path.realpath(target)) in taken:
            raise FastparseError(f"{target}: the output would replace an input; name another folder")
        if not os.path.samefile(pairs.setdefault(target, source), source):
            raise FastparseError(
                f"{target}: both {pairs[target]} and {source} would go here; "
                "rename one, or name a folder that holds both"
            )
    return pairs


def _output_name(name: Path, extension: str) -> str:
    packing = name.suffix if name.suffix.lower() in (".gz", ".xz") else ""
    stem = name.with_suffix("") if packing else name
    if stem.suffix[1:].isalpha():  # only a word is an extension: part.001 and part.002 stay apart
        stem = stem.with_suffix("")
    return f"{stem}{extension}{packing}"
