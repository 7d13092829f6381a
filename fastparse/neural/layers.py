"""What the networks share. Dropout draws from our own generator, so PyTorch's global one is left alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn


class Sizes(NamedTuple):
    entries: Sequence[int]  # for each template
    embedding: int
    hidden: Sequence[int]
    labels: int


class Dropout(NamedTuple):
    share: float = 0
    random: np.random.Generator | None = None

    def __call__(self, values: Tensor) -> Tensor:
        """Hides the same units at all of a sentence's words (Gal and Ghahramani 2016)."""
        return self.apply(values, (len(values), 1, values.shape[-1]))

    def apply(self, values: Tensor, shape: tuple[int, ...]) -> Tensor:
        if not self.random:
            return values
        mask = (self.random.random(shape, np.float32) >= self.share) / np.float32(1 - self.share)
        return values * torch.as_tensor(mask, device=values.device)


class Network(nn.Module):
    """A word comes in as the sum of an embedding for each template."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.zeros(sum(sizes.entries), sizes.embedding))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.embeddings.device)

    def embedded(self, entries: NDArray[np.int64], dropout: Dropout) -> Tensor:
        """Dropout hides whole attributes, so that the network relies on none."""
        parts = nn.functional.embedding(self.tensor(entries), self.embeddings)
        input_dropout = dropout._replace(share=dropout.share / 2)
        return input_dropout.apply(parts, (*entries.shape, 1)).sum(-2)


class BiLSTM(nn.Module):
    """Each direction reads its padding last. That is exact, and on a CPU much faster than packing."""

    def __init__(self, n_inputs: int, hidden: Sequence[int]) -> None:
        super().__init__()
        shapes = list(zip([n_inputs, *(2 * size for size in hidden)], hidden, strict=False))
        self.forwards = nn.ModuleList(nn.LSTM(*shape, batch_first=True) for shape in shapes)
        self.backwards = nn.ModuleList(nn.LSTM(*shape, batch_first=True) for shape in shapes)

    def forward(self, values: Tensor, lengths: Tensor, dropout: Dropout) -> Tensor:
        n_rows, width = values.shape[:2]
        rows, columns = (torch.arange(n, device=values.device) for n in (n_rows, width))
        # Reverses the root and the words of each row. The padding stays behind them.
        mirrored_columns = (lengths[:, None] - columns) % width
        mirror = (rows[:, None] * width + mirrored_columns).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(n_rows, width, -1)

        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            halves = forwards(values)[0], mirrored(backwards(mirrored(values))[0])
            values = dropout(torch.cat(halves, -1))
        return values
