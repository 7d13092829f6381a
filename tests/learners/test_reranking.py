"""The reranker knows nothing of trees: here they are numbers, and a larger one is better."""

import numpy as np
import pytest

from fastparse.learners.reranking import Candidates, Graded, comparison

N = 400


class Judge:
    def __init__(self, offers, noise, scale=1, seed=0):
        truth = np.arange(6) + np.random.default_rng(seed).normal(0, noise, (N, 6))
        self.offers, self.scores = offers, scale * truth

    def propose(self, k):
        return [{tree: own[tree] for tree in self.offers[:k]} for own in self.scores]

    def score(self, trees):
        return [[own[tree] for tree in some] for own, some in zip(self.scores, trees, strict=True)]


def graded(judges, n_generators):
    candidates = Candidates.of(judges, n_generators, k=3)
    return Graded(candidates, np.array(candidates.trees, float), np.full(candidates.union.shape, 10.0))


def test_the_union_has_each_tree_once():
    candidates = graded([Judge([0, 1, 2, 5], 1), Judge([2, 4], 1)], 2).candidates
    assert candidates.trees == [[0, 1, 2, 4]] * N
    assert candidates.proposed[0].T.tolist() == [[True, True, True, False], [False, False, True, True]]


def test_weights_follow_merit_and_not_scale_or_outliers():
    judges = [Judge([0, 1, 2], 1, seed=1), Judge([], 1, scale=1000, seed=2), Judge([], 1, scale=-1, seed=3)]
    judges[0].scores[::50, 1] = -1e6
    dev = graded(judges, 1)
    first, second, liar = dev.fit(dev.candidates.union, [0, 1, 2])
    assert first == pytest.approx(1000 * second, rel=0.5)
    assert liar == 0


def test_the_comparison():
    dev, test = (graded([Judge([0, 1, 2], 2, seed=s), Judge([2, 3, 5], 2, seed=s + 1)], 2) for s in (1, 3))
    table = dict(comparison(dev, test, ["a", "b"]))
    assert list(table) == ["a", "b", "a + b", "oracle"]
    assert table["oracle"] == [40, 100, 100]
    assert all(both > max(a, b) for a, b, both in zip(table["a"], table["b"], table["a + b"], strict=True))
