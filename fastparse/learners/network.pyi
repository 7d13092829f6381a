from typing import Any

from numpy.typing import NDArray

from fastparse.learners.guide import Guide
from fastparse.templates.program import Program

PRECOMPUTED_VALUES: int

class Network(Guide):
    def __init__(self, program: Program, n_classes: int, **arrays: NDArray[Any]) -> None: ...
