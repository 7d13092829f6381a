"""A model with a user's options: how its input is cut into chunks, and how a chunk becomes output."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.brackets import Tree, are_brackets, checked_format
from fastparse.corpus.files import FilePath, display_name
from fastparse.corpus.parses import with_comments
from fastparse.corpus.plain import read_text, text_blocks
from fastparse.corpus.reader import composed, read_batches
from fastparse.corpus.writer import with_trees
from fastparse.errors import FastparseError, error_at
from fastparse.phrase.tagged import leaves, read_tagged
from fastparse.pipeline.annotation import Annotator
from fastparse.pipeline.ensemble import Ensemble
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import Pipeline
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.preprocessing import split, tag, tokenize

log = logging.getLogger(__name__)
Chunk = Batch | list[Tree]


class Options(NamedTuple):
    encoding: str = "utf-8"
    format: str | None = None
    text: bool = False
    lines: bool = False
    tokenized: bool = False
    retag: bool = False
    confidence: bool = False
    kbest: int | None = None
    keep_arcs: bool = False

    @property
    def is_raw(self) -> bool:
        return self.text or self.lines or self.tokenized


class DependencyJob:
    extension = ".conllu"

    def __init__(self, pipeline: Pipeline, model: Model | Ensemble, options: Options) -> None:
        self._model, self._steps, self._options = model, pipeline.steps, options
        if checked_format(options.format) == "brackets":
            raise FastparseError("--format brackets is for models of phrases; this one parses dependencies")
        if options.is_raw and (options.keep_arcs or options.format):
            raise FastparseError("raw text has no arcs and no format; leave out --keep-arcs and --format")
        if options.is_raw and not self._steps:
            raise FastparseError(
                "this model has no tokenizer and no tagger; for raw text, train one with --text"
            )
        if options.retag and not self._steps:
            raise FastparseError("this model has no tagger, so it cannot retag; train one with --text")
        self._annotator = None
        if options.confidence or options.kbest is not None or options.keep_arcs:
            if isinstance(model, Ensemble):
                raise FastparseError(
                    f"a {model.kind} gives one tree and no more; for --confidence, --kbest and "
                    "--keep-arcs, use a single model, such as one of the preset crf"
                )
            self._annotator = Annotator(model, options.confidence, options.kbest, options.keep_arcs)
        facts = (each.facts.get("columns", {}) for each in pipeline.models)
        needed = {name for columns in facts for name, filled in columns.items() if filled}
        self._watched = [] if options.is_raw else [column for column in Column if column.name in needed]

    def chunks(self, paths: Iterable[FilePath]) -> Iterator[Chunk]:
        encoding = self._options.encoding
        if self._options.is_raw:
            return self._tokens((display_name(path), read_text(path, encoding)) for path in paths)
        return _of_one_width(read_batches(path, encoding) for path in paths)

    def keeps_kind(self, path: FilePath) -> bool:
        """May the output take this input's place?"""
        return not self._options.is_raw

    def chunks_of_text(self, text: str) -> Iterator[Batch]:
        return self._tokens([("<text>", text_blocks(text))])

    def parse(self, batch: Chunk) -> bytes:
        assert isinstance(batch, Batch)
        if self._options.is_raw and not self._options.tokenized:
            batch = split(self._steps["splitter"], batch)
        if self._steps:
            batch = tag(self._steps, batch, self._options.retag)
        twin = composed(batch)
        batch = twin if self._options.is_raw else batch  # a lemma's new end may compose with its stem
        self._warn_of_empty_columns(batch)
        if self._annotator:
            return self._annotator.text(batch)
        heads, names, labels = self._model.trees(twin)
        return with_trees(batch, heads, labels, names)

    def _tokens(self, sources: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Batch]:
        return tokenize(
            None if self._options.tokenized else self._steps["tokenizer"], sources, self._options.lines
        )

    def _warn_of_empty_columns(self, batch: Batch) -> None:
        # FEATS and MISC are often empty for a few words, so only a long stretch without them counts.
        sparse = () if batch.n_words >= 100 else (Column.FEATS, Column.MISC)
        if empty := [each.name for each in self._watched if each not in sparse and not batch.has(each)]:
            self._watched = []
            log.warning(
                "%s: %s %s empty, but the model relies on %s, so the trees will be worse%s",
                *(batch.name, " and ".join(empty), *(("are", "them") if empty[1:] else ("is", "it"))),
                "; --retag fills in all tags" if self._steps else "; a model trained with --text can tag",
            )


class PhraseJob:
    extension = ".ptb"

    def __init__(self, model: PhraseModel, options: Options) -> None:
        for name, value in options._asdict().items():
            if name not in ("encoding", "format") and value != Options._field_defaults[name]:
                flag = name.replace("_", "-")
                raise FastparseError(
                    f"--{flag} is for dependencies; a model for phrases gives tagged words one tree"
                )
        self._model, self._options, self._tags, self._warned = model, options, frozenset(model.tags), False

    def chunks(self, paths: Iterable[FilePath]) -> Iterator[Chunk]:
        for path in paths:
            yield from read_tagged(path, self._options.encoding, self._options.format, self._tags)

    def keeps_kind(self, path: FilePath) -> bool:
        return are_brackets([path], self._options.format)

    def parse(self, chunk: Chunk) -> bytes:
        """Trees come back one a line. CoNLL-U comes back with each sentence's tree in a comment."""
        if not isinstance(chunk, Batch):
            return "".join(f"{tree}\n" for tree in self._parse(chunk)).encode()
        trees = enumerate(self._parse(leaves(chunk, self._tags)))
        return b"".join(with_comments(chunk.conllu(i, i + 1), constituency=str(tree)) for i, tree in trees)

    def _parse(self, trees: list[Tree]) -> list[Tree]:
        unknown = [tag for tree in trees for tag in tree.tags if tag not in self._tags]
        if 2 * len(unknown) > count_words(trees) and not self._warned:
            self._warned = True
            log.warning(
                "%s: most tags, such as '%s', are not the model's, such as '%s', so the trees will be poor",
                *(trees[0].file, unknown[0], self._model.tags[-1]),
            )
        return self._model.parse(trees)


Job = DependencyJob | PhraseJob


def make_job(pipeline: Pipeline, options: Options) -> Job:
    model = pipeline.parser
    return (
        PhraseJob(model, options)
        if isinstance(model, PhraseModel)
        else DependencyJob(pipeline, model, options)
    )


def _of_one_width(files: Iterable[Iterable[Batch]]) -> Iterator[Batch]:
    """A CoNLL-U Plus header holds for the rest of the output."""
    width = 0
    for batches in files:
        for index, batch in enumerate(batches):
            if index == 0 and width not in (0, batch.n_fields):
                cause = (
                    f"{batch.n_fields} fields, after an input with {width}; give each an output of its own"
                )
                raise error_at(batch.name, int(batch.lines[0]), cause)
            width = batch.n_fields
            yield batch


def count_words(chunk: Chunk) -> int:
    return chunk.n_words if isinstance(chunk, Batch) else sum(len(tree.words) for tree in chunk)
