"""Scores the English models and their peers from raw text."""

import functools
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import fastparse
from benchmarks.lab import Lab, NotMeasurableError, ours, raw_text, require_spacy, spacys, udpipes
from benchmarks.results import Row
from fastparse.analysis.bootstrap import interval
from fastparse.analysis.scores import Pairing
from fastparse.trees.treebank import Treebank

MODELS = "en-fast", "en-accurate"
_STEPS = "Words", "Sentences", "UPOS", "UFeats", "Lemmas"
_COMPARABLE_WITH_SPACY = _STEPS[:3]  # its other tags and its labels are not UD's
_GENRE = re.compile(r"^# sent_id = (?:GUM_)?([a-z]+)", re.MULTILINE)
_INVALID_SENTENCE = re.compile(r"^\[Line \d+ Sent (\S+?)(?: Node \S+)?\]: \[L\d (?!WARNING)", re.MULTILINE)

_Command = Callable[[Path, Path], object]  # parses a text into a file


def models(lab: Lab) -> list[Row]:
    rows = []
    for name in MODELS:
        rows.append({"name": name} | _scores(lab, _command(name)))
        rows[-1]["Valid trees"] = _valid_percent(_parsed(lab, _command(name), lab.split("en_gum", "dev")))
    return rows


def peers(lab: Lab) -> list[Row]:
    ewt = lab.split("en_ewt", "test")
    of_spacy = fastparse.evaluate(ewt, _parsed(lab, spacys, ewt))
    return [
        {"name": "UDPipe 1"} | _scores(lab, functools.partial(udpipes, lab.udpipe_model)),
        {"name": "spaCy"} | {name: of_spacy[name] for name in _COMPARABLE_WITH_SPACY},
    ]


def teacher(lab: Lab) -> list[Row]:
    if not (found := sorted(lab.file("english").glob("teacher-*.model"))):
        raise NotMeasurableError(f"run scripts/build_english.py in the folder {lab.file('english')} first")
    scores = _scores(lab, _command(found[0]))
    del scores["Lemmas"]  # a teacher gives none
    return [{"name": "en-accurate's teacher"} | scores]


def genres(lab: Lab) -> list[Row]:
    parsers, rows = {name: fastparse.load(name) for name in MODELS}, []
    for title, gold in ("EWT", lab.split("en_ewt", "test")), ("GUM", lab.split("en_gum", "dev")):
        sentences = defaultdict[str, list[str]](list)
        for sentence in map(str, fastparse.read(gold)):
            sentences[_GENRE.findall(sentence)[0]].append(sentence)
        for genre in sorted(sentences):
            (part := lab.file("genre.conllu")).write_text("".join(sentences[genre]), "utf-8")
            row: Row = {"name": f"{title} {genre}"}
            for name, parser in parsers.items():
                row[name] = fastparse.evaluate(part, parser.parse_text(raw_text(part)))["LAS"]
            rows.append(row)
    return rows


def within_spacy(lab: Lab) -> list[Row]:
    """Score en-fast in place of spaCy's parser, on the gold words and sentences."""
    require_spacy()
    import spacy

    gold, rows = list(fastparse.read(lab.split("en_ewt", "test"))), list[Row]()
    for name, given_tags in ("its own", False), ("spaCy's", True):
        nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
        nlp.add_pipe("fastparse", config={"given_tags": given_tags})
        docs = (
            spacy.tokens.Doc(
                nlp.vocab, [word.form for word in each], sent_starts=[word.id == 1 for word in each]
            )
            for each in gold
        )
        right = [
            word.head == (0 if token.head == token else token.head.i + 1)
            and word.deprel.partition(":")[0] == token.dep_.lower().partition(":")[0]
            for sentence, doc in zip(gold, nlp.pipe(docs), strict=True)
            for word, token in zip(sentence, doc, strict=True)
        ]
        rows.append({"name": name, "LAS": 100 * sum(right) / len(right)})
    return rows


def _command(model: Path | str) -> _Command:
    return lambda text, parsed: ours("parse", "--text", text, "-m", model, "-o", parsed)


def _parsed(lab: Lab, command: _Command, gold: Path) -> Path:
    text, parsed = lab.file("english.txt"), lab.file("english.conllu")
    text.write_text(raw_text(gold), "utf-8")
    command(text, parsed)
    return parsed


def _scores(lab: Lab, command: _Command) -> Row:
    ewt, gum = lab.split("en_ewt", "test"), lab.split("en_gum", "dev")
    pairing = Pairing.of(Treebank.read([ewt]), Treebank.read([_parsed(lab, command, ewt)]))
    scores = pairing.scores(punct=True)
    return {name: scores[name] for name in _STEPS} | {
        "LAS": scores["LAS"],
        "LAS_interval": interval([pairing.tallies(punct=True)["LAS"]]),
        "LAS, GUM": fastparse.evaluate(gum, _parsed(lab, command, gum))["LAS"],
    }


def _valid_percent(parsed: Path) -> float:
    """Return the percentage of sentences in which UD's validator finds no error at level 3."""
    validator = Path(sys.executable).with_name("udvalidate")
    command = [str(validator), "--lang", "en", "--level", "3", "--max-err", "0", str(parsed)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    output = finished.stdout + finished.stderr
    if "*** PASSED ***" not in output and "*** FAILED ***" not in output:
        raise NotMeasurableError(f"the validator failed: {output}")
    n_sentences = sum(1 for _ in fastparse.read(parsed))
    return 100 * (1 - len(set(_INVALID_SENTENCE.findall(output))) / n_sentences)
