"""Prints test LAS on the six treebanks of the docs: six_treebanks.py TREEBANKS OUTPUT PRESET..."""

import statistics
import sys
from pathlib import Path

from fastparse.benchmark.contestants import line_up
from fastparse.benchmark.report import markdown_table
from fastparse.benchmark.runs import Benchmark

TREEBANKS = {
    "en_ewt": "EWT",
    "fr_sequoia": "Sequoia",
    "la_perseus": "Perseus",
    "tr_imst": "IMST",
    "vi_vtb": "VTB",
    "wo_wtb": "WTB",
}


def main(treebanks: str, output: str, *presets: str) -> None:
    contestants = line_up(presets, udpipe_model=None, tiers=False)
    columns = [
        Benchmark(Path(treebanks, name), Path(output, name)).run(contestants, seeds=1, timed=False)
        for name in TREEBANKS
    ]
    rows = []
    for results in zip(*columns, strict=True):
        scores = [result["LAS"] for result in results]
        rows.append([results[0]["name"], *(f"{score:.2f}" for score in [*scores, statistics.mean(scores)])])
    print(markdown_table(["Parser", *TREEBANKS.values(), "Mean"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
