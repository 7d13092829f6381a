"""Trains a parser's network over either encoder, at a rate that rises briefly and then falls to zero."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fastparse.data.minibatch import TRAINING_WORDS, Minibatch
from fastparse.decoders.graph.network_search import Lesson, TagMasks
from fastparse.learners.guide import Guide
from fastparse.neural.heads import ParserNetwork, Scores
from fastparse.neural.reading import TorchReading
from fastparse.templates.words import Words

_WARM_UP = 0.06  # of all steps
_LONGEST_GRADIENT = 1


@contextlib.contextmanager
def seeded(device: torch.device | None, *seeds: int) -> Iterator[None]:
    """Seed PyTorch's global generator, which the caller gets back as it was."""
    devices = [device] if device and device.type != "cpu" else []
    with torch.random.fork_rng(devices, device_type=devices[0].type if devices else "cuda"):
        torch.manual_seed(int(np.random.SeedSequence(seeds).generate_state(1)[0]))
        yield


class ParserLearner(Guide):
    """This guide learns. All the words that it is given at once are one minibatch.

    A subclass brings the encoder's inputs, and the optimisers with their highest rates.
    """

    n_steps, steps_done = 1, 0

    def __init__(self, network: ParserNetwork, optimizers: Sequence[torch.optim.Optimizer]) -> None:
        super().__init__(1, 1)
        self.network, self._optimizers = network.train(), optimizers
        self._rates = [(group, group["lr"]) for each in optimizers for group in each.param_groups]
        self._trained = {name: each for name, each in network.named_parameters() if each.requires_grad}
        self._speedups: list[tuple[torch.Tensor, torch.Tensor]] = []  # weights, and a factor for each

    def groups(self, words: Words, n_words: int) -> list[NDArray[np.int64]]:
        """Return the sentences of each minibatch of an epoch. All epochs together have `n_words`."""
        raise NotImplementedError

    def scores(self, words: Words, some: Minibatch) -> Scores:
        raise NotImplementedError

    def start_from(self, weights: Mapping[str, NDArray[Any]], share_of_rate: float = 1) -> None:
        """Take over the weights of a trained network, which then learn at a share of the rate.

        New labels and tags come last. A new tag keeps the full rate, or it would not catch up with the old
        ones. A new label has far more weights, and at that rate it would take the words of other labels.
        """
        self._rates = [(group, share_of_rate * rate) for group, rate in self._rates]
        for name, own in self.network.named_parameters():
            if name not in weights:
                continue
            old = tuple(map(slice, weights[name].shape))
            own.data[old] = self.network.tensor(weights[name])
            if name.startswith("tags.") and own.shape != weights[name].shape:
                factors = torch.full_like(own.data, 1 / share_of_rate)
                factors[old] = 1
                self._speedups.append((own.data, factors))

    def readings(self, words: Words, tag_masks: TagMasks | None = None) -> Iterator[TorchReading]:
        some = Minibatch(np.asarray(words.spans), np.arange(len(words.spans)))
        yield TorchReading(self.network, some, self.scores(words, some))

    def step(self, words: Words, reading: TorchReading, lesson: Lesson) -> None:
        torch.autograd.backward(reading.loss(words, lesson) / TRAINING_WORDS)
        dense = [each for each in self._trained.values() if each.grad is not None and not each.grad.is_sparse]
        torch.nn.utils.clip_grad_norm_(dense, _LONGEST_GRADIENT, foreach=True)
        progress = (self.steps_done + 0.5) / self.n_steps
        share = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        for group, rate in self._rates:
            group["lr"] = share * rate
        self._update()
        self.steps_done += 1

    def _update(self) -> None:
        """An optimiser has one rate for a whole matrix, so the steps of its new parts are stretched after."""
        earlier = [weights.clone() for weights, _ in self._speedups]
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        for (weights, factors), before in zip(self._speedups, earlier, strict=True):
            weights += (factors - 1) * (weights - before)

    def snapshot(self) -> dict[str, NDArray[Any]]:
        """Return all that `resume` needs."""
        values: dict[str, Any] = {"steps_done": self.steps_done}
        for name, weights in self._trained.items():
            state = self._optimizer_of(weights).state[weights]
            values |= {name: weights} | {f"{name}/{kind}": each for kind, each in state.items()}
        return {name: torch.as_tensor(value).numpy(force=True) for name, value in values.items()}

    def resume(self, snapshot: dict[str, NDArray[Any]]) -> None:
        self.steps_done = int(snapshot["steps_done"])
        for name, weights in self._trained.items():
            weights.data[...] = self.network.tensor(snapshot[name])
            own = {key.split("/")[1]: each for key, each in snapshot.items() if key.startswith(f"{name}/")}
            self._optimizer_of(weights).state[weights] = {
                kind: int(each) if each.dtype.kind == "i" else self.network.tensor(each)
                for kind, each in own.items()
            }

    def _optimizer_of(self, weights: torch.Tensor) -> torch.optim.Optimizer:
        return next(
            optimizer
            for optimizer in self._optimizers
            for group in optimizer.param_groups
            if any(each is weights for each in group["params"])
        )
