import logging
import subprocess
import sys

import pytest
from support import SAMPLE, needs_transformers, run
from tiny_encoder import make_encoder

import fastparse
from fastparse import FastparseError
from fastparse.components.component import ADAPTATION, Plan
from fastparse.components.presets import PRESETS
from fastparse.recipes import adapt, teacher
from fastparse.recipes.teacher import Teacher
from fastparse.storage.model_file import fingerprint

QUICK = {"teacher.epochs": 40, "teacher.rate": 0.005, "hidden": "32", "embedding": 16, "rate": 0.03}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for number, sentence in enumerate(fastparse.read(SAMPLE)):
        (folder / f"{number}.txt").write_text(sentence.text.replace("the ", "the wombat ") + "\n")
    return folder


def with_scores(monkeypatch, *las):
    """Those of the treebank alone, the teacher and the student."""
    scores = iter(las)
    monkeypatch.setattr(adapt, "scores_from_raw_text", lambda *_: {"LAS": next(scores)})


def kinds(parser):
    return [each.kind for each in parser._pipeline.components]


@needs_transformers
@pytest.mark.slow
def test_the_command_reports_three_scores_and_cleans_up(encoder, texts, monkeypatch):
    with_scores(monkeypatch, 60, 70, 65.5)  # two test sentences would leave the winner to chance
    flags = [f"--set={name}={value}" for name, value in QUICK.items()]
    (work := texts / "m.adapting").mkdir()
    (work / "notes.conllu").write_text(SAMPLE.read_text())
    said = run("train", SAMPLE, "--adapt", texts, "--encoder", encoder, *flags, "-o", texts / "m").stderr
    assert said.index("a tenth of the treebank") < said.index("this takes about") < said.index("stage 1 of 4")
    *_, alone, of_teacher, student = (
        line for line in said.splitlines() if line.startswith("the ") and "  " in line
    )
    scores = fastparse.load(texts / "m")._pipeline.parser.metadata[ADAPTATION]
    assert [line.split()[-1] for line in (alone, of_teacher, student)] == [
        f"{las:.2f}" for las in scores.values()
    ]
    assert fastparse.load(texts / "m")._pipeline.parser.temperatures != [1, 1]
    assert "second model" not in said.partition("stage 4")[2]
    assert [path.name for path in work.iterdir()] == ["notes.conllu"]


@needs_transformers
@pytest.mark.slow
def test_only_a_better_student_is_returned_and_it_knows_the_text(
    encoder, texts, tmp_path, monkeypatch, caplog
):
    flags = {"adapt": texts, "encoder": encoder, "hyperparameters": QUICK | {"least_count": 1}, "dev": SAMPLE}
    with_scores(monkeypatch, 60, 70, 60.1)
    student = fastparse.train(SAMPLE, checkpoint=tmp_path / "work", **flags)
    assert kinds(student)[-2:] == ["bilstm-parser", "lemma-ranker"]
    assert student._pipeline.parser.metadata["silver data"]["sentences"] >= len([*texts.iterdir()]) - 2
    assert "wombat" in student._pipeline.parser.model.resources.words.words
    assert "no better" not in caplog.text

    with_scores(monkeypatch, 60, 70, 60)
    alone = fastparse.train(SAMPLE, checkpoint=tmp_path / "work", **flags)
    assert kinds(alone)[-1] == "transition-parser"
    assert not alone._pipeline.parser.model.resources
    assert "no better" in caplog.text


@needs_transformers
@pytest.mark.slow
def test_a_stopped_run_goes_on_and_other_text_starts_anew(encoder, texts, tmp_path, monkeypatch, caplog):
    def adapted(work, **more):
        with_scores(monkeypatch, 1, 2, 3)
        settings = {"teacher.epochs": 2} | more
        flags = {"adapt": texts, "encoder": encoder, "preset": "fastest", "hyperparameters": settings}
        caplog.clear()
        return fingerprint(fastparse.train(SAMPLE, checkpoint=tmp_path / work, **flags)._pipeline)

    def die(*_):
        raise KeyboardInterrupt

    caplog.set_level(logging.INFO, "fastparse")
    monkeypatch.setattr(teacher, "_WORDS_IN_A_FILE", 50)
    unbroken = adapted("unbroken")
    with monkeypatch.context() as patch:
        patch.setattr("fastparse.runner.progress.Progress.finished", die)
        with pytest.raises(KeyboardInterrupt):
            adapted("work")
    assert adapted("work") == unbroken
    assert caplog.text.count("trained already") == 2
    assert "chose" not in caplog.text
    assert adapted("work", dropout=0.5) != unbroken
    assert caplog.text.count("trained already") == 1
    (texts / "new.txt").write_text("The wombat waited.")
    adapted("work")
    assert "trained already" not in caplog.text


@needs_transformers
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"init": "en-fast"}, "leave out --init"),
        ({"preset": "cky"}, "for dependencies"),
        ({"preset": "transformer"}, "does not learn from"),
        ({"adapt": "-"}, "several times"),
        ({"adapt": SAMPLE}, "--adapt takes plain text"),
        ({"hyperparameters": {"teacher.epoch": 3}}, "unknown hyperparameter 'epoch'"),
        ({"hyperparameters": {"teacher.silver_words": -1}}, "silver_words must be"),
        ({"adapt": None, "test": SAMPLE}, "--test is for --adapt"),
    ],
)
def test_what_is_refused_before_any_work(texts, tmp_path, flags, message):
    with pytest.raises(FastparseError, match=message):
        fastparse.train(SAMPLE, **{"adapt": texts, "checkpoint": tmp_path / "work"} | flags)
    assert not (tmp_path / "work").exists()


def test_a_larger_treebank_gets_fewer_epochs_and_more_silver():
    planned = Teacher([Plan.of(PRESETS["bilstm"].parser)], {})
    sizes = 500, 20_000, 200_000, 3_000_000
    assert [planned.plans(n)[-1].config.learner.epochs for n in sizes] == [30, 8, 2, 1]
    assert [round(planned.silver_words(n), -5) for n in sizes] == [200_000, 1_100_000, 3_600_000, 6_000_000]


@pytest.mark.slow
@pytest.mark.parametrize("command", [["train", SAMPLE, "-o", "m"], ["get", "wo"]])
def test_without_the_extra_it_names_the_command_before_any_work(command, texts, tmp_path, monkeypatch):
    monkeypatch.setenv("FASTPARSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FASTPARSE_UD_MIRROR", str(tmp_path / "no mirror"))
    script = "import sys; sys.modules['transformers'] = None; from fastparse.cli.main import main; main()"
    arguments = [sys.executable, "-c", script, *command, "--adapt", texts]
    refused = subprocess.run(arguments, capture_output=True, text=True, cwd=tmp_path)
    assert refused.stderr.endswith("pip install -e '.[transformer]'\n")
    assert [path.name for path in tmp_path.iterdir()] == ["texts"]
