"""What an output folder was made from, so that a rerun skips only what it would make the same."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from fastparse.corpus.files import FilePath, replace_atomically
from fastparse.errors import FastparseError
from fastparse.pipeline.jobs import Options

_NAME = ".fastparse.jsonl"


class Origin(NamedTuple):
    path: str
    state: str  # its size and time, and how it was read

    @classmethod
    def of(cls, source: FilePath, options: Options) -> Self:
        facts = os.stat(source)
        state = f"{facts.st_size} {facts.st_mtime_ns} {options.encoding} {options.format}"
        return cls(os.path.realpath(source), state.lower())


class Ledger:
    """One line for the model and the flags, then lines for the outputs. A later line wins."""

    def __init__(self, folder: Path, model: int, options: Options) -> None:
        self._folder, self._path, self._origins = folder, folder / _NAME, dict[Path, Origin]()
        flags = options._replace(encoding="", format=None)._asdict()
        recipe = {"model": model} | {name: int(value) for name, value in flags.items() if value}
        first, *lines = self._path.read_bytes().split(b"\n") if self._path.exists() else [b""]
        for line in lines:
            with contextlib.suppress(ValueError):  # the run ended within this line
                name, *origin = json.loads(line)
                if (folder / name).exists():
                    self._origins[folder / name] = Origin(*origin)
        if first != _encoded(recipe):
            if self._origins:
                raise FastparseError(
                    f"{folder}: its files come from another model or other flags; "
                    "name another folder, or delete them"
                )
            folder.mkdir(parents=True, exist_ok=True)
            with replace_atomically(self._path) as stream:
                stream.write(_encoded(recipe))

    def holds(self, target: Path, origin: Origin) -> bool:
        """An input may have moved since, but must not take the output of another that is still there."""
        if not (old := self._origins.get(target)):
            if target.exists():
                raise FastparseError(
                    f"{target}: this file is from elsewhere; move it, or name another folder"
                )
            return False
        if os.path.exists(old.path) and not os.path.samefile(old.path, origin.path):
            raise FastparseError(
                f"{target}: this comes from {old.path}, and {origin.path} would replace it; "
                "name another folder"
            )
        return old.state == origin.state

    @contextlib.contextmanager
    def making(self, target: Path, origin: Origin) -> Iterator[None]:
        """The output is claimed first, so that no moment leaves it looking like someone else's."""
        self._note(target, origin._replace(state="begun"))
        yield
        self._note(target, origin)

    def _note(self, target: Path, origin: Origin) -> None:
        with self._path.open("ab") as stream:
            stream.write(b"\n" + _encoded([target.relative_to(self._folder).as_posix(), *origin]))


def _encoded(value: Any) -> bytes:
    return json.dumps(value).encode()
