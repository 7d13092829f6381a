"""Parses many files into a folder, one output for each. An output is whole or absent, so a run can resume."""

import collections
import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fastparse.corpus.files import STANDARD_STREAM, FilePath, open_output
from fastparse.errors import FastparseError
from fastparse.pipeline.jobs import Chunk, Job, Options
from fastparse.pipeline.ledger import Ledger, Origin
from fastparse.pipeline.progress import Progress
from fastparse.pipeline.workers import Promise, Workers, until_fault

log = logging.getLogger(__name__)


def is_folder(target: FilePath) -> bool:
    return target != STANDARD_STREAM and (os.fspath(target).endswith(("/", os.sep)) or os.path.isdir(target))


def files_in(paths: Sequence[FilePath], output: FilePath) -> Iterator[tuple[FilePath, Path]]:
    """Each file, and its name below the folder that was named. Hidden files and the output are left out."""
    for path in paths:
        if not is_folder(path):
            yield path, Path(Path(path).name)
            continue
        own, outputs = Path(path).resolve(strict=True), Path(output).resolve()
        if own == outputs:
            raise FastparseError(f"{path}: the output would lie among the input; name another folder")
        names = (each.relative_to(own) for each in own.rglob("*") if not each.is_relative_to(outputs))
        shown = []
        for name in sorted(name for name in names if not any(part[0] == "." for part in name.parts)):
            if (own / name).is_file():
                shown.append(name)
            elif (own / name).is_symlink():
                log.warning("%s: a link to a folder or to nothing, so it is left out", Path(path, name))
        if not shown:
            raise FastparseError(f"{path}: the folder holds no files")
        yield from ((Path(path, name), name) for name in shown)


class Folder:
    """`model` is a fingerprint. Outputs from another model or other options are not mixed in."""

    def __init__(
        self, path: FilePath, sources: Sequence[FilePath], job: Job, model: int, options: Options
    ) -> None:
        self._path, self._job = Path(path), job
        pairs = self._outputs(sources)
        self._ledger = Ledger(self._path, model, options)
        self._origins = {target: Origin.of(source, options) for target, source in pairs.items()}
        self.waiting = {
            target: source
            for target, source in pairs.items()
            if not self._ledger.holds(target, self._origins[target])
        }
        if skipped := len(pairs) - len(self.waiting):
            log.info("skipping %d of %d files, which are finished", skipped, len(pairs))

    def fill(self, workers: Workers, progress: Progress) -> None:
        """All files are one stream, which keeps the workers busy. A faulty file does not stop the others."""

        def chunks() -> Iterator[Chunk | Exception | None]:
            for source in self.waiting.values():
                yield from until_fault(progress.counted(self._job.chunks([source])))
                yield None

        promises, failed = workers.promises(chunks()), 0
        for number, target in enumerate(self.waiting, 1):
            own = iter(promises.__next__, None)
            try:
                with self._ledger.making(target, self._origins[target]):
                    self._write(target, own)
                progress.finished(number, len(self.waiting), target)
            except FastparseError as error:
                log.warning("%s", error)
                failed += 1
                collections.deque(own, maxlen=0)  # the rest of that file
        if failed:
            raise FastparseError(
                f"{failed} of {len(self.waiting)} files were not parsed; mend them and run again"
            )

    def _write(self, target: Path, promises: Iterator[Promise | Exception]) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open_output(target) as stream:
            for promise in promises:
                if isinstance(promise, OSError):  # of the input, unlike a full disk
                    raise FastparseError(f"{self.waiting[target]}: {promise.strerror}")
                if isinstance(promise, Exception):
                    raise promise
                stream.write(promise.result())

    def _outputs(self, sources: Sequence[FilePath]) -> dict[Path, FilePath]:
        if STANDARD_STREAM in sources:
            raise FastparseError(f"{self._path}: an output folder takes named files, not standard input")
        pairs: dict[Path, FilePath] = {}
        inputs = [*files_in(sources, self._path)]
        taken = {Path(source).resolve(strict=True) for source, _ in inputs}
        for source, name in inputs:
            packing = name.suffix if name.suffix.lower() in (".gz", ".xz") else ""
            stem = name.with_suffix("") if packing else name
            # Only a word is an extension: part.001 and part.002 stay apart.
            stem = stem.with_suffix("") if stem.suffix[1:].isalpha() else stem
            target = self._path / f"{stem}{self._job.extension}{packing}"
            if target.resolve() in taken:
                raise FastparseError(f"{target}: the output would replace an input; name another folder")
            if not os.path.samefile(pairs.setdefault(target, source), source):
                raise FastparseError(
                    f"{target}: both {pairs[target]} and {source} would go here; "
                    "rename one, or name a folder that holds both"
                )
        return pairs
