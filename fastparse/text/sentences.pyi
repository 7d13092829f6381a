import numpy as np
from numpy.typing import NDArray

from fastparse.text.pieces import Pieces

JOIN: int
TOKEN: int
SENTENCE: int
JOIN_OVER_SPACE: int

class SentenceWriter:
    def write(self, pieces: Pieces, labels: NDArray[np.int32], at_end: bool) -> tuple[bytes, int]: ...
