"""Gives a trainer the learners that its settings name."""

import numpy as np

from fastparse.corpus.vectors import Vectors
from fastparse.learners.guide import Guide
from fastparse.learners.lexicon import make_lexicon
from fastparse.learners.linear import AveragedLinear
from fastparse.learners.mlp import MLP, Design
from fastparse.pipeline.instances import Instances
from fastparse.pipeline.model import Model
from fastparse.pipeline.settings import LEARNERS
from fastparse.pipeline.trainer import Trainer

_PRUNING_BITS, _PRUNING_RATE = 19, 0.1


def learn(trainer: Trainer, vectors: Vectors | None = None) -> Model:
    model = trainer.model
    if model.settings.learner == "svm":
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=model.settings.rate, tol=0.1, dual=True, random_state=model.settings.seed % 2**32)
        return Instances(trainer).fit(svm)
    if "pruning" in model.tasks:
        trainer.train_pruner(_linear(trainer, "pruning"))
    networks = _networks(trainer, vectors) if model.settings.learner == "mlp" else {}
    names = [name for name in model.tasks if name not in model.guides]
    trainer.train({name: networks.get(name) or _linear(trainer, name) for name in names})
    return model


def _linear(trainer: Trainer, task: str) -> Guide:
    settings, (program, n_classes) = trainer.model.settings, trainer.model.tasks[task]
    most = settings.label_table_bits if task == "labels" else settings.table_bits
    rate, dropout = settings.rate, settings.dropout
    if task == "pruning":
        most, rate, dropout = _PRUNING_BITS, _PRUNING_RATE, 0
    elif settings.learner == "mlp":  # the labels of a neural graph parser
        rate, dropout = (LEARNERS["hinge"]["graph"][name] for name in ("rate", "dropout"))
    features = trainer.examples.counts["words"] * len(program.templates) * (4 if n_classes == 1 else 1)
    bits, seed = min(most, max(16, features.bit_length())), int(trainer.random.integers(1 << 63))
    return AveragedLinear(len(program.templates), n_classes, bits, rate, dropout, seed)


def _networks(trainer: Trainer, vectors: Vectors | None) -> dict[str, Guide]:
    s = trainer.model.settings
    networks: dict[str, Guide] = {}
    design = Design(s.hidden_sizes, s.activation, s.optimizer, s.rate, s.dropout, s.word_dropout)
    words = np.concatenate([trainer.attributes[start:end] for start, end in trainer.examples.spans.tolist()])
    for name, recorder in trainer.record().items():
        program, n_classes = trainer.model.tasks[name]
        if program.neural:
            lexicon = make_lexicon(program, words, recorder.keys(), s.embedding, vectors, trainer.random)
            networks[name] = MLP(program, n_classes, lexicon, design, trainer.random)
    return networks
