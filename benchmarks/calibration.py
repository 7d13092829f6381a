"""Prints the expected calibration error of a preset on the test sets: calibration.py TREEBANKS [PRESET]"""

import sys
from pathlib import Path

import numpy as np
from six_treebanks import TREEBANKS

import fastparse
from fastparse.benchmark.corpora import find_splits
from fastparse.benchmark.report import markdown_table

BINS = 10


def calibration_error(confidence: list[float], right: list[bool]) -> float:
    bins = np.minimum(np.multiply(confidence, BINS).astype(int), BINS - 1)
    return float(abs(np.bincount(bins, np.subtract(confidence, right))).sum() / len(bins))


def errors(parser: fastparse.Parser, test: Path) -> list[float]:
    gold = [word for sentence in fastparse.read(test) for word in sentence.words]
    found = [
        word for sentence in parser.parse(fastparse.read(test), confidence=True) for word in sentence.words
    ]
    return [
        calibration_error(
            [float(word.misc.split("|")[place].partition("=")[2]) for word in found],
            [getattr(a, field) == getattr(b, field) for a, b in zip(gold, found, strict=True)],
        )
        for place, field in ((-2, "head"), (-1, "deprel"))
    ]


def main(treebanks: str, preset: str = "crf") -> None:
    rows = []
    for folder, name in TREEBANKS.items():
        splits, row = find_splits(Path(treebanks, folder)), [name]
        for dev in [None, splits["dev"]] if "dev" in splits else [None]:
            row += [
                f"{e:.3f}"
                for e in errors(fastparse.train(splits["train"], dev=dev, preset=preset), splits["test"])
            ]
        rows.append([*row, "", ""][:5])
    print(markdown_table(["Test set", "HeadProb", "LabelProb", "HeadProb, --dev", "LabelProb, --dev"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
