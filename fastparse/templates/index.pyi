import numpy as np
from numpy.typing import NDArray

MAX_ROWS: int

class Index:
    def __init__(self, hashes: NDArray[np.uint64], n_bits: int = 64) -> None: ...
    def first_rows(self, hashes: NDArray[np.uint64]) -> NDArray[np.int32]: ...

class Lookup:
    def __init__(self, index: Index, values: NDArray[np.uint32], of_blank: int = ...) -> None: ...
