"""The two English models, by their names."""

import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from support import assert_valid_trees, conllu, run

import fastparse
from fastparse.languages.bundled import NAMES

TEXT = "The old otter cracked a shell."


@pytest.mark.parametrize("name", NAMES)
def test_they_need_no_pytorch(name):
    script = "import sys; sys.modules['torch'] = None; from fastparse.cli.main import main; main()"
    command = [sys.executable, "-c", script, "parse", "--text", "-m", name]
    (rows,) = assert_valid_trees(subprocess.run(command, input=TEXT, capture_output=True, text=True).stdout)
    assert [row[7] for row in rows] == ["det", "amod", "nsubj", "root", "det", "obj", "punct"]


@pytest.mark.parametrize("name", NAMES)
def test_they_serve_annotators(name):
    given = conllu(["_", "_", 1], ["_"] * 3, ["Otters", "swim", "well"], ["_"] * 3)
    output = run("parse", "-m", name, "--keep-arcs", "--confidence", "--kbest", 8, stdin=given).stdout
    trees = assert_valid_trees(output)
    assert len(trees) > 1
    assert {rows[2][6] for rows in trees} == {"1"}
    assert "HeadProb=" in output


def test_the_default_and_the_spelling_of_names():
    assert run("info").stdout == run("info", " EN_Fast").stdout != run("info", "en-accurate").stdout
    assert "did you mean 'en-accurate'" in run("parse", "-m", "en-acurate", stdin="").stderr


@pytest.mark.parametrize("name", ["fast", " Beam", "cky", "third_order"])
def test_a_preset_in_the_place_of_a_model(name):
    message = run("parse", "-m", name, stdin="").stderr
    assert "a preset, not a model" in message
    assert f"--preset {name.strip().lower().replace('_', '-')} " in message


@pytest.mark.parametrize("name", ["english-news", "french", "beam", "missing.model"])
def test_a_missing_file_raises_what_the_first_release_raised(name):
    with pytest.raises(FileNotFoundError):
        fastparse.load(name)


def test_a_file_wins_over_a_name_and_a_folder_does_not(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(model, "en-fast")
    (tmp_path / "en-accurate").mkdir()
    kinds = [len(fastparse.load(name)._pipeline.components) for name in ("en-fast", "en-accurate", None)]
    assert kinds == [1, 5, 6]


def test_info_shows_templates_and_no_tables_of_words():
    info = run("info").stdout
    assert "@parser tagger" in info
    assert info.count("\n") < 1000


def test_they_have_a_card():
    card = (files("fastparse.models") / "README.md").read_text(encoding="utf-8")
    assert all(words in card for words in (*NAMES, "CC BY-SA 4.0", "model-labelled"))


@pytest.mark.parametrize(("name", "least"), [("en-fast", 86.3), ("en-accurate", 89.5)])
def test_their_accuracy_on_untagged_words(name, least, treebanks, tmp_path):
    gold = treebanks / "en_ewt" / "en_ewt-ud-dev.conllu"
    fastparse.load(name).parse_file(gold, tmp_path / "parsed", retag=True)
    assert fastparse.evaluate(gold, tmp_path / "parsed")["LAS"] > least
