import gzip
import multiprocessing
import os
import pickle
import pty
import resource
import signal
import subprocess
import termios
import time

import pytest
from support import COMMAND, PHRASES, SAMPLE, conllu, run

import fastparse


def listing(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()
    }


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "in" / "deep").mkdir(parents=True)
    text = SAMPLE.read_bytes()
    for name, data in {
        "a.conll": text,
        "deep/a.conllu.gz": gzip.compress(text * 99),
        "part.01": b"",
        ".swap": b"?",
    }.items():
        (tmp_path / "in" / name).write_bytes(data)
    return tmp_path / "in"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_folder_in_and_out(corpus, model, threads):
    result = run("parse", corpus, "-m", model, "-o", f"{corpus}/out/", "--threads", threads)
    outputs, once = listing(corpus / "out"), run("parse", SAMPLE, "-m", model).stdout_bytes
    assert gzip.decompress(outputs.pop("deep/a.conllu.gz")) == once * 99
    assert outputs == {"a.conllu": once, "part.01.conllu": b""}
    assert f"3/3 {corpus}/out/part.01.conllu" in result.stderr
    assert "skipping 3 of 3" in run("parse", corpus, "-m", model, "-o", corpus / "out").stderr


@pytest.mark.parametrize("threads", [1, 3])
def test_a_fault_stops_one_file_and_a_rerun_does_only_what_is_left(corpus, model, tmp_path, threads):
    command = "parse", corpus, "-m", model, "-o", f"{tmp_path}/out/", "--threads", threads
    (corpus / "b.conllu").write_bytes(SAMPLE.read_bytes() * 99 + b"oops\n")
    first = run(*command)
    assert first.exit_code == 1
    assert "b.conllu:19900: expected CoNLL-U" in first.stderr
    assert "1 of 4 files were not parsed" in first.stderr
    assert set(listing(tmp_path / "out")) == {"a.conllu", "deep/a.conllu.gz", "part.01.conllu"}
    (corpus / "b.conllu").write_bytes(SAMPLE.read_bytes())
    os.utime(corpus / "a.conll", (0, 0))  # as if it had been replaced by an older file
    (tmp_path / "out" / "part.01.conllu").write_text("kept")
    second = run(*command)
    assert (second.exit_code, second.stderr.count("/2 ")) == (0, 2)
    assert "part.01.conllu: changed since it was written, and kept" in second.stderr
    outputs = listing(tmp_path / "out")
    assert (outputs["part.01.conllu"], outputs["b.conllu"]) == (b"kept", outputs["a.conllu"])


def test_a_folder_loses_and_mixes_nothing(corpus, model, write, tmp_path):
    out = "-o", f"{tmp_path}/out/"
    run("parse", corpus, "-m", model, *out)
    (tmp_path / "none").mkdir()
    before, own = listing(tmp_path), write(SAMPLE.read_text(), "a.conllu")
    for arguments, message in [
        ([corpus, *out], "come from another model or other flags"),
        ([corpus, "-m", model, "--kbest", 2, *out], "come from another model or other flags"),
        ([corpus / "a.conll", own, "-m", model, *out], "would go here"),
        ([own, "-m", model, *out], "would replace it"),
        ([own, "-m", model, "-o", tmp_path], "the output would replace an input"),
        ([corpus, "-m", model, "-o", corpus], "the output would lie among the input"),
        ([tmp_path / "none", "-m", model, *out], "the folder holds no files"),
        ([tmp_path / "absent", "-m", model, *out], "absent: No such file"),
        (["-m", model, *out], "not standard input"),
    ]:
        assert message in run("parse", *arguments).stderr
    assert listing(tmp_path) == before | {"a.conllu": SAMPLE.read_bytes()}


def test_only_what_would_come_out_the_same_is_skipped(tmp_path):
    source, out = tmp_path / "in" / "a.txt", tmp_path / "out"
    for path, text in ((source, "A caf\u00e9"), (out / "a.conllu", "from elsewhere")):
        path.parent.mkdir()
        path.write_text(text, "utf-8")
    assert "is from elsewhere" in run("parse", source, "--text", "-o", out).stderr
    assert listing(out) == {"a.conllu": b"from elsewhere"}
    (out / "a.conllu").unlink()
    for flags, word in ((["--encoding", "latin-1"], "caf\u00c3"), ([], "caf\u00e9")):
        assert "skipping" not in run("parse", source, "--text", "-o", out, *flags).stderr
        assert word in (out / "a.conllu").read_text("utf-8")
        with (out / ".fastparse.jsonl").open("a") as ledger:
            ledger.write('\n["cut sh')
    moved = source.parent.rename(tmp_path / "moved")
    assert "skipping 1 of 1" in run("parse", moved, "--text", "-o", out).stderr
    (out / "a.conllu").unlink()
    assert "skipping" not in run("parse", moved, "--lines", "-o", out).stderr
    assert (out / "a.conllu").exists()


