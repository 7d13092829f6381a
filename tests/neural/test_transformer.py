import io
import json
import logging
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from support import SAMPLE, assert_valid_trees, conllu, needs_transformers, run, word_rows
from tiny_encoder import make_encoder

import fastparse
from fastparse import FastparseError, Sentence
from fastparse.training import checkpoint

pytestmark = needs_transformers
QUICK = {"rate": 0.005, "dropout": 0}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return make_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def trained(encoder, tmp_path_factory):
    path = tmp_path_factory.mktemp("transformer") / "transformer.model"
    fastparse.train(SAMPLE, encoder=encoder, text=True, epochs=120, hyperparameters=QUICK).save(path)
    return path


def weights(parser):
    return parser._pipeline.parser.model.guides["network"].arrays()


def edited(path, target, ending, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(ending) else old.read(name))
    return target


@pytest.mark.slow
def test_it_learns_tags_and_trees(trained, tmp_path):
    fastparse.load(trained).parse_file(SAMPLE, tmp_path / "parsed", retag=True)
    scores = fastparse.evaluate(SAMPLE, tmp_path / "parsed")
    assert min(scores[name] for name in ("LAS", "UPOS", "XPOS", "UFeats", "Lemmas")) > 85


def test_it_takes_the_place_of_the_tagger(trained):
    components = fastparse.load(trained)._pipeline.components
    assert [each.kind for each in components[2:]] == ["normalizer", "transformer", "lemma-ranker"]
    (rows,) = assert_valid_trees(run("parse", "--text", "-m", trained, stdin="Otters swim.").stdout)
    assert all("_" not in row[1:4] for row in rows)
    info = run("info", trained).stdout
    assert "layers                    2\n" in info
    assert "[CLS]" not in info


@pytest.mark.parametrize("family", ["roberta", "electra", "deberta-v2"])
def test_other_encoders_save_and_load_without_their_folder(family, tmp_path):
    folder = make_encoder(tmp_path / "encoder", family)
    parser = fastparse.train(SAMPLE, encoder=folder, epochs=2, learner="crf")
    parser.parse_file(SAMPLE, tmp_path / "before", retag=True, confidence=True)
    parser.save(tmp_path / "model")
    folder.rename(tmp_path / "gone")
    fastparse.load(tmp_path / "model").parse_file(SAMPLE, tmp_path / "after", retag=True, confidence=True)
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    assert len(parser.parse(Sentence.from_words(["unusually"] * 50)).words) == 50


@pytest.mark.parametrize("length", [1, 7, 8, 9, 12, 13, 50])
def test_each_subword_is_read_once_with_context_on_both_sides(trained, length):
    from fastparse.neural.subwords import windows

    subwords = fastparse.load(trained)._pipeline.parser.model.architecture.subwords
    sentences = [np.arange(100, 100 + length), np.arange(10, 13)]
    read = windows(sentences, subwords, 10)
    assert read.subwords.shape[1] <= 10
    assert read.subwords.ravel()[read.places].tolist() == np.concatenate(sentences).tolist()
    assert all(row[used][[0, -1]].tolist() == [0, 2] for row, used in zip(*read[:2], strict=True))
    columns = read.places[:length][2:-2] % read.subwords.shape[1]
    assert all(3 <= column <= 6 for column in columns)


def test_odd_words_are_text(trained):
    subwords = fastparse.load(trained)._pipeline.parser.model.architecture.subwords
    marked, invisible, long = subwords.of(["[SEP]", "\u2003", "abcde" + "x" * 50 + "vwxyz"])
    assert 2 not in marked
    assert invisible[0] <= subwords.highest
    assert long.tolist() == subwords.of(["abcdevwxyz"])[0].tolist()


def test_what_is_given_or_listed_is_kept(trained, write):
    given = conllu(["_", "_", 1], ["_", "_", "odd"], ["The", "otter", "swims"], ["_", "INTJ", "_"])
    listed = write("swims\tswum\tSYM\n", "words.tsv")
    output = run("parse", "-m", trained, "--keep-arcs", "--kbest", 2, "--lexicon", listed, stdin=given).stdout
    trees = assert_valid_trees(output)
    assert len(trees) == 2
    assert all([row[3] for row in rows] == ["DET", "INTJ", "SYM"] for rows in trees)
    assert all(rows[2][6:8] == ["1", "odd"] for rows in trees)


def test_the_seed_decides_the_weights(encoder):
    first, again, other = (weights(fastparse.train(SAMPLE, encoder=encoder, seed=n)) for n in (7, 7, 8))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["heads.views.weight"], other["heads.views.weight"])


