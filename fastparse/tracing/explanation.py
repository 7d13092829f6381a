"""Finds which features weighed most in a linear model's decisions."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.components.dependencies.dependency_parser import DependencyParser
from fastparse.data.batch import Batch
from fastparse.learners.guide import Guide
from fastparse.learners.linear import WeightTable
from fastparse.learners.recorder import Recorder
from fastparse.templates.glossary import Glossary
from fastparse.templates.words import Words

SHOWN = 4  # features for a decision


class Explainer:
    """A decoder repeats its decisions to a clone whose guides, `recorders`, only note the features."""

    def __init__(self, parser: DependencyParser, sentence: Batch, parsed: Words) -> None:
        self._model = model = parser.model
        lookups = model.resources.lookups(model.templates.attributes)
        self._glossary = Glossary([sentence], parsed.heads, parsed.labels, parser.labels.names, lookups)
        self._recorders = {
            name: Recorder(task.program, task.n_classes, True) for name, task in model.tasks.items()
        }
        self.recorders: dict[str, Guide] = {**self._recorders}

    def forget(self) -> None:
        """Drop the decisions that have been repeated so far."""
        for recorder in self._recorders.values():
            recorder.forget()

    def choice(
        self, task: str, names: Sequence[str], chosen: int, allowed: Sequence[int], right: str | None = None
    ) -> list[str]:
        """Return each feature's weight for the chosen class, less that for the best other one.

        If another class is `right`, that is the rival, and only the features that speak against it are shown.
        """
        heard, rivals = self._heard(task), [each for each in allowed if each != chosen]
        if not heard or not rivals:
            return []
        ((atoms, weights),) = heard
        totals = weights.sum(axis=0) + self._model.guides[task].arrays().get("biases", 0)
        rival = max(rivals, key=lambda each: (names[each] == right, totals[each]))
        leads, is_wrong = weights[:, chosen] - weights[:, rival], names[rival] == right
        features = [(weight, task, t, atoms) for t, weight in enumerate(leads) if weight > 0 or not is_wrong]
        against = f"the correct {right}" if is_wrong else names[rival]
        return [
            f"{names[chosen]} against {against}: {totals[chosen] - totals[rival]:+.2f}",
            *self._lines(features),
        ]

    def arc(self, pruner_weight: float, title: str) -> list[str]:
        """Return the weights of all the parts that one word's arc brings into its tree."""
        features = []
        for task in self._recorders:
            share = pruner_weight if task == "pruning" else 1
            for atoms, weights in self._heard(task):
                features += [(share * weight, task, t, atoms) for t, weight in enumerate(weights[:, 0])]
        return [f"{title}: {sum(feature[0] for feature in features):+.2f}", *self._lines(features)]

    def _heard(self, task: str) -> list[tuple[list[int], NDArray[np.float64]]]:
        recorder, table = self._recorders[task], self._model.guides[task]
        assert isinstance(table, WeightTable)
        heard = [*zip(recorder.atoms().tolist(), map(table.weights_of, recorder.keys()), strict=True)]
        recorder.forget()
        return heard

    def _lines(self, features: list[tuple[float, str, int, list[int]]]) -> list[str]:
        tasks = self._model.tasks
        return [
            f"{weight:+9.2f}  {self._glossary.name(tasks[task].program, template, atoms)}"
            for weight, task, template, atoms in sorted(features, key=lambda each: -abs(each[0]))[:SHOWN]
        ]
