import itertools
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from support import SAMPLE, all_trees, assert_valid_trees, conllu, needs_torch, run, word_rows

import fastparse
from fastparse import FastparseError, Sentence
from fastparse.sentence import as_batch
from fastparse.storage.model_file import fingerprint
from fastparse.templates.words import Words
from fastparse.training import checkpoint

pytestmark = needs_torch
TINY = {"hidden": "32", "embedding": 16, "rate": 0.02, "dropout": 0.05, "word_dropout": 0}
BILSTMS = [("dozat2017", None), ("dozat2017", "crf"), ("kiperwasser2016", None), ("bilstm", None)]


def tiny(path=SAMPLE, preset="dozat2017", epochs=30, **flags):
    return fastparse.train(path, preset=preset, epochs=epochs, hyperparameters=TINY, **flags)


@pytest.fixture(scope="module")
def biaffine(tmp_path_factory):
    path = tmp_path_factory.mktemp("lstm") / "biaffine.model"
    tiny(learner="crf").save(path)
    return path


@pytest.mark.parametrize(("preset", "learner"), BILSTMS)
def test_each_loss_learns_and_saving_changes_nothing(tmp_path, preset, learner):
    parser = tiny(preset=preset, learner=learner)
    parser.parse_file(SAMPLE, tmp_path / "before")
    parser.save(tmp_path / "model")
    fastparse.load(tmp_path / "model").parse_file(SAMPLE, tmp_path / "after", threads=2)
    assert fastparse.evaluate(SAMPLE, tmp_path / "after")["LAS"] > 90
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


@pytest.mark.parametrize(("preset", "learner"), BILSTMS)
def test_no_loss_asks_for_all_the_heads_of_a_word_to_rise(monkeypatch, preset, learner):
    from fastparse.neural.learner import ParserLearner

    step, sums = ParserLearner.step, []

    def noting(self, words, reading, lesson):
        sums.append(abs(lesson.arc_gradient.reshape(reading.arcs.shape).sum(axis=2)).max())
        step(self, words, reading, lesson)

    monkeypatch.setattr(ParserLearner, "step", noting)
    tiny(preset=preset, learner=learner, epochs=10, dev=SAMPLE)
    assert max(sums) < 1e-4


def test_the_learner_is_only_a_loss():
    plain, crf = (
        fastparse.train(SAMPLE, preset="dozat2017", learner=each, epochs=1) for each in (None, "crf")
    )
    assert (plain._pipeline.parser.config.learner.loss, crf._pipeline.parser.config.learner.loss) == (
        "local",
        "global",
    )
    assert plain._pipeline.parser.config.learner.rate == crf._pipeline.parser.config.learner.rate


def test_padding_changes_no_score(biaffine):
    model, sentences = fastparse.load(biaffine)._pipeline.parser, list(fastparse.read(SAMPLE))

    def scores(batch):
        return model.score(Words(model.encode(batch), batch.spans, batch.heads()))

    alone = [scores(as_batch([sentence]))[0] for sentence in sentences]
    assert scores(as_batch(sentences)) == pytest.approx(alone, rel=1e-4)


def test_confidence_is_the_marginal_over_all_trees(biaffine):
    parser, sentence = fastparse.load(biaffine), Sentence.from_words(["frog", "frog", "a"], upos=["X"] * 3)
    model, trees = parser._pipeline.parser, np.int32(all_trees(3, False, True))
    words = Words(
        np.tile(model.encode(as_batch([sentence])), (9, 1)), np.arange(9)[:, None] * 3 + [0, 3], trees.ravel()
    )
    weights = np.exp(model.score(words) / model.temperatures[0])
    for word in parser.parse(sentence, confidence=True).words:
        expected = weights[trees[:, word.id - 1] == word.head].sum() / weights.sum()
        assert float(word.misc.split("|")[0].removeprefix("HeadProb=")) == pytest.approx(expected, abs=1e-3)


def test_kept_arcs_and_ranked_trees(biaffine):
    given = conllu(["_", "_", 1, "_"], ["_", "_", "odd", "_"])
    output = run("parse", "-m", biaffine, "--keep-arcs", "--kbest", 4, stdin=given).stdout
    trees = assert_valid_trees(output)
    assert len({tuple(row[6] for row in rows) for rows in trees}) == 4
    assert all(rows[2][6:8] == ["1", "odd"] for rows in trees)