@pytest.mark.slow
def test_a_killed_run_ends_as_an_unbroken_one(encoder, write, tmp_path, monkeypatch, caplog):
    treebank, saved = write(SAMPLE.read_text() * 5), tmp_path / "state"
    settings = {"encoder": encoder, "epochs": 3}
    unbroken = fastparse.train(treebank, **settings)
    save = checkpoint.Checkpoint.save

    def save_and_die(self, arrays):
        save(self, arrays)
        if arrays["steps_done"] in (2, 3, 5):
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(checkpoint.Checkpoint, "save", save_and_die)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            fastparse.train(treebank, checkpoint=saved, **settings)
    with pytest.raises(FastparseError, match="of other data or other settings"):
        fastparse.train(SAMPLE, checkpoint=saved, **settings)
    with caplog.at_level(logging.INFO, "fastparse"):
        resumed = fastparse.train(treebank, checkpoint=saved, **settings)
    assert "at step 5 of" in caplog.text
    assert all(np.array_equal(array, weights(resumed)[name]) for name, array in weights(unbroken).items())


def test_the_command_removes_only_its_own_checkpoint(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    command = "train", SAMPLE, "-o", tmp_path / "m", "--epochs", 2, "--dev", SAMPLE
    assert "m.checkpoint" in run(*command, "--encoder", encoder).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    (tmp_path / "m.checkpoint").write_text("notes")
    assert "m.checkpoint: not a checkpoint" in run(*command, "--encoder", encoder).stderr
    assert run(*command).exit_code == 0
    assert (tmp_path / "m.checkpoint").read_text() == "notes"


def test_going_on_keeps_what_was_learned(trained, write, tmp_path):
    new = write(conllu([2, 0], ["brand-new", "root"], upos=["NEW", "X"]))
    parser = fastparse.train(new, init=trained, epochs=1, hyperparameters={"rate": 1e-5})
    parser.parse_file(SAMPLE, tmp_path / "parsed", retag=True)
    assert "brand-new" in parser._pipeline.parser.labels.names
    assert min(fastparse.evaluate(SAMPLE, tmp_path / "parsed")[name] for name in ("LAS", "UPOS")) > 80


def test_bfloat16_trains_and_parses_alike(encoder, trained, monkeypatch):
    text = SAMPLE.read_text()
    exact = word_rows(run("parse", "-m", trained, "--retag", stdin=text).stdout)
    monkeypatch.setattr("fastparse.neural.bfloat16.has_bfloat16", lambda device: True)
    rounded = word_rows(run("parse", "-m", trained, "--retag", stdin=text).stdout)
    assert sum(one == other for one, other in zip(exact, rounded, strict=True)) >= len(exact) - 2
    in_bfloat16 = weights(fastparse.train(SAMPLE, encoder=encoder, epochs=3))
    monkeypatch.setattr("fastparse.neural.bfloat16.has_bfloat16", lambda device: False)
    in_float32 = weights(fastparse.train(SAMPLE, encoder=encoder, epochs=3))
    assert 0 < np.abs(in_bfloat16["heads.views.weight"] - in_float32["heads.views.weight"]).mean() < 1e-3


def test_bytes_parse_alike_and_leave_the_model_whole(trained, tmp_path):
    import torch

    from fastparse.neural.int8 import ByteLinear

    linear, inputs = torch.nn.Linear(60, 8).requires_grad_(False), torch.randn(2, 3, 60)
    assert 0 < (ByteLinear(linear)(inputs) - linear(inputs)).abs().max() < 0.05
    parser = fastparse.load(trained, device="cpu-int8")
    assert any(isinstance(each, ByteLinear) for each in parser._pipeline.parser.model.guide.network.modules())
    parser.parse_file(SAMPLE, tmp_path / "parsed", retag=True)
    assert fastparse.evaluate(SAMPLE, tmp_path / "parsed")["LAS"] > 85
    parser.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == trained.read_bytes()


def test_the_file_holds_no_pickle(trained):
    with zipfile.ZipFile(trained) as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "txt", "npy"}
        arrays = [io.BytesIO(archive.read(name)) for name in archive.namelist() if name.endswith(".npy")]
    assert all(np.load(array, allow_pickle=False).dtype != object for array in arrays)


