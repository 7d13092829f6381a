"""From the name of a language or a treebank to an installed model, and back."""

import contextlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import filelock

from fastparse.analysis.evaluation import scores_from_raw_text
from fastparse.components.component import CREDIT, HELD_BACK_SCORES, TEST_SCORES
from fastparse.components.registry import load_templates
from fastparse.errors import FastparseError
from fastparse.files.streams import FilePath, as_paths, replace_atomically
from fastparse.languages import catalogue, home
from fastparse.languages.catalogue import Entry
from fastparse.recipes.train import check_arguments, train
from fastparse.runner.parser import Parser, load
from fastparse.sentence import Sentence
from fastparse.storage.model_file import write_model

DEFAULT_PRESET = "beam"
_MANY_WORDS = 200_000

log = logging.getLogger(__name__)
Paths = FilePath | Iterable[FilePath] | None


def get(
    name: str,
    *,
    preset: str | None = None,
    templates: Paths = None,
    lexicon: Paths = None,
    unlabelled: Paths = None,
    also: str | Iterable[str] = (),
    adapt: Paths = None,
) -> Parser:
    """Download a treebank of Universal Dependencies, train a model for raw text on it, and install that.

    Afterwards, `fastparse.load(name)` finds the model. If one is installed already, it is returned as it is,
    unless another argument than `name` is given. Progress goes to the logger "fastparse".

    Args:
        name: A language, such as "fr" or "French", or a treebank, such as "fr_sequoia".
        preset: The kind of parser, such as "fast". The default is "beam".
        templates: The name of shipped feature templates, or a file of your own, or several.
        lexicon: A word list to learn from, or several.
        unlabelled: A file of plain text to learn word clusters from, or several.
        also: Another treebank of the language to learn from, such as "fr_parisstories", or several.
        adapt: A file or a folder of your own plain text, or several. A teacher labels it for the model to
            learn from, which takes an hour or more. The default preset is then "bilstm".

    Returns:
        A `Parser`.

    >>> import fastparse
    >>> parser = fastparse.get("fr_sequoia")
    >>> next(parser.parse_text("La loutre nage", tokenized=True))
    <Sentence 'La loutre nage'>
    """
    entry = trainable(name)
    files = {"templates": templates, "lexicon": lexicon, "unlabelled": unlabelled, "adapt": adapt}
    flags: dict[str, Any] = {flag: as_paths(paths) for flag, paths in files.items() if paths}
    if preset is not None:
        flags["preset"] = preset
    added = _added(entry, [also] if isinstance(also, str) else list(also))
    check_arguments(**flags)
    for each in entry, *added:
        _warn_of_licence(each)
    with _locked(entry):
        if not (flags or added) and (installed := _installed(entry)):
            log.info("%s is installed already; for a new model, give --preset or another flag", entry.code)
            return installed
        home.models_folder().mkdir(parents=True, exist_ok=True)
        with replace_atomically(home.model_of(entry)) as stream:  # opened first, as a bad path costs less now
            parser, test = _trained(entry, added, flags)
            write_model(parser._pipeline, stream)
        if adapt:
            shutil.rmtree(home.work_on(entry))
        # The model is installed before it is scored, so that no failure from here on costs the training.
        try:
            parser._pipeline.parser.metadata[title_of_scores(entry)] = scores_from_raw_text(
                test, parser.parse_text
            )
        except FastparseError as error:
            log.warning("the model is installed, but could not be scored: %s", error)
        else:
            with replace_atomically(home.model_of(entry)) as stream:
                write_model(parser._pipeline, stream)
    return parser


def title_of_scores(entry: Entry) -> str:
    """Return the name under which a model's metadata has its scores."""
    return HELD_BACK_SCORES if entry.is_pooled else TEST_SCORES


def known(name: str) -> Entry:
    if entry := catalogue.named(name):
        return entry
    nearest = catalogue.nearest_name(name)
    advice = f"did you mean '{nearest}'?" if nearest else "fastparse get --list shows all"
    raise FastparseError(f"Universal Dependencies has no language and no treebank named '{name}'; {advice}")


