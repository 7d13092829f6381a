"""What a linear guide cannot learn from single features. Each point is a two-word sentence to be labelled."""

import numpy as np
import pytest
from support import conllu

import fastparse

XOR = [("0", "0", "even"), ("0", "1", "odd"), ("1", "0", "odd"), ("1", "1", "even")]
AGREEMENT = [
    ("Autos", "hupen", "subj"),
    ("wir", "kaufen", "subj"),
    ("Autos", "kaufen", "obj"),
    ("wir", "hupen", "obj"),
]
# The middle circle is one class, and the inner and outer ones the other. A coordinate is rounded to a word.
CIRCLES = [
    (
        f"x{round(radius * np.cos(angle))}",
        f"y{round(radius * np.sin(angle))}",
        "ring" if radius == 4 else "rest",
    )
    for radius in (0.6, 4, 5.7)
    for angle in np.linspace(0, 2 * np.pi, 25)
]
SINGLE, JOINED = "d.form\nh.form", "d.form h.form"


def accuracy(write, points, learner, templates):
    text = "".join(conllu([2, 0], [label, "root"], [a, b]) for a, b, label in points)
    templates = write(f"s0.upos\n@labels\n{templates}", "t")
    data = write(text * (2000 // len(points)))
    parser = fastparse.train(
        data, learner=learner, templates=templates, epochs=30, hyperparameters={"dropout": 0}
    )
    parsed = parser.parse(fastparse.read(write(text)))
    return np.mean(
        [sentence.words[0].deprel == point[2] for sentence, point in zip(parsed, points, strict=True)]
    )


@pytest.mark.parametrize("points", [XOR, CIRCLES, AGREEMENT], ids=["xor", "circles", "agreement"])
def test_a_hidden_layer_combines_features(write, points):
    assert accuracy(write, points, "perceptron", SINGLE) < 0.97
    assert accuracy(write, points, "maxent", SINGLE) < 0.97
    assert accuracy(write, points, "mlp", SINGLE) == 1


@pytest.mark.parametrize("points", [XOR, AGREEMENT], ids=["xor", "agreement"])
@pytest.mark.parametrize("learner", ["perceptron", "maxent", "svm"])
def test_a_conjunction_mends_a_linear_guide(write, points, learner):
    assert accuracy(write, points, learner, JOINED) == 1
