"""Networks that score arcs and labels from the states of a BiLSTM."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fastparse.neural.layers import BiLSTM, Dropout, Network, Sizes

_MOST_PAIRS = 1 << 16  # whose hidden layers are in memory at once


class ArcNetwork(Network):
    """Each word gets a view as a dependent and one as a head, for arcs and again for labels."""

    def __init__(self, sizes: Sizes, arc_size: int, label_size: int) -> None:
        super().__init__(sizes)
        self.view_sizes = [arc_size, arc_size, label_size, label_size]
        self.bilstm = BiLSTM(sizes.embedding, sizes.hidden)
        self.views = nn.Linear(2 * sizes.hidden[-1], sum(self.view_sizes))

    def forward(
        self, entries: NDArray[np.int64], lengths: NDArray[np.int32], dropout: Dropout
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The arcs' scores by sentence, dependent and head; and the two views for `labels`."""
        states = self.bilstm(self.embedded(entries, dropout), self.tensor(lengths), dropout)
        dependents, heads, *for_labels = torch.split(
            self.finish(self.views(states), dropout), self.view_sizes, -1
        )
        return self.arcs(dependents, heads), for_labels[0], for_labels[1]

    def finish(self, views: Tensor, dropout: Dropout) -> Tensor:
        return views

    def arcs(self, dependents: Tensor, heads: Tensor) -> Tensor:
        raise NotImplementedError

    def labels(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """For one arc in each row."""
        raise NotImplementedError


class PairMLP(ArcNetwork):
    """Kiperwasser and Goldberg (2016). The views are the two halves of the MLP's first layer."""

    def __init__(self, sizes: Sizes) -> None:
        size = (sizes.hidden[-1] + 1) // 2
        super().__init__(sizes, size, size)
        self.arc_output, self.label_output = nn.Linear(size, 1, bias=False), nn.Linear(size, sizes.labels)

    def arcs(self, dependents: Tensor, heads: Tensor) -> Tensor:
        stretches = torch.split(dependents, max(1, _MOST_PAIRS // heads.shape[:2].numel()), 1)
        scores = [self.arc_output((some[:, :, None] + heads[:, None]).tanh_()) for some in stretches]
        return torch.cat(scores, 1)[..., 0]

    def labels(self, dependents: Tensor, heads: Tensor) -> Tensor:
        scores: Tensor = self.label_output(torch.tanh(dependents + heads))
        return scores


class Biaffine(ArcNetwork):
    """Dozat and Manning (2017)."""

    def __init__(self, sizes: Sizes) -> None:
        arc_size, label_size = sizes.hidden[-1], (sizes.hidden[-1] + 2) // 3
        super().__init__(sizes, arc_size, label_size)
        self.arc_weights = nn.Parameter(torch.zeros(arc_size + 1, arc_size))
        self.label_weights = nn.Parameter(torch.zeros(label_size + 1, sizes.labels * (label_size + 1)))

    def finish(self, views: Tensor, dropout: Dropout) -> Tensor:
        return dropout(nn.functional.leaky_relu(views, 0.1))

    def arcs(self, dependents: Tensor, heads: Tensor) -> Tensor:
        return biaffine_arcs(dependents, self.arc_weights, heads)

    def labels(self, dependents: Tensor, heads: Tensor) -> Tensor:
        return biaffine_labels(dependents, self.label_weights, heads)


def biaffine_arcs(dependents: Tensor, weights: Tensor, heads: Tensor) -> Tensor:
    return _with_one(dependents) @ weights @ heads.mT


def biaffine_labels(dependents: Tensor, weights: Tensor, heads: Tensor) -> Tensor:
    by_label = (_with_one(dependents) @ weights).view(len(heads), -1, heads.shape[1] + 1)
    return (by_label * _with_one(heads)[:, None]).sum(-1)


def _with_one(values: Tensor) -> Tensor:
    """The constant makes a bilinear form biaffine."""
    return nn.functional.pad(values, (0, 1), value=1)
