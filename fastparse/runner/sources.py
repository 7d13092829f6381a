"""Finds the files that a user's inputs stand for, and keeps an output from destroying any of them."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fastparse.corpus.files import STANDARD_STREAM, FilePath, display_name, is_output, refuse_to_overwrite
from fastparse.errors import FastparseError
from fastparse.runner.jobs import Job

log = logging.getLogger(__name__)


def is_folder(path: FilePath) -> bool:
    return path != STANDARD_STREAM and (os.fspath(path).endswith(("/", os.sep)) or os.path.isdir(path))


def sources_of_file(paths: Sequence[FilePath], output: FilePath, job: Job) -> list[FilePath]:
    """An output may take the place only of an input that was named, and whose text it holds again."""
    named = [path for path in paths if not is_folder(path)]
    refuse_to_overwrite(output, [path for path in named if not job.keeps_kind(path)])
    for path in named if output == STANDARD_STREAM else ():
        if is_output(path, output):
            raise FastparseError(f"{display_name(path)}: the output is redirected into this input; use -o")
    sources: list[FilePath] = []
    for path in paths:
        for source in files_among([path]):
            if not is_folder(path) or not is_output(source, output):
                sources.append(source)
            else:
                _check_is_no_input(source, path, output, job)
    if paths and not sources:
        raise FastparseError(f"{paths[0]}: the folder holds no files but the output")
    return sources


def _check_is_no_input(found: FilePath, folder: FilePath, output: FilePath, job: Job) -> None:
    """The output lies in an input folder. It is left out of the input, unless that loses something."""
    is_empty = os.path.getsize(found) == 0
    if output == STANDARD_STREAM:
        if not is_empty:  # else the shell has just made it
            raise FastparseError(f"{found}: the output is redirected into this input; use -o")
        return
    message = f"{output}: the output would replace an input, as this file lies in {folder}"
    if not (is_empty or job.may_have_written(found)):
        raise FastparseError(f"{message}; name an output elsewhere")
    if not job.options.overwrite:
        raise FastparseError(
            f"{message}; name an output elsewhere or, if it is only an earlier output, add --overwrite"
        )


def sources_of_folder(paths: Sequence[FilePath], output: Path) -> Iterator[tuple[FilePath, Path]]:
    """Each file, and its name below the folder that was named. What lies in the output is left out."""
    for path in paths:
        if path == STANDARD_STREAM:
            raise FastparseError(f"{output}: an output folder takes named files, not standard input")
        if not is_folder(path):
            yield path, Path(Path(path).name)
        elif Path(path).resolve(strict=True) == output.resolve():
            raise FastparseError(f"{path}: the output would lie among the input; name another folder")
        else:
            yield from ((Path(path, name), name) for name in _names_below(path, output.resolve()))


def files_among(paths: Sequence[FilePath]) -> list[FilePath]:
    """A folder stands for the files in it."""
    files: list[FilePath] = []
    for path in paths:
        files += [Path(path, name) for name in _names_below(path)] if is_folder(path) else [path]
    return files


def _names_below(path: FilePath, left_out: Path | None = None) -> list[Path]:
    """Of the files that are not hidden."""
    folder, names = Path(path).resolve(strict=True), []
    is_inside = left_out is not None and left_out.is_relative_to(folder)
    for found in sorted(folder.rglob("*")):
        name = found.relative_to(folder)
        if any(part.startswith(".") for part in name.parts) or (is_inside and left_out in found.parents):
            continue
        if found.is_file():
            names.append(name)
        elif found.is_symlink():
            log.warning("%s: a link to a folder or to nothing, so it is left out", Path(path, name))
    if not names:
        raise FastparseError(f"{path}: the folder holds no files")
    return names