def test_partial_trees_teach(write):
    halves = conllu([3, "_", 0], ["a", "_", "root"]) + conllu(["_", 1, 0], ["_", "b", "root"])
    parsed = tiny(write(halves * 3), epochs=80).parse(Sentence(conllu([0, 1, 1])))
    assert [(word.head, word.deprel) for word in parsed.words] == [(3, "a"), (1, "b"), (0, "root")]


def test_going_on_keeps_what_was_learned(biaffine, write, tmp_path):
    new = write(conllu([2, 0], ["brand-new", "root"]))
    parser = fastparse.train(new, init=biaffine)
    parser.parse_file(SAMPLE, tmp_path / "parsed")
    assert "brand-new" in parser._pipeline.parser.labels.names
    assert fastparse.evaluate(SAMPLE, tmp_path / "parsed")["LAS"] > 90


def test_bilstm_learns_tags_and_takes_the_place_of_the_tagger(tmp_path):
    parser = tiny(preset="bilstm", text=True)
    assert [each.kind for each in parser._pipeline.components[3:]] == ["bilstm-parser", "lemma-ranker"]
    parser.parse_file(SAMPLE, tmp_path / "parsed", retag=True)
    scores = fastparse.evaluate(SAMPLE, tmp_path / "parsed")
    assert min(scores[name] for name in ("LAS", "UPOS", "XPOS", "UFeats", "Lemmas")) > 90


def test_bilstm_learns_tags_and_trees_that_only_silver_shows(write):
    tagged = partial(conllu, upos=["A", "B"])
    gold = write((tagged([2, 0], ["x", "root"], ["a", "b"]) + tagged([0, 1], ["root", "y"], ["c", "d"])) * 3)
    silver = write(conllu([0, 1], ["root", "x"], ["a", "e"], ["B", "A"]) * 30, "silver.conllu")
    parsed = tiny(gold, "bilstm", silver=silver).parse(Sentence.from_words(["a", "e"]))
    assert [(word.upos, word.head, word.deprel) for word in parsed] == [("B", 0, "root"), ("A", 1, "x")]


def test_bilstm_reads_word_lists(write):
    forms = [f"{a}{b}" for a in "bcdfghjklm" for b in "aeiou"]
    tags = {form: "AB"[number % 3 % 2] for number, form in enumerate(forms)} | {"xyz": "A", "wyz": "B"}
    gold = write("".join(conllu([0], ["root"], [form], [tags[form]]) for form in forms))
    listed = write("".join(f"{form}\t{form}\t{tag}\n" for form, tag in tags.items()), "words.tsv")
    templates = write("@parser lstm\nw.listed\n", "listed.txt")
    parser = tiny(gold, "bilstm", lexicon=listed, templates=templates)
    assert [parser.parse(Sentence.from_words([form])).root.upos for form in ("xyz", "wyz")] == ["A", "B"]


@pytest.mark.parametrize(("rules", "n_subjects"), [(0, 2), (1, 1)])
def test_bilstm_obeys_the_rules_for_labels(write, rules, n_subjects):
    labels, tags = ["obl", "nsubj", "root", "obl"], ["NOUN", "NOUN", "VERB", "NOUN"]
    trees = conllu([3, 3, 0, 3], labels, [*"onvo"], tags) * 300
    settings = TINY | {"rules": rules}
    parser = fastparse.train(
        write(trees), preset="bilstm", epochs=2, dev=write(trees), hyperparameters=settings
    )
    parsed = parser.parse(Sentence(conllu([3, 3, 0], ["_"] * 3, [*"nnv"], ["_"] * 3)), keep_arcs=True)
    assert [word.deprel for word in parsed].count("nsubj") == n_subjects


@pytest.mark.slow
def test_a_killed_bilstm_ends_as_an_unbroken_one(write, tmp_path, monkeypatch):
    flags = {"preset": "bilstm", "epochs": 3, "silver": write(SAMPLE.read_text() * 3)}
    unbroken, save = tiny(**flags), checkpoint.Checkpoint.save

    def save_and_die(self, arrays):
        save(self, arrays)
        if arrays["steps_done"] in (1, 4):
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(checkpoint.Checkpoint, "save", save_and_die)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            tiny(checkpoint=tmp_path / "state", **flags)
    assert fingerprint(tiny(checkpoint=tmp_path / "state", **flags)._pipeline) == fingerprint(
        unbroken._pipeline
    )


