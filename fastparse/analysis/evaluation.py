"""Scores parsed files, of either kind of tree."""

from fastparse.analysis.brackets import Matches
from fastparse.analysis.scores import score
from fastparse.corpus.brackets import are_brackets, read_parses, read_treebank
from fastparse.corpus.files import FilePath
from fastparse.corpus.treebank import Treebank


def evaluate(
    gold: FilePath,
    system: FilePath,
    *,
    punct: bool = True,
    format: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, float]:
    """A parsed file's scores in percent: the official UD scorer's, or for brackets, evalb's."""
    if are_brackets([gold, system], format):
        return Matches.of(read_treebank([gold], encoding), read_parses(system, encoding)).scores()
    return score(Treebank.read([gold], encoding), Treebank.read([system], encoding), punct)
