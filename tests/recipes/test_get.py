"""`get`, against a server on loopback. Every test has that server or a folder as its mirror."""

import email.utils
import errno
import functools
import gzip
import http.server
import os
import pickle
import re
import signal
import socket
import subprocess
import sys
import threading
import types

import pytest
from support import COMMAND, SAMPLE, conllu, run

import fastparse
from fastparse.languages import catalogue, download
from fastparse.storage.model_file import fingerprint, read_model

WOLOF = [f"/UD_Wolof-WTB/r2.18/wo_wtb-ud-{part}.conllu" for part in ("train", "dev", "test")]
BODY = SAMPLE.read_bytes()
CUT = BODY[: BODY.rindex(b"\n3\t") + 1]  # at the end of a line, so that it still reads as CoNLL-U
NOW = 1_800_000_000


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.contents(self.path.rpartition("/")[2])
        if isinstance(fault, int):
            self.send_error(fault)
        elif isinstance(fault, tuple):
            self.answer(b"", {"Retry-After": fault[1]}, status=fault[0])
        elif isinstance(fault, bytes):
            self.answer(fault)
        elif fault == "silent":
            self.server.released.wait(30)
        elif fault == "packed":
            self.answer(gzip.compress(body), {"Content-Encoding": "gzip"})
        elif fault == "cut, without a length":
            self.answer(body[: body.index(b"\n3\t") + 1], {"Content-Length": None})
        elif fault:  # after a whole sentence, so that only the length shows it
            self.answer(body[: body.index(b"\n\n") + 2], {"Content-Length": len(body)})
            if fault == "stalled":
                self.server.stalling.set()
                self.server.released.wait(30)
        else:
            self.answer(body)

    def answer(self, body, headers=(), status=200):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(home, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.contents = [], [], lambda name: BODY
        server.released, server.stalling = threading.Event(), threading.Event()
        server.address = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("FASTPARSE_UD_MIRROR", f"http://{server.address}/")
        monkeypatch.setattr(download, "_SECONDS_TO_BACK_OFF", 0)
        threading.Thread(target=functools.partial(server.serve_forever, 0.01)).start()
        yield server
        server.released.set()
        server.shutdown()


def kept(home):
    return sorted(path.name for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")


def test_from_a_name_to_a_parse(server, home, tmp_path):
    assert "wo: this model is not installed; run: fastparse get wo\n" in run("parse", "-m", "wo").stderr
    assert server.asked == []
    result = run("get", "wo")
    assert server.asked == WOLOF
    info = run("info", "Wolof").stdout
    for shown in (result.stdout, info):
        assert "CC BY-SA 4.0\n" in shown
        assert "https://github.com/UniversalDependencies/UD_Wolof-WTB\n" in shown
        assert "test, from raw text" in shown
    assert info.index("CC BY-SA") < info.index("test, from raw text") < info.index("tokenizer:")
    assert "--text -m wo FILE" in result.stdout
    run("train", SAMPLE, "--dev", SAMPLE, "--text", "--preset", "beam", "-o", tmp_path / "own")
    text = " ".join(sentence.text for sentence in fastparse.read(SAMPLE))
    expected = list(fastparse.load(tmp_path / "own").parse_text(text))
    for name in ("wo", " WO_WTB", "wolof", "UD_Wolof-WTB"):
        assert list(fastparse.load(name).parse_text(text)) == expected
    assert f"LAS {fastparse.evaluate(SAMPLE, expected)['LAS']:.2f}\n" in result.stdout
    assert "installed, default" in run("get", "--list", "wo").stdout
    assert server.asked == WOLOF


def test_a_second_model_needs_no_network(server, home, write, tmp_path):
    fastparse.get("wo")
    first = (model := home / "models" / "wo_wtb.model").read_bytes()
    assert "installed already" in run("get", "wo").stderr
    assert model.read_bytes() == first
    words, text = write("zorb\tzorb\tNOUN\n", "words.tsv"), write("Otters swim. " * 50, "text.txt")
    flags = ["--preset", "beam", "--lexicon", words, "--unlabelled", text, "--templates", "kubler2009"]
    assert run("get", "wo", *flags).exit_code == 0
    run("train", SAMPLE, "--dev", SAMPLE, "--text", *flags, "-o", tmp_path / "own")
    assert fingerprint_of("wo") == fingerprint_of(tmp_path / "own")
    assert server.asked == WOLOF
    run("train", SAMPLE, "--init", "wo", "--epochs", 1, "-o", tmp_path / "further")
    assert "UD_Wolof-WTB 2.18" in run("info", tmp_path / "further").stdout


def fingerprint_of(model):
    return fingerprint(read_model(model))


def test_split_files_and_a_licence_that_forbids_commerce(server):
    result = run("get", "Russian")
    assert [path.rpartition("-")[2] for path in server.asked[:3]] == ["a.conllu", "b.conllu", "c.conllu"]
    assert "forbids commercial use" in result.stderr
    assert "CC BY-NC-SA 4.0, which forbids commercial use" in run("info", "ru").stdout
    assert fastparse.load("ru")._pipeline.parser.metadata["data"]["sentences"] == 3 * BODY.count(b"\n\n")


def n_learned(name):
    return fastparse.load(name)._pipeline.parser.metadata["data"]["sentences"]


@pytest.mark.parametrize(("name", "n_files"), [("kk", 2), ("ab", 1)])
def test_a_tiny_training_set_is_pooled_with_the_test_set(name, n_files):
    result, n_sentences = run("get", name), n_files * BODY.count(b"\n\n")
    assert "learns from nine tenths of all its sentences" in result.stderr
    assert "a tenth held back, from raw text" in result.stdout
    assert n_learned(name) == n_sentences * 9 // 10


def test_another_treebank_is_added_with_its_credit(server):
    run("get", "fr_sequoia")
    result = run("get", "fr_sequoia", "--also", "fr_partut", "--also", "UD_French-ParTUT")
    assert n_learned("fr_sequoia") == 2 * BODY.count(b"\n\n")
    assert "fr_gsd (CC BY-SA 4.0, 354,646 words) does not" in result.stderr
    assert "LGPL-LR; CC BY-NC-SA 4.0, which forbids commercial use" in result.stdout
    assert "UD_French-Sequoia https://github.com/UniversalDependencies/UD_French-ParTUT" in result.stdout


def test_an_added_treebank_gets_the_first_ones_tags(server):
    def with_xpos(name):
        tag = b"own" if "sequoia" in name else b"foreign"
        return re.sub(rb"(?m)^(\d+(?:\t[^\t]+){3})\t_", rb"\1\t" + tag, BODY)

    server.contents = with_xpos
    tagger = fastparse.get("fr_sequoia", also="fr_parisstories")._pipeline.components[3]
    assert {label.split("\t")[1] for label in tagger.labels} == {"own"}


def test_steps_are_counted_and_epochs_are_shown_on_request():
    quiet, verbose = (run("get", "wo", "--preset", "fast", *flag).stderr for flag in ([], ["--verbose"]))
    assert "step 4 of 6: the tagger" in quiet
    assert ("epoch 1/" in quiet, "epoch 1/" in verbose) == (False, True)


def test_the_list_shows_genres():
    assert re.search("fr_parisstories .* spoken", run("get", "--list", "French").stdout)


def test_where_and_remove(home):
    run("get", "fr_sequoia")
    assert "run: fastparse get fr (or use fr_sequoia, installed)" in run("parse", "-m", "fr").stderr
    assert str(home / "treebanks") in run("get", "--where").stdout
    run("get", "--clear-cache")
    assert kept(home) == ["fr_sequoia.model"]
    run("get", "wo")
    run("get", "--remove", "Wolof")
    assert kept(home) == ["fr_sequoia.model"]
    assert "wo_wtb is not installed" in run("get", "--remove", "wo").stderr


def test_a_file_wins_and_english_is_bundled(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "-m en_ewt FILE" in run("get", "en").stdout
    assert fingerprint_of("en") == fingerprint_of(None) != fingerprint_of("en_ewt")
    (tmp_path / "en_ewt").mkdir()
    installed = fingerprint_of("en_ewt")
    (tmp_path / "en_ewt").rmdir()
    (tmp_path / "en_ewt").write_bytes(model.read_bytes())
    assert fingerprint_of("en_ewt") == fingerprint_of(model) != installed


def test_a_missing_model_is_both_kinds_of_error():
    with pytest.raises(FileNotFoundError, match=r"^frnch: .*did you mean 'French'") as caught:
        fastparse.load("frnch")
    assert isinstance(caught.value, fastparse.FastparseError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Frensh"], "did you mean 'French'?"),
        (["xyzzy"], "--list shows all"),
        (["tl_trg"], "is too small to learn from"),
        (["uz_tuecl"], "is too small to learn from; for Uzbek, run: fastparse get uz_uzudt"),
        (["wo", "--also", "fr_sequoia"], "--also fr_sequoia is a treebank of French"),
        (
            ["ja_bccwj"],
            "without its words, for reasons of copyright; for Japanese, run: fastparse get ja_gsd",
        ),
        (["Abaza"], "run: fastparse train abq_atb-ud-test.conllu --text"),
        (["wo", "--preset", "bean"], "did you mean 'beam'?"),
        (["wo", "--preset", "cky"], "trains on phrases"),
        (["wo", "--lexicon", "absent.tsv"], "absent.tsv: No such file"),
        (["--list", "Wollof"], "did you mean 'Wolof'?"),
        (["--list", "--remove", "wo"], "without other flags"),
        ([], "name a language"),
    ],
)
def test_refusals_come_before_any_download(server, arguments, message):
    result = run("get", *arguments)
    assert result.exit_code != 0
    assert message in result.stderr
    assert server.asked == []


def test_the_catalogue():
    entries = catalogue.entries()
    assert len(entries) == 353
    for entry in entries:
        assert catalogue.named(entry.code.upper()) == catalogue.named(entry.repo.lower()) == entry
        assert catalogue.named(entry.language_code).language == entry.language
        assert catalogue.named(entry.language) == catalogue.named(entry.language_code)
    assert sum(entry.forbids_commercial_use for entry in entries) == 61
    assert run("get", "--list").stdout.count("\n") == 354
    assert "grc_proiel" in run("get", "--list", "ancient", "GREEK").stdout
    assert "Old French" not in run("get", "--list", "fr").stdout


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([404], "the server answers 404"),
        ([503] * 3, "the server answers 503"),
        (["cut"] * 3, "cut off or stalled"),
        (["cut, without a length"] * 3, "cut off or stalled"),
        (["stalled"] * 3, "cut off or stalled"),
        (["silent"] * 3, "does not answer (timed out)"),
        ([b"\n<!DOCTYPE html><title>Log in</title>"], "a web page and no treebank"),
        ([b"404: Not Found"], "no CoNLL-U (line 1: "),
        ([b""], "holds no sentences"),
        ([CUT], "the file is cut off"),
    ],
)
def test_a_failed_download_leaves_nothing_broken(server, home, monkeypatch, faults, message):
    fetch = functools.partial(download.cached, catalogue.named("wo"))
    fetch("wo_wtb-ud-train.conllu")
    server.faults += faults
    with monkeypatch.context() as patch:
        if "stalled" in faults or "silent" in faults:
            patch.setattr(download, "_SECONDS_TO_ANSWER", 0.2)
        result = run("get", "wo")
    assert (result.exit_code, server.faults) == (1, [])
    assert f"{WOLOF[1]}: " in result.stderr.splitlines()[-1]
    assert message in result.stderr
    assert kept(home) == ["wo_wtb-ud-train.conllu"]
    assert fetch("wo_wtb-ud-dev.conllu").read_bytes() == BODY