def test_muon_steps_equally_far_in_every_direction():
    import torch

    from fastparse.neural.muon import Muon

    weights = [torch.zeros(shape) for shape in ((40, 10), (10, 40))]
    for each in weights:
        each.grad = torch.eye(*each.shape) * torch.linspace(0.1, 3, each.shape[1])
    Muon(weights, 1, 0).step()
    for each in weights:
        assert ((-each.diagonal() / (0.2 * 40**0.5) - 1).abs() < 0.35).all()


def test_raw_text():
    assert word_rows(str(next(tiny(epochs=2, text=True).parse_text("Otters swim."))))[0][0][1] == "Otters"


@pytest.mark.slow
def test_the_language_model_is_a_distribution_that_favours_its_data(write):
    data = [([0], "a"), ([2, 0], "ab"), ([0, 1], "ba")]
    path = write("".join(conllu(heads, forms=[*forms]) for heads, forms in data) * 10)
    model = fastparse.train(
        path, preset="choe-charniak2016", epochs=150, hyperparameters=TINY | {"dropout": 0}
    )._pipeline.parser

    def chance(heads, forms):
        batch = as_batch([Sentence(conllu(heads, forms=[*forms]))])
        labels = np.int32([model.labels.names.index("dep" if head else "root") for head in heads])
        return np.exp(model.score(Words(model.encode(batch), batch.spans, np.int32(heads), labels))[0])

    everything = [
        chance(heads, forms)
        for n in (1, 2, 3)
        for heads in all_trees(n, False, True)
        for forms in itertools.product("ab", repeat=n)
    ]
    assert [chance(*each) for each in data] == pytest.approx([1 / 3] * 3, abs=0.1)
    assert 0.85 < sum(everything) <= 1


@pytest.mark.slow
def test_the_language_model_only_rescores(tmp_path, model):
    tiny(preset="choe-charniak2016", dev=SAMPLE).save(lm := tmp_path / "lm.model")
    for flags in ([], ["--kbest", 2]):
        assert "has no search of its own" in run("parse", SAMPLE, "-m", lm, *flags).stderr
    flags = "--dev", SAMPLE, "-o", tmp_path / "both.model"
    assert "name it with --rescorer" in run("rerank", "-g", lm, "-r", model, *flags).stderr
    assert "sample + lm" in run("rerank", "-g", model, "-r", lm, *flags).stdout
    assert_valid_trees(run("parse", SAMPLE, "-m", tmp_path / "both.model").stdout)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"device": "abacus"}, "cannot use the device 'abacus'"),
        ({"device": "meta"}, "cannot use the device 'meta'"),
        ({"preset": "fast", "device": "cuda"}, "only LSTMs and transformers run on other devices"),
        ({"decoder": "swap"}, "the bilstm-parser cannot use the decoder swap"),
        ({"learner": "mlp"}, "mlp cannot train .* the bilstm-parser"),
        ({"templates": "graph"}, "'@parser lstm'"),
        ({"preset": "bilstm", "templates": "bilstm"}, "cannot read 'w.feats'"),
        ({"preset": "crf", "templates": "bilstm"}, "'@parser lstm'"),
        ({"preset": "choe-charniak2016", "beam": 2}, "a beam is for the decoders"),
    ],
)
def test_what_cannot_be_trained(flags, message):
    with pytest.raises(FastparseError, match=message):
        fastparse.train(SAMPLE, **{"preset": "dozat2017"} | flags)


@pytest.mark.parametrize("template", ["w.upos w.lower", "w[-1].upos", "bias"])
def test_an_lstm_reads_single_attributes(write, template):
    assert (
        "a line of its own" in run("templates", "check", write(f"@parser lstm\n{template}", "t.txt")).stderr
    )


def test_the_global_generator_is_left_alone():
    import torch

    before = torch.get_rng_state()
    tiny(epochs=1)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.slow
def test_without_pytorch(biaffine, tmp_path):
    def command(*arguments):
        script = "import sys; sys.modules['torch'] = None; from fastparse.cli.main import main; main()"
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)

    training = "train", SAMPLE, "-o", tmp_path / "model", "--epochs", "1", "--preset"
    for preset in ("bilstm", "choe-charniak2016"):
        assert (
            "PyTorch; in the clone of fastparse, run: pip install -e '.[torch]'"
            in command(*training, preset).stderr
        )
    assert command("parse", SAMPLE, "-m", biaffine).returncode == 0
    assert command(*training, "accurate").returncode == 0
