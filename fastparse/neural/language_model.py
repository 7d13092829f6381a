"""Parsing as language modelling (Choe and Charniak 2016): an LSTM generates the transitions and the words.

As in a recurrent neural network grammar (Dyer et al. 2016), it sees the top of the stack and never the
buffer. A word is generated when it is first shifted, one attribute after another.
"""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fastparse.neural.guide import LSTMGuide, LSTMLearner
from fastparse.neural.layers import Dropout, Network, Sizes
from fastparse.neural.minibatch import TRAINING_WORDS, Minibatch, minibatches
from fastparse.templates.words import Words
from fastparse.transition.oracle import derivation
from fastparse.transition.state import Action, Configuration

_SEEN = 3  # words at the top of the stack
_MOST_VALUES = 3000  # of an attribute; rarer ones are generated as the unknown value
_PADDING = -1
_GENERATE, _SHIFT_AGAIN, _SWAP, _END, _FIRST_ARC = range(5)  # then a left and a right arc for each label


class Derivations(NamedTuple):
    """By sentence and step. Words go by position, and the root also stands for no word."""

    actions: NDArray[np.int64]
    generated: NDArray[np.int64]
    stacks: NDArray[np.int64]  # before the step

    @classmethod
    def of(cls, words: Words, some: Minibatch, multi_root: bool) -> "Derivations":
        spans = np.asarray(words.spans)[some.sentences].tolist()
        steps = [_steps(words.heads[a:b].tolist(), words.labels[a:b].tolist(), multi_root) for a, b in spans]
        table = np.zeros((len(steps), max(map(len, steps)), 2 + _SEEN), np.int64)
        table[..., 0] = _PADDING
        for row, own in zip(table, steps, strict=True):
            row[: len(own)] = own
        return cls(table[..., 0], table[..., 1], table[..., 2:])


def _steps(heads: list[int], labels: list[int], multi_root: bool) -> list[tuple[int, ...]]:
    """For each step of the oracle: its action's code, the word that it generates, and the stack before it."""
    configuration, n_generated, steps = Configuration(len(heads)), 0, []
    for action, _, dependent in derivation(heads, True, multi_root):
        generated = 0
        if dependent:
            label = max(labels[dependent - 1], 0)  # a label that the model lacks counts as its first
            code = _FIRST_ARC + 2 * label + (action == Action.RIGHT_ARC)
        elif action == Action.SWAP:
            code = _SWAP
        elif configuration.buffer(1)[0] <= n_generated:
            code = _SHIFT_AGAIN
        else:
            n_generated += 1
            code, generated = _GENERATE, n_generated
        steps.append((code, generated, *_top_of_stack(configuration)))
        configuration.apply(action)
    return [*steps, (_END, 0, *_top_of_stack(configuration))]


def _top_of_stack(configuration: Configuration) -> list[int]:
    """The top comes last, and the root stands in for words that are lacking."""
    words = configuration.stack(_SEEN)
    return [0] * (_SEEN - len(words)) + words[::-1]


class LanguageModel(Network):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        n_actions, size = _FIRST_ARC + 2 * sizes.labels, sizes.embedding
        self.firsts = np.cumsum([0, *sizes.entries]).tolist()
        self.order = np.argsort(sizes.entries, kind="stable").tolist()  # tags come before words
        self.last_action = nn.Embedding(n_actions, size)
        shapes = itertools.pairwise([(1 + _SEEN) * size, *sizes.hidden])
        self.lstms = nn.ModuleList(nn.LSTM(*shape, batch_first=True) for shape in shapes)
        self.next_action = nn.Linear(sizes.hidden[-1], n_actions)
        self.next_word = nn.Linear(sizes.hidden[-1], size)
        self.next_values = nn.ModuleList(nn.Linear(size, min(n, _MOST_VALUES)) for n in sizes.entries)

    def forward(
        self, entries: NDArray[np.int64], inputs: NDArray[np.int64], steps: Derivations, dropout: Dropout
    ) -> Tensor:
        """The log probability of each sentence with its tree. `inputs` are `entries` after word dropout."""
        states = self._states(inputs, steps, dropout)
        of_actions = _losses(self.next_action(states).flatten(0, 1), self.tensor(steps.actions.ravel()))
        rows, times = np.nonzero(steps.generated)
        generated = entries[rows, steps.generated[rows, times]]
        of_words = self._word_losses(states[self.tensor(rows), self.tensor(times)], generated)
        of_sentences = of_actions.view(len(entries), -1).sum(1)
        return -of_sentences.index_add(0, self.tensor(rows), of_words)

    def _states(self, inputs: NDArray[np.int64], steps: Derivations, dropout: Dropout) -> Tensor:
        """By sentence and step. At each step, the LSTM reads the last action and the top of the stack."""
        n_rows, width = inputs.shape[:2]
        words = self.embedded(inputs, dropout).flatten(0, 1)
        row_starts = width * np.arange(n_rows)[:, None, None]
        on_stack = nn.functional.embedding(self.tensor(row_starts + steps.stacks), words)
        # Before the first step, _END stands in for the last action.
        last_actions = np.pad(steps.actions[:, :-1].clip(0), ((0, 0), (1, 0)), constant_values=_END)
        states = torch.cat([self.last_action(self.tensor(last_actions)), on_stack.flatten(2)], -1)
        for lstm in self.lstms:
            states = dropout(lstm(states)[0])
        return states

    def _word_losses(self, states: Tensor, entries: NDArray[np.int64]) -> Tensor:
        """One attribute after another, each given the state and the attributes before it."""
        context: Tensor = self.next_word(states)
        losses = context.new_zeros(len(entries))
        for t in self.order:
            ranks = entries[:, t] - self.firsts[t]
            ranks[ranks >= _MOST_VALUES] = 0
            losses = losses + _losses(self.next_values[t](context.tanh()), self.tensor(ranks))
            context = context + nn.functional.embedding(self.tensor(ranks + self.firsts[t]), self.embeddings)
        return losses


def _losses(scores: Tensor, right: Tensor) -> Tensor:
    return nn.functional.cross_entropy(scores, right, ignore_index=_PADDING, reduction="none")


class Generator:
    """Scores given trees. It has no search: its trees come from another model."""

    def __init__(self, guide: LSTMGuide, multi_root: bool) -> None:
        self._guide, self._multi_root = guide, multi_root

    def score(self, words: Words) -> NDArray[np.float64]:
        scores = np.zeros(len(words.spans))
        for some in minibatches(np.asarray(words.spans), None):
            scores[some.sentences] = self._log_probabilities(words, some).numpy(force=True)
        return scores

    def learn(self, words: Words) -> None:
        assert isinstance(self._guide, LSTMLearner)
        for some in minibatches(np.asarray(words.spans), self._guide.random):
            self._guide.step(-self._log_probabilities(words, some).sum() / TRAINING_WORDS)

    def _log_probabilities(self, words: Words, some: Minibatch) -> Tensor:
        guide, steps = self._guide, Derivations.of(words, some, self._multi_root)
        entries = guide.padded_entries(words, some)
        result: Tensor = guide.network(entries, guide.with_word_dropout(entries), steps, guide.dropout)
        return result
