"""A model with a user's options: how its input is cut into batches, and how a batch becomes output."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from fastparse.components.component import Layer, Segmenter, Workspace
from fastparse.components.pipeline import Pipeline
from fastparse.corpus.batch import Batch, Column
from fastparse.corpus.brackets import are_brackets, checked_format
from fastparse.corpus.files import FilePath, display_name, open_input
from fastparse.corpus.parses import with_comments
from fastparse.corpus.plain import read_text, text_blocks
from fastparse.corpus.reader import checked_encoding, composed, read_batches
from fastparse.corpus.stale import first_against_deps, without_earlier_parse
from fastparse.errors import FastparseError, error_at
from fastparse.settings.options import Options
from fastparse.text.passages import Boundaries, at_blanks, passages, tokenized

# What to say if no component honours a request.
_REFUSALS = {
    "retag": "this model has no tagger, so it cannot retag; train one with --text",
    "lexicon": "this model has no tokenizer and no tagger to use a word list; train one with --text",
    "confidence": "this model gives no probabilities of arcs; use a single transition parser, "
    "as of the preset fast, or a graph decoder with the learner crf or maxent, as of the preset crf",
    "kbest": "a {kind} gives one tree and no more; for --kbest, use a single model, "
    "such as one of the preset beam or crf",
    "keep_arcs": "a {kind} cannot keep given arcs; use a single model, such as one of the preset fast or crf",
}
_OFTEN_EMPTY, _LONG_STRETCH = (Column.FEATS, Column.MISC), 100  # words
_STARTS_OF_PARSED_TEXT = b"# newpar\n# sent_id = ", b"# sent_id = "
_RANK_OR_SCORE = re.compile(rb"^# *(?:rank|score) *=", re.MULTILINE)


class Output(NamedTuple):
    """What a worker makes of one batch."""

    text: bytes
    n_words: int
    n_sentences: int
    n_fields: int
    warnings: dict[str, str]  # by topic


class Job(ABC):
    extension: ClassVar[str]

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self.pipeline, self.options = pipeline, options
        checked_encoding(options.encoding)  # or each file of a folder would be blamed for it
        for name in options.requests:
            if name not in pipeline.honours:
                raise FastparseError(_REFUSALS[name].format(kind=pipeline.parser.kind))
        if options.is_raw and Layer.TOKENS not in pipeline.writes:
            raise FastparseError(
                "this model has no tokenizer and no tagger; for raw text, train one with --text"
            )

    def batches(self, paths: Iterable[FilePath]) -> Iterator[Batch]:
        if not self.options.is_raw:
            yield from self._annotated_batches(paths)
            return
        for path in paths:
            yield from passages(
                display_name(path), read_text(path, self.options.encoding), self._boundaries()
            )

    def batches_of_text(self, text: str) -> Iterator[Batch]:
        return passages("<text>", text_blocks(text), self._boundaries())

    def tokens(self, passage: Batch) -> Batch:
        return tokenized(passage, self._boundaries())

    def keeps_kind(self, path: FilePath) -> bool:
        """May the output take this input's place?"""
        return not self.options.is_raw

    def may_have_written(self, path: FilePath) -> bool:
        """False for a file that can only be an input."""
        if not self.options.is_raw:
            return True
        with open_input(path) as stream:
            return stream.read(100).startswith(_STARTS_OF_PARSED_TEXT)

    def parse(self, batch: Batch) -> Output:
        """The work of a worker."""
        workspace = Workspace(self.options)
        if self.options.tokenized:
            batch = self.tokens(batch)
        elif self.options.is_raw:
            batch = self.pipeline.segment(batch, workspace)
        else:
            batch = composed(without_earlier_parse(batch))
            if self.options.kbest and _RANK_OR_SCORE.search(batch.given_text()):
                workspace.warn("ranks", f"{batch.name}: --kbest replaces the comments named rank and score")
        parsed = self.pipeline.annotate(batch, workspace)
        text = self._written(parsed.as_spelled(), workspace)
        return Output(text, batch.n_words, batch.n_sentences, batch.n_fields, workspace.warnings)

    @abstractmethod
    def _annotated_batches(self, paths: Iterable[FilePath]) -> Iterator[Batch]: ...

    @abstractmethod
    def _written(self, batch: Batch, workspace: Workspace) -> bytes: ...

    def _boundaries(self) -> Boundaries:
        if self.options.tokenized:
            return at_blanks
        segmenter = next(each for each in self.pipeline.components if isinstance(each, Segmenter))
        return lambda pieces: segmenter.boundaries(pieces, self.options)


