from typing import Any

import numpy as np
from numpy.typing import NDArray

class Parameter:
    value: NDArray[np.float32]
    gradient: NDArray[np.float32]
    def __init__(self, value: NDArray[Any], optimizer: str, rate: float) -> None: ...
    def step(self, rows: NDArray[np.int64] | None = None) -> None: ...
