"""The oracle's decisions as training data for scikit-learn, and its classifiers as a model."""

import logging
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from fastparse.learners.classifiers import Columns, fit
from fastparse.learners.guide import Guide
from fastparse.learners.recorder import Recorder
from fastparse.settings.learners import SVM
from fastparse.templates.glossary import Glossary
from fastparse.training.loop import on_dev
from fastparse.training.tree_trainer import Model, TreeTrainer
from fastparse.transition.oracle import ACTION_NAMES

log = logging.getLogger(__name__)


class Dataset:
    """One kind of decision: a sparse matrix `X` with a row for each, and its right class in `y`."""

    def __init__(
        self, recorder: Recorder, classes: list[str], least: int, namer: Callable[[Columns], list[str]]
    ):
        self._columns, self._classes, self._namer = Columns(recorder.keys(), least), classes, namer
        self.X: Any = self._columns.matrix
        self.y: NDArray[np.str_] = np.array(classes)[recorder.golds()]

    @cached_property
    def feature_names(self) -> list[str]:
        """For each column of `X`, such as `s0.upos=NOUN s1.lemma=crack`."""
        return self._namer(self._columns)


class Instances(Generic[Model]):
    """Of a transition parser. `configs` has the learner of each task."""

    def __init__(self, trainer: TreeTrainer[Model], configs: dict[str, SVM]) -> None:
        self._trainer, self._configs = trainer, configs
        classes = {"actions": list(ACTION_NAMES), "labels": trainer.model.labels.names}
        self._atoms = cache(
            lambda: {name: each.atoms() for name, each in trainer.record(with_atoms=True).items()}
        )
        self.datasets = {
            task: Dataset(recorder, classes[task], configs[task].least_count, self._namer(task))
            for task, recorder in trainer.record().items()
        }

    def fit(self, classifier: Any) -> Model:
        """Fit a copy of the classifier on each dataset."""
        fitted = {}
        for task, dataset in self.datasets.items():
            log.info("fitting %s: %s instances, %s features", task, *(f"{n:,}" for n in dataset.X.shape))
            fitted[task] = fit(classifier, dataset.X, dataset.y, dataset._classes[0])
        return self.compile(fitted)

    def compile(self, classifiers: dict[str, Any]) -> Model:
        guides: dict[str, Guide] = {
            task: dataset._columns.compile(
                classifiers[task], dataset._classes, self._configs[task].table_bits
            )
            for task, dataset in self.datasets.items()
        }
        model, held_out = self._trainer.model.with_guides(guides), self._trainer.held_out
        model.facts["classifiers"] = {task: type(each).__name__ for task, each in classifiers.items()}
        if held_out:
            model.facts["dev"] = held_out.scores(model)
            log.info("compiled%s", on_dev(model.facts["dev"]))
        return model

    def _namer(self, task: str) -> Callable[[Columns], list[str]]:
        def names(columns: Columns) -> list[str]:
            examples, program = self._trainer.examples, self._trainer.model.tasks[task].program
            glossary = Glossary(
                examples.treebank.batches, examples.heads, examples.labels, examples.label_set.names
            )
            atoms = self._atoms()[task]
            places = zip(columns.templates.tolist(), columns.first_rows.tolist(), strict=True)
            return [glossary.name(program, template, atoms[row].tolist()) for template, row in places]

        return names
