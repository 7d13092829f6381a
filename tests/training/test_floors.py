"""Held-out accuracy on real treebanks after a little training. A floor is 1 to 3 points below its score."""

import itertools

import pytest
from support import needs_torch

import fastparse

SMALL_LSTM = {"hidden": "64", "embedding": 32, "rate": 0.01, "dropout": 0.1}


def scores(parser, gold, tmp_path):
    parser.parse_file(gold, tmp_path / "parsed")
    return fastparse.evaluate(gold, tmp_path / "parsed")


def first_trees(path, count):
    """These files have one tree a line."""
    with open(path, encoding="utf-8") as lines:
        return "".join(itertools.islice(lines, count))


@pytest.mark.parametrize(
    ("flags", "floor"),
    [
        ({"preset": "pcfg"}, 63.5),
        ({"preset": "cky", "epochs": 2}, 68.5),
        ({"preset": "neural-crf", "epochs": 2}, 70.5),
        ({"learner": "hinge", "epochs": 2}, 70),
    ],
    ids=["pcfg", "cky", "neural-crf", "hinge"],
)
def test_phrases(treebanks, write, tmp_path, flags, floor):
    train = write(first_trees(treebanks / "craft" / "craft-train.ptb", 1000), "train.ptb")
    dev = write(first_trees(treebanks / "craft" / "craft-dev.ptb", 300), "dev.ptb")
    assert scores(fastparse.train(train, **flags), dev, tmp_path)["F1"] > floor


@needs_torch
@pytest.mark.parametrize("preset", ["dozat2017", "kiperwasser2016"])
def test_lstms(treebanks, tmp_path, preset):
    train, dev = (treebanks / "wo_wtb" / f"wo_wtb-ud-{split}.conllu" for split in ("train", "dev"))
    parser = fastparse.train(train, preset=preset, epochs=3, hyperparameters=SMALL_LSTM)
    assert scores(parser, dev, tmp_path)["LAS"] > 70.5


def test_the_vote(treebanks, tmp_path):
    train, dev = (treebanks / "wo_wtb" / f"wo_wtb-ud-{split}.conllu" for split in ("train", "dev"))
    assert scores(fastparse.train(train, preset="accurate", epochs=2), dev, tmp_path)["LAS"] > 82.5
