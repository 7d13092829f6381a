import numpy as np
from numpy.typing import NDArray

from fastparse.templates.program import Program

class Vocabulary:
    keys: NDArray[np.uint32]
    sizes: NDArray[np.int32]
    def __init__(self, program: Program, keys: NDArray[np.uint32], sizes: NDArray[np.int32]) -> None: ...
    def entries(self, template: int, keys: NDArray[np.uint32]) -> NDArray[np.int64]: ...
