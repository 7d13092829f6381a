"""The `fastparse` command: turns faults into one message, and the log into lines on stderr."""

import errno
import gc
import logging
import os
from typing import Any

import click

from fastparse.cli.benchmark import benchmark
from fastparse.cli.draw import draw
from fastparse.cli.evaluate import evaluate
from fastparse.cli.info import info
from fastparse.cli.interrupts import stop_promptly
from fastparse.cli.parse import parse
from fastparse.cli.rerank import rerank
from fastparse.cli.templates import templates
from fastparse.cli.trace import trace
from fastparse.cli.train import train
from fastparse.errors import FastparseError


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage(), err=True)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        log, handler = logging.getLogger("fastparse"), _Stderr()
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except FastparseError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory") from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None
        finally:
            log.removeHandler(handler)
            log.setLevel(logging.NOTSET)


@click.group(
    cls=_Group,
    commands=[train, parse, evaluate, rerank, info, draw, trace, templates, benchmark],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="fastparse")
def cli() -> None:
    """Train parsers on treebanks, and parse with them."""


def main() -> None:
    # Idle BLAS threads spin when NumPy loads, and --threads is how we use more cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # else collections during the imports slow the start
    stop_promptly()
    cli(prog_name="fastparse")
