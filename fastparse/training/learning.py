"""Gives a trainer the learners that its settings name, new or going on from a trained model."""

import logging
from typing import cast

import numpy as np

from fastparse.corpus.vectors import Vectors
from fastparse.learners.embeddings import make_embedding_table
from fastparse.learners.guide import Guide
from fastparse.learners.linear import AveragedLinear
from fastparse.learners.mlp import MLP, Design
from fastparse.pipeline.lstm_model import LSTMModel
from fastparse.pipeline.settings import LEARNERS
from fastparse.training.instances import Instances
from fastparse.training.phrase_trainer import PhraseTrainer
from fastparse.training.trainer import Trained, Trainer
from fastparse.training.tree_trainer import TreeTrainer

_PRUNING_BITS, _PRUNING_RATE = 19, 0.1

log = logging.getLogger(__name__)


def learn(trainer: Trainer[Trained], vectors: Vectors | None = None, start: Trained | None = None) -> Trained:
    model, old = trainer.model, start.guides if start else {}
    if isinstance(trainer, TreeTrainer):
        if model.settings.learner == "svm":
            from sklearn.svm import LinearSVC

            seed = model.settings.seed % 2**32
            svm = LinearSVC(C=model.settings.rate, tol=0.1, dual=True, random_state=seed)
            return cast(Trained, Instances(trainer).fit(svm))
        if "pruning" in model.tasks:
            trainer.train_pruner(_linear(trainer, "pruning", old.get("pruning")), trainer.model.pruner)
            trainer.survey_pruning()
    if isinstance(trainer, PhraseTrainer):
        if model.settings.learner == "counts":
            trainer.count_rules()
            return model
        trainer.train_pruner(_linear(trainer, "pruning", old.get("pruning")), trainer.model.pruner)
    networks = _networks(trainer, vectors, old) if model.settings.is_neural else {}
    names = [name for name in model.tasks if name not in model.guides]
    trainer.train({name: networks.get(name) or _linear(trainer, name, old.get(name)) for name in names})
    return model


def _linear(trainer: Trainer[Trained], task: str, old: Guide | None) -> Guide:
    settings, (program, n_classes) = trainer.model.settings, trainer.model.tasks[task]
    most = settings.label_table_bits if task == "labels" else settings.table_bits
    rate, dropout = settings.rate, settings.dropout
    if task == "pruning":
        most, rate, dropout = _PRUNING_BITS + 2 * settings.is_phrasal, _PRUNING_RATE, 0
    elif settings.learner == "mlp":  # the labels of a neural graph parser
        rate, dropout = (LEARNERS["hinge"]["graph"][name] for name in ("rate", "dropout"))
    features = trainer.gold.n_words * len(program.templates) * (4 if n_classes == 1 else 1)
    bits, seed = min(most, max(16, features.bit_length())), int(trainer.random.integers(1 << 63))
    if not old:
        return AveragedLinear(len(program.templates), n_classes, bits, rate, dropout, seed)
    weights = old.arrays()["weights"] * old.arrays()["scale"]
    old_bits = (len(weights) - old.n_classes).bit_length() - 1
    if old_bits < bits - 2:  # hashed weights cannot move to a larger table
        log.warning(
            "%s: the model's table is too small for this much data; training anew will do better", task
        )
    learner = AveragedLinear(len(program.templates), n_classes, old_bits, rate, dropout, seed)
    learner.start_from(weights)
    return learner


def _networks(trainer: Trainer[Trained], vectors: Vectors | None, old: dict[str, Guide]) -> dict[str, Guide]:
    s, gold = trainer.model.settings, trainer.gold
    networks: dict[str, Guide] = {}
    design = Design(s.hidden_sizes, s.activation, s.optimizer, s.rate, s.dropout, s.word_dropout)
    words = np.concatenate([gold.attributes[start:end] for start, end in gold.spans.tolist()])
    model, recorders = trainer.model, {} if s.has_lstm else trainer.record()
    for name, (program, n_classes) in model.tasks.items():
        if program.neural:
            seen = recorders[name].keys() if recorders else words[:0]  # an LSTM reads only words
            table = make_embedding_table(program, words, seen, s.embedding, vectors, trainer.random)
            stored = old[name].arrays() if old else None
            table = table.added_to(stored) if stored else table
            networks[name] = network = (
                model.learner(table, design, trainer.random, trainer.device)
                if isinstance(model, LSTMModel)
                else MLP(program, n_classes, table, design, trainer.random)
            )
            if stored:
                network.start_from(stored)
    return networks
