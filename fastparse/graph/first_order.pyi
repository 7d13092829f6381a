from typing import Any

import numpy as np
from numpy.typing import NDArray

def find_bad_score(scores: NDArray[np.float64]) -> tuple[int, int] | None: ...
def solve(scores: NDArray[np.float64], projective: bool, single_root: bool, soft: bool) -> Any: ...
