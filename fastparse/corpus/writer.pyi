from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch

def with_trees(
    batch: Batch, heads: NDArray[np.int32], labels: NDArray[np.int32], names: Sequence[str]
) -> bytes: ...
def with_confidence(batch: Batch, of_heads: NDArray[np.float32], of_labels: NDArray[np.float32]) -> bytes: ...
def with_values(
    batch: Batch,
    first: int,
    n_columns: int,
    values: bytes,
    bounds: NDArray[np.int32],
    choices: NDArray[np.int32],
    replace: bool,
) -> bytes: ...
