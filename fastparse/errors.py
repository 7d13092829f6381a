"""Defines the exceptions for faults in what a user gave us, and helps to word their messages."""

import errno
import importlib.util
import os
from collections.abc import Iterable


class FastparseError(ValueError):
    """Input, templates, settings or a model are bad. The message names the file, the line and the cause.

    >>> import fastparse
    >>> try:
    ...     fastparse.train("docs/sample.conllu", preset="baem")
    ... except fastparse.FastparseError as error:
    ...     print(error)
    unknown preset 'baem'; did you mean 'beam'?
    """


class MissingExtraError(FastparseError):
    """A feature needs an optional dependency that is not installed."""

    pass


class MissingModelError(FileNotFoundError, FastparseError):
    """A name stands for neither a file nor an installed model."""

    def __init__(self, name: "str | os.PathLike[str]", cause: str) -> None:
        super().__init__(errno.ENOENT, cause, os.fspath(name))

    def __reduce__(self) -> tuple[type, tuple[str, str | None]]:
        return type(self), (self.filename, self.strerror)

    def __str__(self) -> str:
        return f"{self.filename}: {self.strerror}"


class TangledTreeError(FastparseError):
    """A tree's arcs cross so much that training on it would take quadratic time. It names no place yet."""


def require(module: str, need: str, extra: str) -> None:
    """Raise an error that names the `extra` to install, unless `module` can be imported.

    `need` opens the message, as in "tables need pyarrow".
    """
    if not importlib.util.find_spec(module):
        raise MissingExtraError(f"{need}; in the clone of fastparse, run: pip install -e '.[{extra}]'")


def error_at(name: str, line: int, cause: str) -> FastparseError:
    """Return an error whose message starts with a file's name and a line number."""
    return FastparseError(f"{name}:{line}: {cause}")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return the end of a message about an unknown name: the nearest choice, or all of them."""
    import difflib

    choices = list(choices)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}"
