"""Raw text through the bundled model."""

import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS, assert_valid_trees, run, word_rows

import fastparse
from fastparse.formats import plain
from fastparse.text.tokenization.passages import at_blanks, passages, tokenized

PROSE = "The old otter cracked a shell. She didn't share it with the caf\u00e9.\n\nHerons wait (for hours).\n"
REAL = (
    "I don\u2019t like \u201cotters\u201d. See https://example.org/a_b?x=1&y=2, or mail me@example.com! "
    "\U0001f44d\U0001f3fd \U0001f468\u200d\U0001f469\u200d\U0001f467 \U0001f1e9\U0001f1ea"
    "\n\n# 1\t_ \x1b \u0301a 海獺\u00a0x"
)


@pytest.fixture(scope="module")
def english():
    return fastparse.load()


def parsed(data, *flags):
    result = run("parse", "--text", *flags, stdin=data)
    assert (result.exit_code, result.stderr) == (0, "")
    return result.stdout_bytes.decode()


def texts(output):
    return re.findall(r"^# text = (.*)", output, re.MULTILINE)


def restored(output):
    """The text, from the tokens and their SpaceAfter."""
    text, covered = "", 0
    for row in (line.split("\t") for line in output.split("\n")):
        if row[0] == "# newpar":
            text = text.rstrip(" ") + "\n\n"
        elif row[0][:1].isdigit() and ("-" in row[0] or int(row[0]) > covered):
            text += row[1] + " " * ("SpaceAfter=No" not in row[9])
            covered = int(row[0].split("-")[-1])
        elif not row[0]:
            covered = 0
    return text.strip()


def assert_validates(output, tmp_path):
    (tmp_path / "out.conllu").write_text(output)
    command = [
        Path(sys.executable).with_name("udvalidate"),
        "--lang",
        "en",
        "--level",
        "2",
        tmp_path / "out.conllu",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[:2000]


def test_the_first_command():
    assert parsed("The old otter cracked a shell.\n").split("\n")[:4] == [
        "# newpar",
        "# sent_id = 1",
        "# text = The old otter cracked a shell.",
        "1\tThe\tthe\tDET\tDT\tDefinite=Def|PronType=Art\t3\tdet\t_\t_",
    ]
    (rows,) = word_rows(parsed("The old otter cracked a shell."))
    assert [row[2] for row in rows] == ["the", "old", "otter", "crack", "a", "shell", "."]
    assert [row[6] for row in rows] == list("3340644")


@pytest.mark.parametrize(
    "variant",
    [
        PROSE.replace("\n", "\r\n"),
        PROSE.replace("\n", "\r"),
        "\ufeff" + PROSE,
        unicodedata.normalize("NFD", PROSE),
    ],
)
def test_the_way_that_text_is_saved_changes_nothing(variant):
    assert parsed(variant.encode()) == parsed(PROSE.encode())


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff\n \n" + PROSE.rstrip(),
        PROSE.replace("otter ", "otter\n").replace("\n\n", "\n \t\n\n").replace(" a ", "  a\t"),
    ],
)
def test_other_blanks_change_only_the_entries_that_hold_them(variant):
    one, other = (re.sub(r"\tSpaces\S+", "\t_", parsed(text.encode())) for text in (variant, PROSE))
    assert one == other


def test_paragraphs_and_multiword_tokens():
    output = parsed(PROSE.encode())
    assert re.findall(r"# newpar|# sent_id = \d", output) == [
        "# newpar",
        "# sent_id = 1",
        "# sent_id = 2",
        "# newpar",
        "# sent_id = 3",
    ]
    assert re.search(r"\n2-3\tdidn't(\t_){8}\n2\tdid\tdo\t.*\n3\tn't\tnot\t", output)
    assert restored(output) == PROSE.strip()


def test_real_text(tmp_path):
    output = parsed(REAL.encode())
    forms = [row[1] for rows in word_rows(output) for row in rows]
    assert {
        "n\u2019t",
        "\u201c",
        "https://example.org/a_b?x=1&y=2",
        "me@example.com",
        *REAL.split()[9:12],
    } < {*forms}
    assert_validates(output, tmp_path)


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b" \r\n\n\t"])
def test_no_text_gives_no_output(data):
    assert parsed(data) == ""


@given(
    st.text(
        st.sampled_from("aZ9.'\u2019 \n\t#_\u0301\u200d\u2028\u0130")
        | st.characters(codec="utf-8", exclude_characters="\0\ufeff")
    )
)
def test_no_character_is_lost(english, text):
    output = "".join(map(str, english.parse_text(text)))
    assert restored(output).split() == unicodedata.normalize("NFC", text).split()
    assert all(all(row) for rows in assert_valid_trees(output, may_be_empty=True) for row in rows)


@pytest.mark.parametrize("flags", [[], ["--lines"], ["--tokenized"]])
def test_blocks_and_threads_change_no_byte(monkeypatch, flags):
    data = (
        unicodedata.normalize("NFD", PROSE * 9 + REAL + PROSE.replace("\n", " ") * 20)
        .replace("\n", "\r\n")
        .encode()
    )
    whole = parsed(data, *flags)
    monkeypatch.setattr(plain, "BLOCK_BYTES", 37)
    assert parsed(data, *flags, "--threads", 3) == whole