class ConlluJob(Job):
    extension = ".conllu"

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        if checked_format(options.format) == "brackets":
            raise FastparseError("--format brackets is for models of phrases; this one parses dependencies")
        super().__init__(pipeline, options)

    def _annotated_batches(self, paths: Iterable[FilePath]) -> Iterator[Batch]:
        """A CoNLL-U Plus header holds for the rest of the output, so all inputs must be of one width."""
        width = 0
        for path in paths:
            for index, batch in enumerate(read_batches(path, self.options.encoding)):
                if index == 0 and width not in (0, batch.n_fields):
                    cause = f"{batch.n_fields} fields, after an input with {width}"
                    raise error_at(
                        batch.name, int(batch.lines[0]), f"{cause}; give each an output of its own"
                    )
                width = batch.n_fields
                yield batch

    def _written(self, batch: Batch, workspace: Workspace) -> bytes:
        if not self.options.is_raw:
            self._warn_of_empty_columns(batch, workspace)
            if (word := first_against_deps(batch)) is not None:
                workspace.warn(
                    "DEPS",
                    f"{batch.name}:{batch.lines[word]}: DEPS is copied as it was, "
                    "and here and perhaps elsewhere it contradicts the new tree",
                )
        return batch.conllu()

    def _warn_of_empty_columns(self, batch: Batch, workspace: Workspace) -> None:
        needed = sorted(each for each in self.pipeline.parser.reads if isinstance(each, Column))
        if batch.n_words < _LONG_STRETCH:
            needed = [column for column in needed if column not in _OFTEN_EMPTY]
        if empty := [column.name for column in needed if not batch.has(column)]:
            are, them = ("are", "them") if len(empty) > 1 else ("is", "it")
            can_tag = "retag" in self.pipeline.honours
            way_out = "--retag fills in all tags" if can_tag else "a model trained with --text can tag"
            workspace.warn(
                "empty columns",
                f"{batch.name}: {' and '.join(empty)} {are} empty, but the model relies on {them}, "
                f"so the trees will be worse; {way_out}",
            )


class BracketJob(Job):
    extension = ".ptb"

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        for name in options.flags:
            flag = name.replace("_", "-")
            raise FastparseError(
                f"--{flag} is for dependencies; a model for phrases gives tagged words one tree"
            )
        super().__init__(pipeline, options)

    def keeps_kind(self, path: FilePath) -> bool:
        return are_brackets([path], self.options.format)

    def may_have_written(self, path: FilePath) -> bool:
        with open_input(path) as stream:
            return stream.read(1) == b"("

    def _annotated_batches(self, paths: Iterable[FilePath]) -> Iterator[Batch]:
        from fastparse.phrase.tagged import read_tagged

        for path in paths:
            yield from read_tagged(path, self.options.encoding, self.options.format)

    def _written(self, batch: Batch, workspace: Workspace) -> bytes:
        return "".join(f"{tree}\n" for tree in batch.phrases or ()).encode()


class CommentJob(BracketJob):
    """For sentences in Python, which hold CoNLL-U: each gets its phrase-structure tree in a comment."""

    def _written(self, batch: Batch, workspace: Workspace) -> bytes:
        trees = enumerate(batch.phrases or ())
        return b"".join(with_comments(batch.conllu(i, i + 1), constituency=str(tree)) for i, tree in trees)


def make_job(pipeline: Pipeline, options: Options, as_sentences: bool = False) -> Job:
    """What a model writes decides the format of its output."""
    if Layer.PHRASES not in pipeline.writes:
        return ConlluJob(pipeline, options)
    return CommentJob(pipeline, options) if as_sentences else BracketJob(pipeline, options)
