"""Options and checks that several commands share."""

import os
from collections.abc import Iterable

import click

encoding = click.option(
    "--encoding", default="utf-8", show_default=True, metavar="E", help="The encoding of the input files."
)


def refuse_to_overwrite(output: str, inputs: Iterable[str | None]) -> None:
    for path in inputs:
        if path and os.path.isfile(path) and os.path.exists(output) and os.path.samefile(path, output):
            raise click.ClickException(f"{output}: -o would replace an input with a file of another kind")