@pytest.mark.parametrize("unit", ["otter ", "a", "a1-", "\u00e9" * 150 + ".", " ", "e\u0301\u0301"])
@pytest.mark.slow
def test_a_megabyte_without_a_full_stop_or_a_space(unit, tmp_path):
    text = "x" + unit * (10**6 // len(unit.encode())) + "x"
    result = run("parse", "--text", stdin=text.encode())
    assert result.exit_code == 0
    assert all("has never seen" in line for line in result.stderr.splitlines())
    output = result.stdout_bytes.decode()
    assert restored(output) == " ".join(unicodedata.normalize("NFC", text).split())
    sentences = word_rows(output)
    assert max(map(len, sentences)) <= 500
    assert max(len(row[1].encode()) for rows in sentences for row in rows) <= 2200
    assert_validates(output[: output.index("\n\n") + 2], tmp_path)


def test_a_megabyte_of_unsorted_accents_on_one_letter(english):
    word = "q" + "\u0301" * 250_000 + "\u0323" * 250_000
    assert sorted(restored(parsed(word.encode()))) == sorted(word)
    (only,) = english.parse(fastparse.Sentence.from_words([word])).words
    assert (only.form, only.head) == (word, 0)


def test_one_sentence_a_line():
    assert texts(parsed("Otters swim. Herons wait\nthey do\n", "--lines")) == [
        "Otters swim. Herons wait",
        "they do",
    ]


def test_text_that_is_already_tokenised():
    sentences = word_rows(parsed("She didn't go. Why ?\nNo\n", "--tokenised"))
    assert [[row[1] for row in rows] for rows in sentences] == [["She", "didn't", "go.", "Why", "?"], ["No"]]


def test_files_are_numbered_through(write):
    output = parsed(None, write("Otters swim", "a"), write("Herons wait", "b"))
    assert re.findall(r"# newpar\n# sent_id = (\d)", output) == ["1", "2"]


@pytest.mark.parametrize(
    ("encoding", "message"),
    [("latin-1", ":2: the file is not UTF-8"), ("utf-16", ":1: the file is not UTF-8")],
)
def test_other_encodings_must_be_named(encoding, message):
    data = "A\ncaf\u00e9".encode(encoding)
    assert message in run("parse", "--text", stdin=data).stderr
    assert texts(parsed(data, "--encoding", encoding)) == ["A caf\u00e9"]
    assert ":2: NUL bytes" in run("parse", "--text", stdin=b"a\n\0").stderr


def test_capitals_keep_their_characters():
    (rows,) = word_rows(parsed("I DIDN'T GO", "--lines"))
    assert [row[1] for row in rows] == ["I", "DID", "N'T", "GO"]


def test_the_reader_tokenises_only_the_end_of_a_block():
    seen = []

    def boundaries(pieces):
        seen.append(len(pieces.text))
        return at_blanks(pieces)

    blocks = ["Otters swim .\n" * 10_000] * 3
    batches = [tokenized(batch, at_blanks) for batch in passages("f", blocks, boundaries)]
    assert sum(batch.n_words for batch in batches) == 90_000
    assert batches[-1].lines[-1] == 30_000
    assert 0 < sum(seen) < len(blocks[0]) / 10


def passes(case, sentences):
    words = [word for sentence in sentences for word in sentence.words]
    forms = [word.form for word in words]
    fields_agree = all(
        {getattr(word, field) for word in words if word.form == form} == {value}
        for name, field in (("lemmas", "lemma"), ("upos", "upos"), ("deprels", "deprel"))
        for form, value in case.get(name, {}).items()
    )
    return len(sentences) == case["sentences"] and forms == case.get("words", forms) and fields_agree


@pytest.mark.parametrize("name", ["en-fast", "en-accurate"])
@pytest.mark.parametrize("form", ["caf\xe9s", "CAF\xc9S", "cafe\u0301s", "\ufb01sh", "d\xf6n't", "R&amp;D"])
def test_a_word_list_finds_a_form_whose_plain_spelling_is_another(name, form, tmp_path):
    (listed := tmp_path / "list.tsv").write_text(f"{form.lower()}\tmine\tINTJ\n", "utf-8")
    (sentence,) = fastparse.load(name).parse_text(f"We like {form} here.", lexicon=listed)
    assert (len(sentence), sentence[2].lemma, sentence[2].upos) == (5, "mine", "INTJ")


@pytest.mark.parametrize(
    ("name", "file", "least"),
    [
        ("en-fast", "raw-text.jsonl", 32),
        ("en-accurate", "raw-text.jsonl", 32),
        ("en-fast", "english-cases.jsonl", 22),
        ("en-accurate", "english-cases.jsonl", 25),
    ],
)
def test_samples_of_the_kinds_of_text_that_users_bring(name, file, least):
    english = fastparse.load(name)
    cases = [json.loads(line) for line in (INPUTS / file).read_text("utf-8").splitlines()]
    failed = [case["kind"] for case in cases if not passes(case, list(english.parse_text(case["text"])))]
    assert len(cases) - len(failed) >= least, failed