def test_passing_faults_are_tried_again(server):
    server.faults += [503, "cut", "packed"]
    assert download.cached(catalogue.named("wo"), "wo_wtb-ud-dev.conllu").read_bytes() == BODY
    assert len(server.asked) == 3


@pytest.fixture
def waits(monkeypatch):
    """Stop the downloader's clock at NOW, and return the list of the seconds that it would have slept."""
    waits = []
    monkeypatch.setattr(download, "time", types.SimpleNamespace(sleep=waits.append, time=lambda: NOW))
    return waits


def date_in(seconds):
    return email.utils.formatdate(NOW + seconds, usegmt=True)


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [((429, 7), 7), ((403, 60), 60), ((503, date_in(30)), 30), ((503, date_in(-30)), 0), ((429, "soon"), 0)],
)
def test_a_short_retry_after_is_waited_for(server, waits, fault, seconds):
    server.faults.append(fault)
    assert download.cached(catalogue.named("wo"), "wo_wtb-ud-dev.conllu").read_bytes() == BODY
    assert waits == [seconds]


@pytest.mark.parametrize(
    ("faults", "when"),
    [([(429, 36_000)], "10 hours"), ([(503, date_in(601))], "11 minutes"), ([(429, 5)] * 3, "5 s")],
)
def test_a_long_or_repeated_retry_after_says_when_to_come_back(server, waits, faults, when):
    server.faults += faults
    result = run("get", "wo")
    assert (result.exit_code, len(server.asked), len(waits)) == (1, len(faults), len(faults) - 1)
    assert f"try again in {when}, as it asks" in result.stderr


