"""Makes the standard streams alike on every system, even if the caller closed them, as with `>&-`."""

import contextlib
import errno
import io
import os
import sys


class _ClosedOutput(io.RawIOBase):
    """Fails only if written to. Without it, click would drop a command's results and report success."""

    def writable(self) -> bool:
        return True

    def write(self, data: object) -> int:
        raise OSError(errno.EBADF, "standard output is closed")


def replace_closed_streams() -> None:
    """Put a stand-in in the place of each standard stream that the caller has closed."""
    # A new file gets the lowest free descriptor. An output that got 2 would receive libraries' warnings.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            os.open(os.devnull, os.O_RDWR)
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(_ClosedOutput(), "utf-8", write_through=True)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115  (for the life of the process)


def write_utf8() -> None:
    """Make redirected output UTF-8 with LF.

    Windows would write a code page that lacks most letters, and CRLF.
    """
    if sys.platform == "win32":
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors, newline="\n")


def abandon_output() -> None:
    """Close standard output after a failure, and drop what cannot be written, as on a full disk.

    Python would try again as it exits, print a second error, and change the exit status to 120.
    """
    with contextlib.suppress(OSError):
        sys.stdout.close()
