"""How sure a score is, by resampling the test sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastparse.analysis.scores import Comparison

SAMPLES = 2000


class Difference(NamedTuple):
    """The second system's score less the first's."""

    difference: float
    low: float
    high: float
    p: float

    def verdict(self, score: str) -> str:
        return (
            f"{score}, second less first: {self.difference:+.2f} "
            f"(95% interval {self.low:+.2f} to {self.high:+.2f}), "
            f"p = {self.p:.4f}: {'' if self.p < 0.05 else 'not '}significant at 0.05"
        )


def differences(first: Comparison, second: Comparison) -> dict[str, Difference]:
    """The interval is a paired bootstrap's. p is two-sided, from swapping the systems in random sentences."""
    results = {}
    for score, right in (("UAS", "attached"), ("LAS", "labelled")):
        gains = getattr(second, right).astype(float) - getattr(first, right)
        low, high = np.percentile(_resampled_means(gains, first.sentence), [2.5, 97.5]).tolist()
        sums, random = np.bincount(first.sentence, gains), np.random.default_rng(0)
        as_large = sum(
            abs(sums @ random.choice([-1, 1], len(sums))) >= abs(sums.sum()) for _ in range(SAMPLES)
        )
        results[score] = Difference(100 * float(gains.mean()), low, high, int(as_large + 1) / (SAMPLES + 1))
    return results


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