def test_links_that_are_left_out_are_named(corpus, model):
    (corpus / "loop").symlink_to(corpus)
    (corpus / "broken").symlink_to(corpus / "absent")
    result = run("parse", corpus, "-m", model)
    assert result.stdout == run("parse", SAMPLE, "-m", model).stdout * 100
    assert all(f"{name}: a link to a folder or to nothing" in result.stderr for name in ("loop", "broken"))


def test_no_output_destroys_a_file_or_cannot_be_read(model, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fastparse.train(PHRASES, preset="pcfg").save("pcfg")
    text, trees = write("Otters swim.", "a.txt"), write(SAMPLE.read_bytes())
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC OWN"
    plus = write(header + "\n1\tHi\thi\tINTJ" + "\t_" * 7, "plus")
    before = listing(tmp_path)
    for arguments, message in [
        (["parse", text, "--text", "-o", text], "would replace an input"),
        (["parse", trees, "-m", "pcfg", "-o", trees], "writes only brackets"),
        (["parse", plus, "-m", "pcfg", "-o", plus], "would replace an input"),
        (["parse", plus, trees, "-m", model, "-o", "out"], "10 fields, after an"),
        (["parse", text, "--text", "--format", "conllu", "-o", "out"], "--format conllu is not raw text"),
        (["evaluate", SAMPLE, SAMPLE, "--report", "report.txt"], "ends in .html"),
        (["train", SAMPLE, "-o", "-"], "needs a name"),
        (["train", SAMPLE, "-o", "new/"], "needs a name"),
    ]:
        assert message in run(*arguments).stderr
    assert listing(tmp_path) == before


def test_outputs_are_named_for_what_they_hold(write, tmp_path):
    fastparse.load().parse_file(write("Otters swim.", "a.txt"), f"{tmp_path}/text/", text=True)
    fastparse.train(PHRASES, preset="pcfg").parse_file(tmp_path / "text", f"{tmp_path}/trees/")
    assert b"(NNS Otters)" in listing(tmp_path / "trees")["a.ptb"]


def test_a_terminal_shows_progress(model, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(
        [*COMMAND, "parse", "-m", model], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        for _ in range(3):
            process.stdin.write(SAMPLE.read_bytes() * 99)
            time.sleep(0.7)
    os.set_blocking(screen, False)
    assert b"k words" in os.read(screen, 10_000)


@pytest.mark.slow
def test_a_full_disk(model, write, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old, command = write("old"), [*COMMAND, "parse", SAMPLE, "-m", model]
    to_file = subprocess.run(
        [*command, "-o", old, "--overwrite"], capture_output=True, text=True, preexec_fn=small_disk
    )
    assert (to_file.returncode, to_file.stderr) == (1, f"Error: {old}: File too large\n")
    assert listing(tmp_path) == {old.name: b"old"}
    for text in (conllu([0]), SAMPLE.read_text() * 9):
        with open("/dev/full", "w") as full:
            piped = subprocess.run(
                [*command[:-3], "-m", model], input=text, stdout=full, stderr=subprocess.PIPE, text=True
            )
        assert piped.returncode == 1
        assert piped.stderr.endswith("Error: No space left on device\n")


@pytest.mark.parametrize("arguments", [["--help"], ["draw", SAMPLE], ["evaluate", SAMPLE, SAMPLE]])
def test_a_full_disk_is_reported_once(arguments):
    with open("/dev/full", "w") as full:
        ended = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr) == (1, "Error: No space left on device\n")


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_kernel(write, tmp_path, threads):
    """This search would take hours, all in one call."""
    fastparse.train(SAMPLE, preset="third-order", epochs=1).save(model := tmp_path / "model")
    flags = "-m", model, "--kbest", "256", "--threads", threads, "-o", tmp_path / "out"
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731  (background jobs ignore it)
    with subprocess.Popen(
        [*COMMAND, "parse", write(conllu(range(300)) * 50), *flags], preexec_fn=restore
    ) as process:
        while process.poll() is None and not any(tmp_path.glob(".*.tmp")):
            time.sleep(0.05)
        time.sleep(0.5)
        assert process.poll() is None  # an error at the start would exit with 1 too
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=30) in (1, 130)
        finally:
            process.kill()
    assert sorted(os.listdir(tmp_path)) == ["input.conllu", "model"]


@pytest.mark.slow
def test_a_parser_goes_to_other_processes(parser):
    sentences = list(fastparse.read(SAMPLE))
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert pool.map(parser.parse, sentences) == list(parser.parse(sentences))
    english = fastparse.load()
    assert [*pickle.loads(pickle.dumps(english)).parse_text("Hi.")] == [*english.parse_text("Hi.")]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("fastparse tr", "plain,trace\nplain,train\n"),
        ("fastparse train --preset acc", "plain,accurate\n"),
        ("fastparse train --templates zh", "plain,zhang-nivre2011\n"),
        ("fastparse parse -m x", "file,x\n"),
        ("fastparse evaluate x", "file,x\n"),
    ],
)
@pytest.mark.slow
def test_shell_completion(typed, expected):
    asked = {"_FASTPARSE_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert subprocess.run(COMMAND, env=os.environ | asked, capture_output=True, text=True).stdout == expected
