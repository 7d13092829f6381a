import subprocess
import sys
from pathlib import Path

import pytest
from support import INPUTS, SAMPLE, conllu
from udtools import udeval

import fastparse


def official(gold, system):
    loaded = []
    for path in (gold, system):
        with open(path, encoding="utf-8") as stream:
            loaded.append(udeval.load_conllu(stream, str(path), {}))
    results = udeval.evaluate(*loaded)
    return pytest.approx({name: 100 * results[name].f1 for name in fastparse.evaluate(gold, system)})


def is_valid(path):
    command = [Path(sys.executable).with_name("udvalidate"), "--level", "2", "--lang", "ud", path]
    return subprocess.run(command, capture_output=True).returncode == 0


def test_scores_by_hand(write):
    tags = ["NOUN", "VERB", "NOUN", "PUNCT"]
    gold = write(conllu([2, 0, 2, 2], ["nsubj:pass", "root", "obj", "punct"], upos=tags), "gold")
    system = write(conllu([2, 0, 2, 3], ["nsubj", "root", "det", "punct"]), "system")
    assert (scores := fastparse.evaluate(gold, system)) == official(gold, system)
    assert [scores[name] for name in ("UAS", "LAS", "CLAS", "UPOS")] == [75, 50, 80, 0]
    scores = fastparse.evaluate(gold, system, punct=False)
    assert [scores[name] for name in ("UAS", "LAS", "CLAS")] == pytest.approx([100, 200 / 3, 80])


def test_punctuation_under_another_tag_set(write):
    gold = write(conllu([0, 1, 1], forms=["a", "%", "?!"], upos=["NN", "SYM", "$."]), "gold")
    system = write(conllu([0, 3, 1], forms=["a", "%", "?!"]), "system")
    assert fastparse.evaluate(gold, system, punct=False)["UAS"] == 50


@pytest.mark.parametrize(
    ("system", "message"),
    [
        (conllu([0, 1], forms=["w1", "x"]), "system:2: the word is 'x', but .*gold:2 has 'w2'"),
        (conllu([0]), "gold:2: the other file ends before this word"),
        (conllu([0, "_"]), "system:2: HEAD is _"),
        (conllu([2, 1]), "system:1: .*cycle"),
        ("", "system: the file holds no sentences"),
    ],
)
def test_files_that_cannot_be_compared(write, system, message):
    with pytest.raises(fastparse.FastparseError, match=message):
        fastparse.evaluate(write(conllu([0, 1]), "gold"), write(system, "system"))


@pytest.mark.parametrize("path", [SAMPLE, INPUTS / "gold_nonprojective.conllu"])
def test_the_validator_accepts_the_output(parser, tmp_path, path):
    parser.parse_file(path, tmp_path / "parsed")
    assert is_valid(tmp_path / "parsed")
    assert not is_valid(INPUTS / "gold_cycle.conllu")


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia", "la_perseus", "tr_imst", "vi_vtb", "wo_wtb"])
def test_the_official_tools_agree_on_real_treebanks(treebanks, tmp_path, name):
    gold, parsed = treebanks / name / f"{name}-ud-test.conllu", tmp_path / "parsed.conllu"
    fastparse.train(treebanks / name / f"{name}-ud-train.conllu", epochs=1).parse_file(gold, parsed)
    assert fastparse.evaluate(gold, parsed) == official(gold, parsed)
    assert is_valid(parsed)


@pytest.mark.parametrize(
    ("in_gold", "in_system", "las", "warning"),
    [
        ("nsubj", "NSUBJ", 50, "system:1: 'NSUBJ' counts as wrong against 'nsubj' at"),
        ("Nsubj:pass", "nsubj", 50, "system:1: 'nsubj' counts as wrong against 'Nsubj' at"),
        ("nsubj:pass", "nsubj:PASS", 100, None),
        ("nsubj", "OBJ", 50, None),
    ],
)
def test_the_letter_case_of_labels_counts(write, caplog, in_gold, in_system, las, warning):
    gold = write(conllu([2, 0], [in_gold, "root"]), "gold")
    system = write(conllu([2, 0], [in_system, "root"]), "system")
    scores = fastparse.evaluate(gold, system)
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])
    assert scores["LAS"] == las
    assert scores == official(gold, system)


def test_capital_labels_are_no_content_relations(write, caplog):
    path = write(conllu([2, 0], ["NSUBJ", "ROOT"]))
    scores = fastparse.evaluate(path, path)
    assert "CLAS is 0, as in the official scorer" in caplog.text
    assert (scores["LAS"], scores["CLAS"]) == (100, 0)
    assert scores == official(path, path)
