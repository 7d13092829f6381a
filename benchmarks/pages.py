"""Puts the results into the README and the manual, as tables and as plots."""

import re
from pathlib import Path

from benchmarks.results import Results
from benchmarks.tables import PUBLISHED, TABLES, rows_of
from fastparse.benchmark.plot import draw
from fastparse.benchmark.report import without_other_tiers

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "docs" / "benchmarks.md", ROOT / "docs" / "english.md"]
# A comment names the table that follows it.
TABLE = re.compile(r"^<!-- table: (\S+) -->\n(?:\n(?:\|.*\n)+)?", re.MULTILINE)
_KINDS = {
    "en-fast": {"family": "transition", "scores": "linear"},
    "en-accurate": {"family": "graph", "scores": "BiLSTM"},
    "UDPipe 1": {"family": "transition", "scores": "neural"},
}


def filled(page: str, results: Results) -> str:
    return TABLE.sub(
        lambda found: f"<!-- table: {found[1]} -->\n\n{TABLES[found[1]].markdown(results)}\n", page
    )


def fill(results: Results) -> None:
    for page in PAGES:
        page.write_text(filled(page.read_text("utf-8"), results), "utf-8", newline="\n")
    raw = [row | _KINDS[row["name"]] for row in rows_of(results, "english") if row["name"] in _KINDS]
    with open(ROOT / "docs" / "raw-text.png", "wb") as stream:
        draw(raw, "English EWT, from raw text", stream, {name: own[0] for name, own in PUBLISHED.items()})
    with open(ROOT / "docs" / "benchmark.png", "wb") as stream:
        draw(without_other_tiers(rows_of(results, "gold")), "English EWT, from gold tags", stream)
