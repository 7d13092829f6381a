"""Picks sentences by their number in a file."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import FilePath, display_name
from fastparse.corpus.reader import read_batches
from fastparse.corpus.treebank import Treebank
from fastparse.errors import FastparseError

Item = TypeVar("Item")


def numbered(path: FilePath, number: int | None, encoding: str) -> Iterator[tuple[int, Batch]]:
    places = ((batch, index) for batch in read_batches(path, encoding) for index in range(batch.n_sentences))
    return ((count, batch.sentence(index)) for count, (batch, index) in picked(places, number, path))


def picked(sentences: Iterable[Item], number: int | None, path: FilePath) -> Iterator[tuple[int, Item]]:
    """That sentence, counted from 1, or all of them."""
    count = 0
    for count, sentence in enumerate(sentences, 1):
        if number in (None, count):
            yield count, sentence
        if number == count:
            return
    if number or not count:
        raise FastparseError(f"{display_name(path)}: no sentence {number or 1}; the file holds {count}")


def checked(sentence: Batch) -> Treebank:
    """Refuses a sentence whose known heads fit no tree."""
    tree = Treebank([(sentence.name, [sentence])])
    if fault := tree.fault(0, sentence.n_words, multi_root=True):
        raise tree.error(*fault)
    return tree
