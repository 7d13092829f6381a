"""Defines `fastparse get`."""

from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from fastparse.cli import options
from fastparse.errors import FastparseError

if TYPE_CHECKING:
    from fastparse.languages.catalogue import Entry

_SHOWN_SCORES = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")


def _codes(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """Complete the code of a treebank that a model can be trained on."""
    from fastparse.languages.catalogue import entries

    return options.among(entry.code for entry in entries() if entry.can_train)(context, parameter, typed)


@click.command()
@click.argument("words", metavar="[NAME]", nargs=-1, shell_complete=_codes)
@options.preset("One of those of `fastparse train`. [default: beam]")
@options.templates
@options.stored_lexicon
@options.unlabelled
@options.adapt
@click.option(
    "--also",
    metavar="NAME",
    multiple=True,
    shell_complete=_codes,
    help="Another treebank of the language to learn from. Repeat it for several.",
)
@options.verbose
@click.option("--list", "lists", is_flag=True, help="Show the treebanks whose names hold NAME, or all.")
@click.option("--where", is_flag=True, help="Show where models and treebanks are kept.")
@click.option("--remove", is_flag=True, help="Remove NAME's model, and its treebank's files.")
@click.option(
    "--clear-cache", is_flag=True, help="Remove the files of all treebanks, or NAME's, and no model."
)
def get(
    words: tuple[str, ...], lists: bool, where: bool, remove: bool, clear_cache: bool, **flags: Any
) -> None:
    """Download a treebank of Universal Dependencies, and train a model for raw text on it.

    NAME is a language, such as fr or French, or a treebank, such as fr_sequoia. Afterwards,
    `fastparse parse --text -m NAME` uses the model.
    """
    name, tasks = " ".join(words), [lists, where, remove, clear_cache, any(flags.values())]
    if sum(tasks) > 1:
        raise click.UsageError("--list, --where, --remove and --clear-cache each go without other flags")
    if lists:
        _list(name)
    elif where:
        _show_places(name)
    elif not name and not clear_cache:
        raise click.UsageError("name a language or a treebank, as in: fastparse get fr; --list shows all")
    elif remove or clear_cache:
        _remove(name, keep_models=clear_cache)
    else:
        _install(name, flags)


def _install(name: str, flags: dict[str, Any]) -> None:
    """Install a model, and print its credits, its scores and how to use it."""
    from fastparse.components.component import ADAPTATION, CREDIT
    from fastparse.languages.bundled import NAMES_OF_THE_DEFAULT
    from fastparse.languages.home import model_of
    from fastparse.recipes.get import get, known, title_of_scores

    metadata, entry = get(name, **flags)._pipeline.parser.metadata, known(name)
    credit = metadata.get(CREDIT, {})
    lines = [f"{'treebank' if key == 'name' else key:<10}{value}" for key, value in credit.items()]
    if scores := metadata.get(title := title_of_scores(entry)):
        shown = [f"{key} {scores[key]:.2f}" for key in _SHOWN_SCORES if key in scores]
        lines += [f"scores    {title}: " + ", ".join(shown)]
    if adapted := metadata.get(ADAPTATION):
        lines += ["LAS of    " + ", ".join(f"{title} {score:.2f}" for title, score in adapted.items())]
    is_found_by_language = entry.is_default and entry.language_code not in NAMES_OF_THE_DEFAULT
    short_name = entry.language_code if is_found_by_language else entry.code
    lines += [f"model     {model_of(entry)}", f"use it    fastparse parse --text -m {short_name} FILE"]
    options.echo("\n".join(lines))


def _list(word: str) -> None:
    from fastparse.drawing.text import columns
    from fastparse.languages import catalogue, home

    if not (found := catalogue.search(word)):
        nearest = catalogue.nearest_name(word)
        hint = f"; did you mean '{nearest}'?" if nearest else ""
        raise FastparseError(f"no treebank's name holds '{word}'{hint}")
    rows, installed = (
        [["treebank", "language", "training words", "licence", "notes", "genres"]],
        home.installed_codes(),
    )
    for entry in sorted(found, key=lambda entry: (entry.language, not entry.is_default, entry.code)):
        size = "?" if entry.can_train and not entry.usable_words else f"{entry.usable_words:,}"
        notes = _notes(entry, entry.code in installed)
        rows.append([entry.code, entry.language, size, entry.licence, notes, " ".join(entry.genres)])
    options.echo("\n".join(columns(rows, right=[2])))


def _notes(entry: "Entry", is_installed: bool) -> str:
    notes = {
        "installed": is_installed,
        "default": entry.is_default and entry.can_train,
        "with its test set": entry.is_pooled,
        "too small": not (entry.train_files or entry.is_pooled),
        "no text": not entry.has_text,
        "non-commercial": entry.forbids_commercial_use,
    }
    return ", ".join(note for note, holds in notes.items() if holds)


def _show_places(name: str) -> None:
    from fastparse.languages import home
    from fastparse.recipes.get import known

    if name:
        options.echo(f"model      {home.model_of(known(name))}\ntreebank   {home.files_of(known(name))}")
    else:
        options.echo(f"models     {home.models_folder()}\ntreebanks  {home.treebanks_folder()}")


def _remove(name: str, keep_models: bool) -> None:
    from fastparse.languages.catalogue import entries
    from fastparse.recipes.get import known, remove

    chosen = [known(name)] if name else entries()
    removed = [f"removed {path}" for entry in chosen for path in remove(entry, keep_models)]
    if name and not removed and not keep_models:
        raise FastparseError(f"{chosen[0].code} is not installed; fastparse get --list {name} shows what is")
    options.echo("\n".join(removed) or "no treebank's files were there", err=True)
