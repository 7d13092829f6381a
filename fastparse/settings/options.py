"""The options of a parse. They are made once, at the public API, and travel as one object."""

import dataclasses
from dataclasses import dataclass

from fastparse.errors import FastparseError
from fastparse.resources.lexicon import Lexicon

MAX_THREADS = 256
MAX_TREES = 256


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `fastparse parse`, under the same names."""

    # How the input is read
    encoding: str = "utf-8"
    format: str | None = None
    text: bool = False
    lines: bool = False
    tokenized: bool = False
    # What the components are asked for
    retag: bool = False
    confidence: bool = False
    kbest: int | None = None
    keep_arcs: bool = False
    lexicon: Lexicon | None = None
    # How the work is done, which changes no byte of the output
    threads: int = 1
    scheduler: str | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if field.type is bool:  # it may be one of NumPy's
                object.__setattr__(self, field.name, bool(getattr(self, field.name)))
        if not 1 <= self.threads <= MAX_THREADS:
            raise FastparseError(f"threads must be from 1 to {MAX_THREADS}, not {self.threads}")
        if self.kbest is not None and not 1 <= self.kbest <= MAX_TREES:
            raise FastparseError(f"kbest must be from 1 to {MAX_TREES}, not {self.kbest}")
        if self.scheduler is not None and self.threads > 1:
            raise FastparseError("the workers of a scheduler have their own threads; leave out --threads")
        if self.is_raw and (self.keep_arcs or self.format):
            raise FastparseError("raw text has no arcs and no format; leave out --keep-arcs and --format")

    @property
    def is_raw(self) -> bool:
        return self.text or self.lines or self.tokenized

    @property
    def requests(self) -> list[str]:
        """The options in use that some component must honour."""
        return [
            name for name in ("retag", "confidence", "kbest", "keep_arcs", "lexicon") if getattr(self, name)
        ]

    @property
    def flags(self) -> dict[str, int]:
        """The options in use that shape the output of every file alike."""
        names = [name for name in ("text", "lines", "tokenized") if getattr(self, name)] + self.requests
        listed = {"lexicon": self.lexicon.checksum} if self.lexicon else {}
        return {name: int(getattr(self, name)) for name in names if name != "lexicon"} | listed
