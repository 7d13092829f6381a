"""How sure a score is, by resampling the test sentences."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Comparison

SAMPLES = 2000


def las_interval(comparisons: Sequence[Comparison]) -> tuple[float, float]:
    """The 95% percentile interval of the mean LAS of several parses of one test set."""
    correct = np.mean([comparison.labelled for comparison in comparisons], axis=0)
    low, high = np.percentile(_resampled_means(correct, comparisons[0].sentence), [2.5, 97.5])
    return float(low), float(high)


def _resampled_means(values: NDArray[np.float64], sentence: NDArray[np.int64]) -> NDArray[np.float64]:
    """In percent. Whole sentences are drawn, since the errors within one depend on each other."""
    sentence = np.unique(sentence, return_inverse=True)[1]
    sums, sizes = np.bincount(sentence, values), np.bincount(sentence)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(SAMPLES))
    return np.array([100 * sums[drawn].sum() / sizes[drawn].sum() for drawn in draws])
