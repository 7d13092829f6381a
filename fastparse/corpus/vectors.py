"""Word vectors in the text format of word2vec: a word and its numbers on each line."""

import io
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.corpus.files import FilePath, display_name, open_input
from fastparse.corpus.reader import composed, text_batches
from fastparse.errors import FastparseError, error_at

MAX_WORDS = 100_000  # such files list the commonest words first
_MAX_LINE = 1 << 16


class Vectors(NamedTuple):
    words: list[Batch]  # as FORM and as LEMMA, so that they are hashed like any other
    values: NDArray[np.float32]


def read_vectors(path: FilePath) -> Vectors:
    """The first line may give the counts of words and of numbers. With it, words may hold spaces."""
    name, words, rows, size = display_name(path), [], [], 0
    with open_input(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
        lines = (
            (n, line) for n, line in enumerate(iter(lambda: text.readline(_MAX_LINE), ""), 1) if line.strip()
        )
        for number, line in itertools.islice(lines, MAX_WORDS + 1):
            if len(line) == _MAX_LINE:
                raise error_at(name, number, f"a line of word vectors holds at most {_MAX_LINE} characters")
            fields = [field for field in line.replace("\t", " ").rstrip("\n").split(" ") if field]
            if not size and len(fields) == 2 and all(field.isdecimal() for field in fields):
                size = int(fields[1])
                continue
            size = size or len(fields) - 1
            try:
                line.encode()
                words.append(" ".join(fields[:-size]))
                rows.append(_numbers(fields, size))
            except UnicodeError:
                raise error_at(name, number, "not UTF-8 text; binary word2vec files are not read") from None
            except ValueError:
                raise error_at(name, number, f"expected a word and {size or 'its'} finite numbers") from None
    if not words:
        raise FastparseError(f"{name}: the file holds no word vectors")
    conllu = "".join(f"1\t{word}\t{word}\t_\t_\t_\t_\t_\t_\t_\n\n" for word in words[:MAX_WORDS])
    return Vectors([*map(composed, text_batches(conllu, name))], np.stack(rows[:MAX_WORDS]))


def _numbers(fields: list[str], size: int) -> NDArray[np.float32]:
    numbers = np.array(fields[-size:], np.float64)
    too_many = len(fields) > size + 1 and "." in fields[-size - 1] and fields[-size - 1][-1].isdigit()
    if not 0 < size < len(fields) or too_many or not (np.abs(numbers) < 1e30).all():
        raise ValueError
    return numbers.astype(np.float32)