def trainable(name: str) -> Entry:
    if (entry := known(name)).can_train:
        return entry
    lack = (
        "is too small to learn from"
        if entry.has_text
        else "comes without its words, for reasons of copyright"
    )
    if others := catalogue.of_language(entry):
        raise FastparseError(
            f"{entry.repo} {lack}; for {entry.language}, run: fastparse get {others[0].code}"
        )
    raise FastparseError(
        f"{entry.repo} {lack}, and {entry.language} has no better treebank; for a rough model, "
        f"take its test set from {entry.address} and run: "
        f"fastparse train {entry.test_file} --text -o {entry.code}.model"
    )


def remove(entry: Entry, keep_model: bool = False) -> list[Path]:
    """Remove a treebank's cached files and its model, and return what there was."""
    wanted = [home.files_of(entry)] if keep_model else [home.files_of(entry), home.model_of(entry)]
    if not any(map(os.path.lexists, wanted)):
        return []
    with _locked(entry):
        found = [path for path in wanted if os.path.lexists(path)]
        for path in found:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
    return found


@contextlib.contextmanager
def _locked(entry: Entry) -> Iterator[None]:
    """A second run waits, and then finds the work done."""
    home.lock_of(entry).parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(home.lock_of(entry))
    try:
        held = lock.acquire(timeout=0)
    except filelock.Timeout:
        log.info("waiting for another run that is busy with %s", entry.code)
        held = lock.acquire()
    with held:
        yield


def _installed(entry: Entry) -> Parser | None:
    if not home.model_of(entry).is_file():
        return None
    try:
        return load(home.model_of(entry))
    except FastparseError as error:
        raise FastparseError(
            f"{error}; to make it anew, run: fastparse get {entry.code} --preset {DEFAULT_PRESET}"
        ) from None


def _added(entry: Entry, names: Sequence[str]) -> list[Entry]:
    """Return the treebanks that --also names, each once."""
    added = [each for each in dict.fromkeys(map(known, names)) if each != entry]
    for each in added:
        if each.language_code != entry.language_code:
            advice = f"fastparse get --list {entry.language_code} shows those of {entry.language}"
            raise FastparseError(f"--also {each.code} is a treebank of {each.language}; {advice}")
        if not each.has_text:
            raise FastparseError(f"{each.repo} comes without its words, for reasons of copyright")
    return added


def _warn_of_licence(entry: Entry) -> None:
    if entry.forbids_commercial_use:
        other = catalogue.free_alternative(entry)
        way_out = f"; {other.code} ({other.licence}, {other.usable_words:,} words) does not" if other else ""
        log.warning(
            "%s has the licence %s, which forbids commercial use%s", entry.repo, entry.licence, way_out
        )


def _trained(
    entry: Entry, added: Sequence[Entry], flags: dict[str, Any]
) -> tuple[Parser, Path | list[Sentence]]:
    """Download the treebanks, and return a parser trained on them and the sentences to score it on."""
    from fastparse.recipes.shares import shares_of  # late, as it imports a client for the web

    n_words = sum(each.usable_words for each in (entry, *added))
    if 0 < n_words < catalogue.FEW_WORDS:
        log.warning("%s has only %d words to train on, so its model will be poor", entry.repo, n_words)
    if n_words > _MANY_WORDS:
        log.info("%s has %s words to train on, which takes some minutes", entry.repo, f"{n_words:,}")
    shares = shares_of(entry, added)
    if "adapt" in flags:
        flags = flags | {"test": shares.test, "checkpoint": home.work_on(entry)}
    else:
        flags = {"preset": _default_preset(flags)} | flags
    parser = train(shares.train, dev=shares.dev, text=True, skip_invalid=True, **flags)
    parser._pipeline.parser.metadata[CREDIT] = {
        "name": ", ".join(each.repo for each in (entry, *added)) + f" {catalogue.RELEASE}",
        "licence": "; ".join(dict.fromkeys(map(_licence, (entry, *added)))),
        "credit": " ".join(each.address for each in (entry, *added)),
    }
    return parser, shares.test


def _default_preset(flags: dict[str, Any]) -> str | None:
    """Return the usual preset, unless the user's templates are for another kind of parser."""
    families = {load_templates(file).family for file in flags.get("templates", ())}
    return None if families & {"graph", "lstm"} else DEFAULT_PRESET


def _licence(entry: Entry) -> str:
    return entry.licence + (", which forbids commercial use" if entry.forbids_commercial_use else "")
