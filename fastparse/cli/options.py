"""Holds the options and checks that several commands share."""

import logging
from collections.abc import Callable, Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem

from fastparse.drawing.text import visible_lines

PATH = click.Path(readable=False)  # checks nothing, but lets the shell complete it
Decorator = Callable[[Any], Any]
Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def among(names: Iterable[str]) -> Completer:
    return lambda context, parameter, typed: [
        CompletionItem(name) for name in names if name.startswith(typed)
    ]


def presets(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from fastparse.components.presets import PRESETS

    return among(PRESETS)(context, parameter, typed)


def template_files(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from fastparse.templates.template_set import shipped_names

    return among(shipped_names())(context, parameter, typed) or [CompletionItem(typed, type="file")]


def models(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    from fastparse.languages.bundled import NAMES
    from fastparse.languages.home import installed_codes

    # Only after the language, or no file that starts with its letters could be completed.
    has_language = "-" in typed or "_" in typed
    named = among([*NAMES, *installed_codes()])(context, parameter, typed) if has_language else []
    return named or [CompletionItem(typed, type="file")]


def path(*names: str, metavar: str = "FILE", type: click.Path = PATH, **settings: Any) -> Decorator:
    return click.option(*names, metavar=metavar, type=type, **settings)


def model(*names: str, **settings: Any) -> Decorator:
    return path(*names, metavar="MODEL", shell_complete=models, **settings)


def choice(name: str, metavar: str, values: Iterable[str], help: str) -> Decorator:
    """Return an option whose values the shell can complete. They are checked where they are used."""
    return click.option(name, metavar=metavar, shell_complete=among(values), help=help)


encoding = click.option(
    "--encoding", default="utf-8", show_default=True, metavar="E", help="The encoding of the main inputs."
)
device = click.option(
    "--device", default="cpu", show_default=True, metavar="D", help="Where PyTorch runs a network: cuda, say."
)
format = choice(
    "--format",
    "F",
    ["conllu", "brackets"],
    help="conllu or brackets. [default: brackets for .ptb, .mrg and .tree]",
)
overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace the output, even if it is another kind of file."
)


def _show_more(context: click.Context, parameter: click.Parameter, is_verbose: bool) -> None:
    if is_verbose:
        logging.getLogger("fastparse").setLevel(logging.DEBUG)


verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_show_more,
    help="Print each epoch's time and its scores on dev.",
)
sentence = click.option(
    "--sentence", type=click.IntRange(1), metavar="N", help="Only this one, counted from 1. [default: all]"
)


def lexicon(help: str) -> Decorator:
    return path("--lexicon", multiple=True, help=help)


def output_or_stdout(help: str) -> Decorator:
    return path("-o", "--output", metavar="OUT", default="-", help=help)


def preset(help: str, *names: str, **settings: Any) -> Decorator:
    return click.option("--preset", *names, metavar="NAME", shell_complete=presets, help=help, **settings)


templates = click.option(
    "--templates",
    metavar="NAME|PATH",
    shell_complete=template_files,
    multiple=True,
    help="Shipped feature templates, or your own file; one for each step.",
)
stored_lexicon = lexicon(
    "A word list to store in the model: form, lemma, UPOS and FEATS. Repeat it for several."
)
unlabelled = path(
    "--unlabelled",
    "--unlabeled",
    multiple=True,
    help="Plain text or a folder of it, to learn word clusters, forms and abbreviations from. Repeatable.",
)
adapt = path(
    "--adapt",
    metavar="TEXT",
    multiple=True,
    help="Your own plain text or a folder of it, for a teacher to label and the model to learn from. It "
    "takes an hour or more, and the default preset is then bilstm. Repeatable.",
)


def echo(text: str, err: bool = False) -> None:
    """Print lines that may quote a user's files or their names, with control characters made harmless."""
    click.echo(visible_lines(text), err=err)


def write(output: str, pieces: Iterable[str]) -> None:
    from fastparse.files.streams import open_output

    with open_output(output) as stream:
        stream.writelines(piece.encode(errors="replace") for piece in pieces)
