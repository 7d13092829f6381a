"""The two promises: what a release offered keeps working, and what it stored keeps opening."""

import inspect
import runpy
from pathlib import Path

import click
import pytest
from support import needs_torch, run

import fastparse
from fastparse import decode, scikit
from fastparse.cli.main import cli
from fastparse.pipeline.settings import DECODERS, HYPERPARAMETERS, LEARNERS
from fastparse.templates.template_set import shipped_names
from fastparse.training.presets import SUMMARIES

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
    }
    yield from (f"--{flag} {' '.join(names)}" for flag, names in choices.items())


def test_the_public_interface_is_pinned():
    """interface.txt may gain lines, options and names. It must lose none."""
    assert [*offered()] == (HERE / "interface.txt").read_text().splitlines()
