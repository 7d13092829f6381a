"""Prints the test LAS of `fast` before and after `templates tune`: tuning.py TREEBANKS OUTPUT MINUTES"""

import statistics
import subprocess
import sys
from pathlib import Path

from six_treebanks import TREEBANKS

import fastparse
from fastparse.benchmark.corpora import find_splits
from fastparse.benchmark.report import markdown_table

SEEDS = range(1, 6)


def tune(splits: dict[str, Path], tuned: Path, minutes: str) -> None:
    train, dev = splits["train"], splits.get("dev")
    if not dev:  # the last fifth stands in
        sentences = [str(sentence) for sentence in fastparse.read(train)]
        train, dev, cut = tuned.with_suffix(".train"), tuned.with_suffix(".dev"), len(sentences) * 4 // 5
        train.write_text("".join(sentences[:cut]), "utf-8")
        dev.write_text("".join(sentences[cut:]), "utf-8")
    flags = [str(train), "--dev", str(dev), "-o", str(tuned), "--minutes", minutes]
    command = [sys.executable, "-m", "fastparse", "templates", "tune", *flags]
    subprocess.run(command, check=True, stdout=sys.stderr)


def mean_las(splits: dict[str, Path], templates: Path | None, parsed: Path) -> str:
    scores = []
    for seed in SEEDS:
        parser = fastparse.train(splits["train"], dev=splits.get("dev"), templates=templates, seed=seed)
        parser.parse_file(splits["test"], parsed)
        scores.append(fastparse.evaluate(splits["test"], parsed)["LAS"])
    return f"{statistics.mean(scores):.2f}"


def main(treebanks: str, output: str, minutes: str) -> None:
    Path(output).mkdir(parents=True, exist_ok=True)
    before, after = ["before"], ["after"]
    for folder in TREEBANKS:
        splits, tuned = find_splits(Path(treebanks, folder)), Path(output, f"{folder}.txt")
        tune(splits, tuned, minutes)
        before.append(mean_las(splits, None, Path(output, "parsed.conllu")))
        after.append(mean_las(splits, tuned, Path(output, "parsed.conllu")))
    print(markdown_table(["", *TREEBANKS.values()], [before, after]))


if __name__ == "__main__":
    main(*sys.argv[1:])
