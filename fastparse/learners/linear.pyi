import numpy as np
from numpy.typing import NDArray

from fastparse.learners.guide import Guide

class WeightTable(Guide):
    def __init__(
        self, n_templates: int, n_classes: int, weights: NDArray[np.int8], scale: NDArray[np.float32]
    ) -> None: ...
    @staticmethod
    def quantized(n_templates: int, n_classes: int, weights: NDArray[np.float32]) -> WeightTable: ...

class AveragedLinear(Guide):
    def __init__(self, n_templates: int, n_classes: int, bits: int, rate: float, dropout: float, seed: int) -> None: ...
