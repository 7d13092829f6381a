"""The two promises: what a release offered keeps working, and what it stored keeps opening."""

import inspect
import runpy
import zlib
from pathlib import Path

import click
import pytest
from fastparse.pipeline.settings import CHOICES, DECODERS, HYPERPARAMETERS, LEARNERS
from support import needs_torch, run

import fastparse
from fastparse import decode, scikit
from fastparse.cli.main import cli
from fastparse.recipes.presets import SUMMARIES
from fastparse.sentence import as_batch
from fastparse.templates.attributes import hash_attributes
from fastparse.templates.template_set import load_templates, shipped_names

HERE = Path(__file__).parent
MAKER = runpy.run_path(HERE / "make.py")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[needs_torch] * ("lstm" in name)) for name in MAKER["KINDS"]]
)
def test_a_stored_model_gives_its_output_and_survives_saving(name, tmp_path):
    fastparse.load(stored := HERE / f"{name}.model").save(tmp_path / "again")
    for model in (stored, tmp_path / "again"):
        assert (
            run("parse", *MAKER["parsing"](name), "-m", model).stdout_bytes
            == stored.with_suffix(".expected").read_bytes()
        )
    assert run("info", stored).exit_code == 0


@pytest.mark.parametrize("name", ["transition", "graph"])
def test_a_stored_template_file_keeps_its_meaning(name):
    now, then = load_templates(HERE / f"{name}.txt"), fastparse.load(HERE / f"{name}.model")._pipeline.parser
    assert (now.main, now.labels) == (then.templates.main, then.templates.labels)


def test_words_keep_their_hashes():
    """The stored models know only short English words."""
    forms = [
        "@AZ[`az{",
        "IN-DIS-PENSABLE9",
        "ABCDEFGH\u00c9\u0130",
        "\u201cDon\u2019t",
        "\u5317\U0001f9a6",
        "Ab" * 150,
    ]
    feats = [f"Number={form}|Case=Nom" for form in forms]
    batch = as_batch(
        [fastparse.Sentence.from_words(forms, lemmas=forms, upos=forms, xpos=forms, feats=feats)]
    )
    attributes = sorted(load_templates(HERE / "transition.txt").attributes, key=str)
    assert zlib.crc32(hash_attributes(batch, attributes).tobytes()) == 3667143300


def signature(function):
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return inspect.Signature([each for each in bare if each.name != "self"])


def offered():
    for module in (fastparse, decode, scikit):
        for name in module.__all__:
            thing = getattr(module, name)
            made_by_users = name not in ("FastparseError", "Parser")
            yield f"{module.__name__}.{name}{signature(thing) if made_by_users else ''}"
            for member in sorted(vars(thing)) if inspect.isclass(thing) and name != "Word" else []:
                if member[0] != "_" and not member.startswith("set_"):
                    value = getattr(thing, member)
                    yield f"{module.__name__}.{name}.{member}{signature(value) if callable(value) else ''}"
    commands = [("fastparse", cli)]
    for path, command in commands:
        names = (
            each.human_readable_name if isinstance(each, click.Argument) else "/".join(each.opts)
            for each in command.params
        )
        yield " ".join([path, *names])
        commands += [(f"{path} {name}", each) for name, each in getattr(command, "commands", {}).items()]
    choices = {
        "preset": SUMMARIES,
        "decoder": DECODERS,
        "learner": LEARNERS,
        "set": HYPERPARAMETERS,
        "templates": shipped_names(),
        **{f"set {name}": names for name, names in CHOICES.items() if name in HYPERPARAMETERS},
    }
    yield from (f"--{flag} {' '.join(names)}" for flag, names in choices.items())


def test_the_public_interface_is_pinned():
    """interface.txt may gain lines, options and names. It must lose none."""
    assert [*offered()] == (HERE / "interface.txt").read_text().splitlines()
