"""What word lists and unlabelled text gain, from raw text: more_sources.py TREEBANKS TEXTS OUTPUT"""

import statistics
import sys
from pathlib import Path
from typing import Any

from raw_text import raw_text
from six_treebanks import TREEBANKS

import fastparse
from fastparse.benchmark.corpora import find_splits
from fastparse.benchmark.report import markdown_table

SCORES = ["Words", "Sentences", "UPOS", "Lemmas", "LAS"]
FEW = 200  # sentences
UNLABELLED = {"la_perseus": "la*.txt.xz", "fr_sequoia": "fr*.txt.xz", "en_ewt": "en-*.txt.xz"}
# Each with the split to train on, as two have no training set here.
OTHER_SCRIPTS = {"he_iahltwiki": "dev", "th_tud": "train", "zh_gsdsimp": "dev"}


def scores(train: Path, test: Path, output: Path, **flags: Any) -> list[float]:
    text, parsed = output / "text.txt", output / "parsed.conllu"
    text.write_text(raw_text(test), "utf-8")
    fastparse.train(train, text=True, **flags).parse_file(text, parsed, text=True)
    found = fastparse.evaluate(test, parsed)
    return [found[name] for name in SCORES]


def show(title: str, rows: dict[str, list[float]], sign: str = "") -> None:
    cells = [[name, *(f"{score:{sign}.2f}" for score in row)] for name, row in rows.items()]
    print(markdown_table([title, *SCORES], cells), flush=True)


def gain_of_a_list(splits: dict[str, Path], output: Path) -> list[float]:
    """The list has the words of all but the first sentences, which are the training data."""
    sentences, few, listed = list(fastparse.read(splits["train"])), output / "few.conllu", output / "rest.tsv"
    few.write_text("".join(map(str, sentences[:FEW])), "utf-8")
    words = (word for sentence in sentences[FEW:] for word in sentence.words)
    listed.write_text("".join(f"{w.form}\t{w.lemma}\t{w.upos}\t{w.feats}\n" for w in words), "utf-8")
    without, with_list = (scores(few, splits["test"], output, lexicon=each) for each in (None, listed))
    return [after - before for before, after in zip(without, with_list, strict=True)]


def main(treebanks: str, texts: str, output: str) -> None:
    (folder := Path(output)).mkdir(parents=True, exist_ok=True)
    gains = {
        name: gain_of_a_list(find_splits(Path(treebanks, each)), folder) for each, name in TREEBANKS.items()
    }
    show("Gain of a list", gains | {"Mean": [*map(statistics.mean, zip(*gains.values(), strict=True))]}, "+")

    rows = {}
    for name, split in OTHER_SCRIPTS.items():
        train, test = (Path(treebanks, name, f"{name}-ud-{each}.conllu") for each in (split, "test"))
        rows[name] = scores(train, test, folder)
    show("Other scripts", rows)

    for name, pattern in UNLABELLED.items():
        splits, unlabelled = find_splits(Path(treebanks, name)), sorted(Path(texts).glob(pattern))
        found = scores(splits["train"], splits["test"], folder, dev=splits.get("dev"), unlabelled=unlabelled)
        show("With unlabelled text", {TREEBANKS[name]: found})


if __name__ == "__main__":
    main(*sys.argv[1:])
