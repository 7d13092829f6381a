"""Scores English models from raw text, as a whole and by genre: english.py TREEBANKS MODEL..."""

import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from raw_text import SCORES, cells, raw_text

import fastparse
from fastparse.benchmark.report import markdown_table

TEST_SETS = {"EWT test": "en_ewt/en_ewt-ud-test.conllu", "GUM dev": "en_gum/en_gum-ud-dev.conllu"}
GENRE = re.compile(r"^# sent_id = (?:GUM_)?([a-z]+)", re.MULTILINE)


def parsed_text(parser: fastparse.Parser, gold: Path, scratch: Path) -> Path:
    text, parsed = scratch / "text.txt", scratch / "parsed.conllu"
    text.write_text(raw_text(gold), "utf-8")
    parser.parse_file(text, parsed, text=True)
    return parsed


def by_genre(gold: Path, scratch: Path) -> dict[str, Path]:
    sentences = defaultdict[str, list[str]](list)
    for sentence in map(str, fastparse.read(gold)):
        sentences[GENRE.findall(sentence)[0]].append(sentence)
    for genre, own in sentences.items():
        (scratch / f"{genre}.conllu").write_text("".join(own), "utf-8")
    return {genre: scratch / f"{genre}.conllu" for genre in sorted(sentences)}


def main(treebanks: str, *models: str) -> None:
    parsers = {Path(model).stem: fastparse.load(model) for model in models}
    quick = {name: parser for name, parser in parsers.items() if name.startswith("en-")}
    totals, genres = [], []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for title, file in TEST_SETS.items():
            gold = Path(treebanks, file)
            for name, parser in parsers.items():
                totals.append([title, name, *cells(gold, parsed_text(parser, gold, scratch))])
            for genre, part in by_genre(gold, scratch).items():
                scores = [cells(part, parsed_text(parser, part, scratch))[-1] for parser in quick.values()]
                genres.append([title, genre, *scores])
    print(markdown_table(["Test set", "Model", *SCORES], totals))
    print(markdown_table(["Test set", "Genre", *quick], genres))


if __name__ == "__main__":
    main(*sys.argv[1:])
