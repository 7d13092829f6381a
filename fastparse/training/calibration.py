"""Temperature scaling (Guo et al. 2017), so that a probability of 0.8 is right four times in five."""

import logging

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import UNKNOWN
from fastparse.corpus.parses import Parses
from fastparse.pipeline.model import Model
from fastparse.templates.words import Words
from fastparse.training.learning import learn
from fastparse.training.trainer import folds
from fastparse.training.tree_trainer import HeldOutTrees, TreeTrainer

_TEMPERATURES = 2 ** np.linspace(-1, 2, 19)
_MOST_HELD_OUT = 8_000  # words
_MOST_TRAINED_ON = 40_000
_FOLDS = 6

log = logging.getLogger(__name__)


def calibrate(trainer: TreeTrainer) -> None:
    """On dev. Without it, a twin of the model learns from a part of the data and meets the rest."""
    model, held_out, spans = trainer.model, trainer.held_out, trainer.examples.spans
    if not held_out:
        if len(spans) < _FOLDS:
            return
        log.info("calibrating the probabilities, with a second model")
        seen, unseen = folds(spans, _FOLDS)[_FOLDS // 2]
        model = learn(trainer.twin(_thinned(seen, _MOST_TRAINED_ON)))
        held_out = HeldOutTrees(model, trainer.examples.treebank, unseen)
    trainer.model.temperatures = heads, labels = _best_temperatures(model, held_out)
    log.info("temperatures: %.2f for heads, %.2f for labels", heads, labels)


def _thinned(spans: NDArray[np.int32], most_words: int) -> NDArray[np.int32]:
    return spans[:: -(-int(np.diff(spans).sum()) // most_words)]


def _best_temperatures(model: Model, held_out: HeldOutTrees) -> tuple[float, float]:
    spans, heads = _thinned(held_out.spans, _MOST_HELD_OUT), held_out.treebank.heads
    labels = model.labels.indices(*held_out.treebank.deprels)
    words = Words(held_out.attributes, spans, np.full_like(heads, UNKNOWN), np.full_like(heads, UNKNOWN))
    used = np.concatenate([np.arange(*span) for span in spans])
    of_heads, of_labels = used[heads[used] >= 0], used[held_out.treebank.deprels[1][used] >= 0]
    parses, search, losses = Parses(1, len(heads), len(spans)), model.graph_search(), []
    for temperature in _TEMPERATURES:
        search.rank(words, parses, (temperature, temperature))
        head_loss = _log_loss(parses.head_confidence[0, of_heads], (parses.heads[0] == heads)[of_heads])
        label_loss = _log_loss(parses.label_confidence[0, of_labels], (parses.labels[0] == labels)[of_labels])
        losses.append((head_loss, label_loss))
    for_heads, for_labels = _TEMPERATURES[np.argmin(losses, axis=0)].round(3).tolist()
    return for_heads, for_labels


def _log_loss(confidence: NDArray[np.float32], right: NDArray[np.bool_]) -> float:
    return float(-np.log(np.where(right, confidence, 1 - confidence).clip(1e-3)).sum())
