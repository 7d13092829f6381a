"""A component from outside the package is trained, saved, loaded and run, with no edit to the package."""

import pickle
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from support import SAMPLE, run, word_rows

import fastparse
from fastparse.components import registry
from fastparse.components.component import Component, Layer, Plan
from fastparse.components.pipeline import Pipeline
from fastparse.components.state import State
from fastparse.corpus.batch import Column, Strings
from fastparse.corpus.treebank import Treebank
from fastparse.recipes.plans import single_plan, step_plans
from fastparse.settings.config import Config, setting
from fastparse.templates.template_set import parse_templates
from fastparse.training.data import TrainingData


class FrequencyConfig(Config):
    least: int = setting(2, between=(1, 100))


@dataclass(eq=False)
class Frequency(Component):
    """Says in MISC whether a word was common in training."""

    kind, config_class, writes = "frequency", FrequencyConfig, frozenset([Column.MISC])
    reads = frozenset([Layer.WORDS])

    forms: list[str]
    counts: np.ndarray

    def annotate(self, batch, workspace):
        common = {form for form, n in zip(self.forms, self.counts, strict=True) if n >= self.config.least}
        choices = np.int32([form in common for form in batch.column(Column.FORM)])
        return batch.with_column(Column.MISC, Strings.of(["Common=No", "Common=Yes"]), choices)

    def state(self):
        return State({"forms": self.forms}, arrays={"counts": self.counts})

    @classmethod
    def from_state(cls, config, state):
        return cls(config, state.value("forms", list[str]), state.arrays["counts"])

    @classmethod
    def fit(cls, plan, data):
        counts = Counter(data.gold.train.column(Column.FORM))
        return cls(plan.config, list(counts), np.array([*counts.values()]))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    registry.register(Frequency)
    templates = parse_templates("{s0,s1,b0}.upos s0.misc[Common]", "own")
    plans = [
        *step_plans({}, {}),
        Plan("frequency", FrequencyConfig(least=3)),
        single_plan("fast", templates, {}),
    ]
    fastparse.Parser(Pipeline.fit(plans, TrainingData.of(Treebank.read([SAMPLE])))).save(tmp_path / "model")
    return tmp_path / "model"


def test_it_runs_from_the_command_line(stored):
    result = run("parse", "--lines", "-m", stored, "--threads", 2, stdin="the walrus")
    assert [(row[1], row[9]) for row in word_rows(result.stdout)[0]] == [
        ("the", "Common=Yes"),
        ("walrus", "Common=No"),
    ]
    assert "frequency: settings: least 3" in " ".join(run("info", stored).stdout.split())


def test_the_parser_was_trained_on_what_it_writes(stored):
    parser = pickle.loads(pickle.dumps(fastparse.load(stored)))
    assert Column.MISC in parser._pipeline.parser.reads


def test_a_model_names_the_component_that_is_lacking(stored, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    assert "has a component 'frequency' that this fastparse lacks" in run("info", stored).stderr
