import re

import pytest
from support import INPUTS, SAMPLE, conllu, noise_treebank, run, word_rows

import fastparse
from fastparse.sentence import as_batch
from fastparse.templates.words import Words
from fastparse.workbench import explanation


def test_the_lecture_example(write):
    forms = ["Staatsanwalt", "muß", "AWO-Konten", "prüfen"]
    path = write(conllu([0]) + conllu([2, 0, 4, 2], ["SUBJ", "ROOT", "OBJA", "AUX"], forms))
    rows = [
        re.split("  +", line.strip()) for line in run("trace", path, "--sentence", 2).stdout.split("\n")[3:-2]
    ]
    assert [row[1] for row in rows] == [*["SHIFT", "SHIFT", "LEFT-ARC"] * 2, "RIGHT-ARC", "RIGHT-ARC"]
    assert rows[2] == ["3", "LEFT-ARC", "[ROOT muß]", "[AWO-Konten prüfen]", "SUBJ(muß → Staatsanwalt)"]
    assert rows[-1] == ["8", "RIGHT-ARC", "[ROOT]", "[]", "ROOT(ROOT → muß)"]


def test_the_oracle_swaps():
    output = run("trace", INPUTS / "gold_nonprojective.conllu", "--sentence", 2).stdout
    assert re.search(r"SWAP +\[ROOT parcel rattles\] +\[came \.\]", output)


@pytest.mark.parametrize("preset", ["fast", "beam", "svm", "mlp", "crf", "third-order", "pei2015"])
def test_a_trace_builds_the_parse(write, tmp_path, preset):
    fastparse.train(path := write(noise_treebank(30, 1)), preset=preset, epochs=1).save(
        model := tmp_path / "m"
    )
    flags = [] if preset in ("mlp", "pei2015") else ["--explain"]
    arcs = re.findall(r"(\w+)\((\w+) → (\w+)\)", run("trace", path, "-m", model, *flags).stdout)
    sentences = word_rows(run("parse", path, "-m", model).stdout)
    expected = [
        (row[7], rows[int(row[6]) - 1][1] if int(row[6]) else "ROOT", row[1])
        for rows in sentences
        for row in rows
    ]
    assert sorted(arcs) == sorted(expected) != []


def test_the_explanation_names_the_deciding_word(write, tmp_path):
    path = write((conllu([2, 0], forms=["wir", "x"]) + conllu([0, 1], forms=["kauf", "x"])) * 9)
    fastparse.train(path, templates=write("s1.form\ns0.upos", "t")).save(tmp_path / "m")
    output = run("trace", path, "-m", tmp_path / "m", "--sentence", 1, "--explain").stdout
    assert re.search(r"LEFT-ARC against \S+: \+\S+\n +\+\S+  s1.form=wir\n", output)


@pytest.mark.parametrize("preset", ["crf", "third-order"])
def test_the_weights_of_the_arcs_add_up_to_the_score(tmp_path, monkeypatch, preset):
    (parser := fastparse.train(SAMPLE, preset=preset)).save(tmp_path / "m")
    monkeypatch.setattr(explanation, "SHOWN", 0)
    output = run("trace", SAMPLE, "-m", tmp_path / "m", "--sentence", 3, "--explain").stdout
    batch = as_batch([parser.parse(list(fastparse.read(SAMPLE))[2])])
    (score,) = parser._pipeline.parser.decoder().score(
        Words(parser._pipeline.parser.encode(batch), batch.spans, batch.heads())
    )
    assert sum(map(float, re.findall(r"score: (\S+)", output))) == pytest.approx(score, abs=0.05)


def test_refusals():
    assert "--explain needs a linear model" in run("trace", SAMPLE, "--explain").stderr
    assert (
        ":3: HEAD is _, and the oracle needs a whole tree" in run("trace", INPUTS / "unparsed.conllu").stderr
    )


def test_a_model_with_a_tagger_tags_first():
    assert "s0.upos=VERB" in run("trace", INPUTS / "untagged.conllu", "-m", "en-fast", "--explain").stdout
