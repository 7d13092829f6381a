"""A phrase-structure model applied to files and to sentences."""

import logging
import re
from collections.abc import Iterable, Iterator

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import FilePath
from fastparse.errors import FastparseError
from fastparse.phrase.brackets import Tree
from fastparse.phrase.tagged import leaves, read_tagged
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.threads import ordered_map

_COMMENTS = re.compile(r"(?:#.*\n)*")
_OLD_TREE = re.compile(r"^# *constituency *=.*\n", re.MULTILINE)

log = logging.getLogger(__name__)


class PhraseParser:
    def __init__(self, model: PhraseModel, **flags: object) -> None:
        for flag in (name.replace("_", "-") for name, value in flags.items() if value not in (None, False)):
            raise FastparseError(
                f"--{flag} is for dependencies; a model for phrases gives tagged words one tree"
            )
        self._model, self._tags, self._warned = model, frozenset(model.tags), False

    def brackets(
        self, paths: Iterable[FilePath], encoding: str, format: str | None, threads: int
    ) -> Iterator[bytes]:
        """One tree a line."""
        groups = (trees for path in paths for trees in read_tagged(path, encoding, format, self._tags))
        return ordered_map(
            lambda trees: "".join(f"{tree}\n" for tree in self._parse(trees)).encode(), groups, threads
        )

    def commented(self, batch: Batch) -> bytes:
        """The CoNLL-U, with each sentence's tree in a comment."""
        pieces = []
        for index, tree in enumerate(self._parse(leaves(batch, self._tags))):
            text = _OLD_TREE.sub("", batch.conllu(index, index + 1).decode())
            at = comments.end() if (comments := _COMMENTS.match(text)) else 0
            pieces.append(f"{text[:at]}# constituency = {tree}\n{text[at:]}")
        return "".join(pieces).encode()

    def _parse(self, trees: list[Tree]) -> list[Tree]:
        unknown = [tag for tree in trees for tag in tree.tags if tag not in self._tags]
        if 2 * len(unknown) > sum(len(tree.tags) for tree in trees) and not self._warned:
            self._warned = True
            log.warning(
                "%s: most tags, such as '%s', are not the model's, such as '%s', so the trees will be poor",
                *(trees[0].file, unknown[0], self._model.tags[-1]),
            )
        return self._model.parse(trees)
