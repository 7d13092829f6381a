"""Fine-tunes a transformer's network by AdamW."""

import copy

import numpy as np
import torch
from numpy.typing import NDArray

from fastparse.data.minibatch import Minibatch, groups
from fastparse.learners.mlp import check_finite
from fastparse.neural.heads import ParserNetwork, Scores
from fastparse.neural.learner import ParserLearner
from fastparse.neural.transformer import TransformerGuide, subword_counts
from fastparse.templates.words import Words

_TRAINING_SUBWORDS = 600  # in a minibatch, with its padding
_HEADS_RATE = 1.5e-3  # the heads start from nothing, so they take longer steps than the encoder
_PRETRAINED = "encoder.pretrained."


class FineTuner(ParserLearner):
    def __init__(self, network: ParserNetwork, rate: float, dropout: float) -> None:
        # A treebank has few of the subwords, and they should stay comparable with the rest.
        self._embeddings = network.encoder.pretrained.get_input_embeddings().requires_grad_(False).weight
        self._embeddings.copy_(self._embeddings.half())  # once, as `frozen` rounds only what is trained
        trained = {name: each for name, each in network.named_parameters() if each.requires_grad}
        of_encoder = [each for name, each in trained.items() if name.startswith(_PRETRAINED)]
        of_heads = [each for name, each in trained.items() if not name.startswith(_PRETRAINED)]
        parts = [{"params": of_encoder, "lr": rate}, {"params": of_heads, "lr": _HEADS_RATE}]
        super().__init__(network, [torch.optim.AdamW(parts, betas=(0.9, 0.98), eps=1e-8, fused=True)])
        self._rate, self._dropout = rate, torch.nn.Dropout(dropout)

    def groups(self, words: Words, n_words: int) -> list[NDArray[np.int64]]:
        counts = subword_counts(np.asarray(words.attributes), np.asarray(words.spans))
        return groups(counts, _TRAINING_SUBWORDS)

    def scores(self, words: Words, some: Minibatch) -> Scores:
        subwords = np.asarray(words.attributes)[some.words]
        scores: Scores = self.network(subwords, some, self._dropout, self._dropout)
        return scores

    def frozen(self) -> TransformerGuide:
        """Return the weights rounded as the model file has them, so that saving changes no parse."""
        # The embeddings never change, and may be three quarters of all weights, so the copy shares them.
        shared = {id(each): each for each in (self.network.encoder.subwords, self._embeddings)}
        network = copy.deepcopy(self.network, shared).requires_grad_(False).eval()
        for weights in map(network.get_parameter, self._trained):
            weights.copy_(weights.half())
            check_finite(weights.numpy(force=True), self._rate)
        return TransformerGuide(network)