def test_a_truncated_file_is_not_taken_from_a_folder_or_the_cache(home, tmp_path, monkeypatch):
    monkeypatch.setenv("FASTPARSE_UD_MIRROR", str(tmp_path))
    (source := tmp_path / WOLOF[0][1:]).parent.mkdir(parents=True)
    source.write_bytes(CUT)
    assert "the file is cut off" in run("get", "wo").stderr
    assert kept(home) == []
    source.write_bytes(BODY)
    download.cached(catalogue.named("wo"), source.name).write_bytes(CUT)
    assert download.cached(catalogue.named("wo"), source.name).read_bytes() == BODY


def test_a_model_that_cannot_be_scored_is_installed(server, home):
    server.contents = lambda name: conllu(["_", "_"], ["_", "_"]).encode() if "test" in name else BODY
    result = run("get", "wo")
    assert (result.exit_code, "LAS" in result.stdout) == (0, False)
    assert "installed, but could not be scored" in result.stderr
    assert "UD_Wolof-WTB" in run("info", "wo").stdout


def test_ctrl_c_during_scoring_keeps_the_model(home, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("fastparse.recipes.get.scores_from_raw_text", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fastparse.get("wo")
    assert "wo_wtb.model" in kept(home)


def test_odd_characters_in_the_forms_of_a_test_set_are_scored(server):
    forms = ["ot\ufeffter", "\ufeff", "cafe\u0301", "a\u2028b", "a\x85b", "a\x1fb", "so\xadft", "\u200b"]
    odd = conllu([0] + [1] * (len(forms) - 1), forms=forms).encode()
    server.contents = lambda name: BODY + odd if "test" in name else BODY
    assert ", LAS " in run("get", "wo").stdout


@pytest.mark.parametrize(("column", "score"), [(2, "Lemmas"), (4, "XPOS"), (5, "UFeats")])
def test_a_column_that_the_treebank_lacks_has_no_score(server, column, score):
    rows = [line.split(b"\t") for line in BODY.split(b"\n")]
    for row in (row for row in rows if len(row) > 1):
        row[4:6] = row[3], b"Number=Sing"  # the sample has no XPOS and no FEATS
        if (score, row[3]) != ("Lemmas", b"PUNCT"):
            row[column] = b"_"
    server.contents = lambda name: b"\n".join(b"\t".join(row) for row in rows)
    in_get, in_info = (
        {*re.findall(r"(UPOS|XPOS|UFeats|Lemmas) +\d+\.\d", run(command, "wo").stdout)}
        for command in ("get", "info")
    )
    assert in_get == {"UPOS", "UFeats", "Lemmas"} - {score}
    assert in_info == {"UPOS", "XPOS", "UFeats", "Lemmas"} - {score}


def test_a_proxy_is_used_and_no_password_is_shown(server, monkeypatch):
    with socket.socket() as ours:  # bound and not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        silent = f"127.0.0.1:{ours.getsockname()[1]}"
        monkeypatch.setenv("FASTPARSE_UD_MIRROR", f"http://me:secret@{silent}")
        refused = run("get", "wo").stderr
        assert "cannot be reached" in refused
        assert "secret" not in refused
        monkeypatch.setenv("http_proxy", f"http://{server.address}")
        assert run("get", "wo").exit_code == 0
    assert server.asked == [f"http://{silent}{path}" for path in WOLOF]


def test_a_folder_as_the_mirror(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FASTPARSE_UD_MIRROR", str(mirror := tmp_path / "mirror"))
    assert "names neither a folder nor a URL" in run("get", "la_perseus").stderr
    (folder := mirror / "UD_Latin-Perseus" / "r2.18").mkdir(parents=True)
    (folder / "la_perseus-ud-train.conllu").write_bytes(BODY)
    assert "la_perseus-ud-test.conllu: the mirror has no such file" in run("get", "la_perseus").stderr
    (folder / "la_perseus-ud-test.conllu").write_bytes(BODY)
    assert run("get", "la_perseus").exit_code == 0
    assert server.asked == []


def test_a_full_disk_keeps_the_old_model(home, monkeypatch):
    def fill(pipeline, stream):
        stream.write(b"PK")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run("get", "wo")
    before, old = kept(home), fingerprint_of("wo")
    monkeypatch.setattr("fastparse.recipes.get.write_model", fill)
    assert "wo_wtb.model: No space left" in run("get", "wo", "--preset", "maxent").stderr
    assert (kept(home), fingerprint_of("wo")) == (before, old)


def test_a_damaged_model_says_how_to_replace_it(home):
    (home / "models").mkdir(parents=True)
    (home / "models" / "wo_wtb.model").write_text("oops")
    assert "run: fastparse get wo_wtb --preset beam" in run("get", "wo").stderr
    assert run("get", "wo_wtb", "--preset", "fast").exit_code == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_and_two_runs_at_once(server, home):
    def start():
        return subprocess.Popen(
            [*COMMAND, "get", "wo"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    server.faults += [None, "stalled"]
    first = start()
    assert server.stalling.wait(60)
    others = [start(), start()]
    assert all("waiting for another run" in other.stderr.readline() for other in others)
    first.send_signal(signal.SIGINT)
    assert "Traceback" not in first.communicate()[1]
    assert sorted("installed already" in other.communicate()[1] for other in others) == [False, True]
    assert [other.returncode for other in others] == [0, 0]
    assert server.asked == [WOLOF[0], WOLOF[1], *WOLOF[1:]]
    assert kept(home) == sorted([*(path.rpartition("/")[2] for path in WOLOF), "wo_wtb.model"])


def test_a_real_treebank(server, treebanks):
    server.contents = lambda name: (treebanks / "vi_vtb" / name).read_bytes()
    assert fastparse.get("Vietnamese")._pipeline.parser.metadata["test, from raw text"]["LAS"] > 49.5
