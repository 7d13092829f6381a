"""Parses a treebank's raw text and asks the UD validator about the result: validity.py LANGUAGE FILE [MODEL]

Prints the share of sentences without an error at level 3, and the commonest errors and warnings.
It needs the program udvalidate, from the package udtools. Without a model, it takes en-fast.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from raw_text import raw_text

import fastparse
from fastparse.benchmark.report import markdown_table

INCIDENT = re.compile(
    r"^\[Line \d+ Sent (?P<sentence>\S+?)(?: Node \S+)?\]: \[L\d (?P<level>\w+) (?P<name>\S+)\]", re.MULTILINE
)


def incidents(language: str, parsed: Path) -> list[re.Match[str]]:
    command = ["udvalidate", "--lang", language, "--level", "3", "--max-err", "0", str(parsed)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    output = result.stdout + result.stderr
    if "*** PASSED ***" not in output and "*** FAILED ***" not in output:
        sys.exit(output)
    return list(INCIDENT.finditer(output))


def main(language: str, treebank: str, model: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text, parsed = Path(folder, "text.txt"), Path(folder, "parsed.conllu")
        text.write_text(raw_text(Path(treebank)), "utf-8")
        parser = fastparse.load(model) if model else fastparse.load()
        parser.parse_file(text, parsed, text=True)
        n_sentences = sum(1 for _ in fastparse.read(parsed))
        found, las = incidents(language, parsed), fastparse.evaluate(treebank, parsed)["LAS"]
    invalid = {each["sentence"] for each in found if each["level"] != "WARNING"}
    valid = 100 * (1 - len(invalid) / n_sentences)
    print(f"{valid:.2f}% of {n_sentences:,} sentences are valid; LAS {las:.2f}\n")
    counts = Counter((each["name"], "warning" if each["level"] == "WARNING" else "error") for each in found)
    print(
        markdown_table(
            ["Test", "Kind", "Count"], [[*kind, str(count)] for kind, count in counts.most_common()]
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