def test_no_code_of_an_encoder_is_run(trained, tmp_path):
    folder, evidence = make_encoder(tmp_path / "encoder"), tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(evidence)!r}, 'w')")
    own_code = {"auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    config = json.loads((folder / "config.json").read_text()) | own_code
    (folder / "config.json").write_text(json.dumps(config))
    stored = fastparse.train(SAMPLE, encoder=folder, epochs=1)._pipeline.parser.model.architecture.config
    assert "own." not in stored
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(FastparseError, match="cannot load this encoder"):
        fastparse.train(SAMPLE, encoder=folder)
    assert not evidence.exists()

    def with_kernel(data):
        return json.dumps(
            json.loads(data) | {"_attn_implementation_internal": "x", "attn_implementation": "x"}
        )

    parser = fastparse.load(edited(trained, tmp_path / "edited", "encoder.txt", with_kernel))
    assert (
        parser._pipeline.parser.model.guides["network"].network.encoder.pretrained.config._attn_implementation
        == "sdpa"
    )


@pytest.mark.parametrize(
    "change", [{"hidden_size": 2**20}, {"num_hidden_layers": 10**6}, {"vocab_size": 5}, {"model_type": "x"}]
)
def test_an_edited_encoder_is_refused(trained, tmp_path, change):
    path = edited(trained, tmp_path / "m", "encoder.txt", lambda data: json.dumps(json.loads(data) | change))
    with pytest.raises(FastparseError, match="damaged"):
        fastparse.load(path)


def test_the_default_encoder_has_the_fewest_subwords(encoder, tmp_path, monkeypatch, write):
    other = make_encoder(tmp_path / "other")
    (other / "tokenizer.json").write_text(
        (other / "tokenizer.json").read_text().replace('"otter"', '"loutre"')
    )
    monkeypatch.setattr("fastparse.neural.encoders.DEFAULTS", (str(encoder), str(other)))
    for word, expected in (("otter", encoder), ("loutre", other)):
        parser = fastparse.train(write(conllu([0, 1], forms=[word] * 2)), preset="transformer", epochs=1)
        assert parser._pipeline.parser.config.learner.encoder == str(expected)


COPTIC = ["\u2ca3\u2cb1\u2c99\u2c89", "\u2c9b\u2c9f\u2ca9\u2ca7\u2c89"]


def test_unknown_words_count_against_a_default_encoder(encoder, tmp_path, monkeypatch):
    from fastparse.neural import encoders

    other = make_encoder(tmp_path / "other")
    source = (other / "tokenizer.json").read_text()
    (other / "tokenizer.json").write_text(source.replace('"##~"', json.dumps("##\u00e9")))
    monkeypatch.setattr(encoders, "DEFAULTS", (str(encoder), str(other)))
    # The first reads the last word as one unknown subword, and the second needs four.
    assert encoders.most_suitable(["otter", "otter", "caf\u00e9"]) == str(other)


@pytest.mark.parametrize("kind", ["unigram", "bytes"])
def test_each_kind_of_tokenizer_shows_its_unknown_words(kind):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    from fastparse.neural.subwords import Subwords

    if kind == "unigram":
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in ["<unk>", *" 0?oter"]], unk_id=0))
    else:
        vocabulary = {byte: number for number, byte in enumerate(pre_tokenizers.ByteLevel.alphabet())}
        tokenizer = Tokenizer(models.BPE(vocabulary, []))
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(), decoders.ByteLevel()
    assert Subwords(tokenizer.to_str()).coverage(["otter", "otter", "otter", COPTIC[0]]).unknown == 0.25


def test_an_unknown_script_stops_a_default_encoder_and_warns_of_a_named_one(encoder, monkeypatch, write):
    monkeypatch.setattr("fastparse.neural.encoders.DEFAULTS", (str(encoder),))
    treebank = write(conllu([0, 1], forms=COPTIC))
    flags = "--preset", "transformer", "--epochs", 1, "-o", (model := treebank.with_suffix(".model"))
    refused = run("train", treebank, *flags)
    assert (refused.exit_code, model.exists()) == (1, False)
    assert all(words in refused.stderr for words in ("no default encoder can read", "100%", "--encoder"))
    warned = run("train", treebank, *flags, "--encoder", encoder)
    assert (warned.exit_code, warned.stderr.count("cannot read this treebank's script")) == (0, 1)
    model.unlink()
    known = run("train", SAMPLE, *flags, "--encoder", encoder)
    assert (known.exit_code, known.stderr.count("cannot read")) == (0, 0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"device": "abacus"}, "cannot use the device 'abacus'"),
        ({"device": "cpu-int8"}, "only for parsing"),
        ({"decoder": "swap"}, "the transformer cannot use the decoder swap"),
        ({"learner": "mlp"}, "mlp cannot train .* the transformer"),
        ({"templates": "graph"}, "reads the words alone"),
        ({"templates": "tagger", "text": True}, "needs no tagger"),
        ({"hyperparameters": {"layers": 4}}, "has only 3"),
        ({"preset": "fast"}, "--encoder is for the preset transformer"),
        ({"silver": SAMPLE}, "does not learn from --silver"),
        ({"encoder": SAMPLE.parent}, "cannot load this encoder"),
    ],
)
def test_what_cannot_be_trained(encoder, flags, message):
    with pytest.raises(FastparseError, match=message):
        fastparse.train(SAMPLE, **{"encoder": encoder} | flags)


@pytest.mark.slow
def test_it_can_rescore_but_not_lend_its_steps(trained, model, tmp_path):
    flags = "--dev", SAMPLE, "-o", tmp_path / "both.model"
    assert "name another model first" in run("rerank", "-g", trained, "-r", model, *flags).stderr
    assert "sample + transformer" in run("rerank", "-g", model, "-r", trained, *flags).stdout
    assert_valid_trees(run("parse", SAMPLE, "-m", tmp_path / "both.model").stdout)


def test_the_global_generator_is_left_alone(encoder, trained):
    import torch

    before = torch.get_rng_state()
    fastparse.train(SAMPLE, encoder=encoder, epochs=1)
    fastparse.load(trained)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.slow
def test_without_the_extra(trained, tmp_path):
    script = "import sys; sys.modules['transformers'] = None; from fastparse.cli.main import main; main()"
    training = "train", SAMPLE, "-o", tmp_path / "model", "--preset", "transformer"
    for arguments in (training, ("parse", SAMPLE, "-m", trained)):
        refused = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
        assert refused.stderr.endswith("pip install -e '.[transformer]'\n")
