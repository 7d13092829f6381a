"""A pretrained encoder with biaffine scorers for arcs and labels, and a linear one for tags."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fastparse.learners.guide import Guide
from fastparse.neural.arcs import biaffine_arcs, biaffine_labels
from fastparse.neural.encoders import Architecture, window_width
from fastparse.neural.minibatch import Minibatch, groups
from fastparse.neural.subwords import NO_SUBWORD, Subwords, windows
from fastparse.templates.words import Words

_ARC_SIZE, _LABEL_SIZE = 384, 128
_PARSING_SUBWORDS = 1000  # in a minibatch, with its padding


class Outputs(NamedTuple):
    """What a network must tell apart. Each tag is a list of parts, whose scores add up to its own."""

    n_labels: int
    tags: Sequence[Sequence[str]]


class Scores(NamedTuple):
    arcs: Tensor  # by sentence, dependent and head
    dependents: Tensor  # these two are for the labels
    heads: Tensor
    tags: Tensor  # by word


class TransformerNetwork(nn.Module):
    parts_of_tags: Tensor

    def __init__(self, encoder: Any, subwords: Subwords, outputs: Outputs, dropout: float = 0) -> None:
        super().__init__()
        self.encoder, self.subwords, self.dropout = encoder, subwords, nn.Dropout(dropout)
        size, self.view_sizes = encoder.config.hidden_size, [_ARC_SIZE, _ARC_SIZE, _LABEL_SIZE, _LABEL_SIZE]
        self.root = nn.Parameter(torch.randn(size) / 2)
        self.views = nn.Linear(size, sum(self.view_sizes))
        self.arc_weights = nn.Parameter(torch.zeros(_ARC_SIZE + 1, _ARC_SIZE))
        self.label_weights = nn.Parameter(torch.zeros(_LABEL_SIZE + 1, outputs.n_labels * (_LABEL_SIZE + 1)))
        self.register_buffer("parts_of_tags", torch.tensor(_membership(outputs.tags)), persistent=False)
        self.tag_parts = nn.Linear(size, len(self.parts_of_tags))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.root.device)

    def forward(self, subwords: NDArray[np.uint32], some: Minibatch) -> Scores:
        """`subwords` has a row for each word of the minibatch."""
        vectors = self.dropout(self._word_vectors(subwords, some))
        padded = self.root.repeat(*some.shape, 1)
        padded[self.tensor(some.rows), self.tensor(some.columns)] = vectors
        views = self.dropout(nn.functional.leaky_relu(self.views(padded), 0.1))
        dependents, heads, *for_labels = torch.split(views, self.view_sizes, -1)
        arcs = biaffine_arcs(dependents, self.arc_weights, heads)
        return Scores(arcs, for_labels[0], for_labels[1], self.tag_parts(vectors) @ self.parts_of_tags)

    def labels(self, dependents: Tensor, heads: Tensor) -> Tensor:
        return biaffine_labels(dependents, self.label_weights, heads)

    def _word_vectors(self, subwords: NDArray[np.uint32], some: Minibatch) -> Tensor:
        """A word's vector is the mean of its subwords' vectors."""
        is_subword = subwords != NO_SUBWORD
        sentences = [subwords[start:end][is_subword[start:end]] for start, end in some.spans.tolist()]
        read = windows(sentences, self.subwords, window_width(self.encoder))
        device = self.root.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            states = self.encoder(
                input_ids=self.tensor(read.subwords), attention_mask=self.tensor(read.is_used).long()
            ).last_hidden_state
        counts = is_subword.sum(axis=1)
        firsts = self.tensor(np.cumsum(counts) - counts)
        return nn.functional.embedding_bag(self.tensor(read.places), states.flatten(0, 1).float(), firsts)


class TransformerGuide(Guide):
    """A trained network. The attributes of a word are its subwords."""

    def __init__(self, network: TransformerNetwork) -> None:
        super().__init__(1, 1)
        self.network = network

    def minibatches(self, words: Words) -> Iterator[Minibatch]:
        spans = np.asarray(words.spans)
        for group in groups(subword_counts(np.asarray(words.attributes), spans), _PARSING_SUBWORDS):
            yield Minibatch(spans, group)

    def scores(self, words: Words, some: Minibatch) -> Scores:
        scores: Scores = self.network(np.asarray(words.attributes)[some.words], some)
        return scores

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {name: each.half().numpy(force=True) for name, each in self.network.named_parameters()}


def restored(architecture: Architecture, outputs: Outputs, stored: dict[str, Any]) -> TransformerGuide:
    with torch.device("meta"):  # takes no memory, whatever sizes the file claims
        outline = TransformerNetwork(architecture.untrained(), architecture.subwords, outputs)
    shapes = {name: tuple(weights.shape) for name, weights in outline.named_parameters()}
    if shapes != {name: weights.shape for name, weights in stored.items()}:
        raise ValueError("the weights do not fit the encoder")
    if not all(np.isfinite(weights).all() for weights in stored.values()):
        raise ValueError("a weight is not a number")
    with torch.random.fork_rng(devices=[]):
        network = TransformerNetwork(architecture.untrained(), architecture.subwords, outputs)
    for name, weights in network.named_parameters():
        weights.data[...] = torch.tensor(stored[name])
    return TransformerGuide(network.requires_grad_(False).eval())


def subword_counts(attributes: NDArray[np.uint32], spans: NDArray[np.int32]) -> NDArray[np.int64]:
    """For each sentence, with one for the mark at its end."""
    before = np.append(0, np.count_nonzero(attributes != NO_SUBWORD, axis=1).cumsum())
    return np.asarray(before[spans[:, 1]] - before[spans[:, 0]] + 1)


def has_bfloat16(device: torch.device) -> bool:
    """Does the processor compute in it? Where it is only emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def _membership(tags: Sequence[Sequence[str]]) -> NDArray[np.float32]:
    """By part and tag: 1 if the tag has the part. The parts are numbered as they come."""
    numbers = {part: number for number, part in enumerate(dict.fromkeys(p for tag in tags for p in tag))}
    table = np.zeros((len(numbers), len(tags)), np.float32)
    for column, parts in enumerate(tags):
        table[[numbers[part] for part in parts], column] = 1
    return table
