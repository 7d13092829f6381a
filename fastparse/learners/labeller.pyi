import numpy as np
from numpy.typing import NDArray

from fastparse.learners.mender import Mender
from fastparse.learners.scorer import Scorer

class Labeller:
    def __init__(
        self, scorer: Scorer, masks: NDArray[np.float32], follows_gold: bool, mender: Mender | None = None
    ) -> None: ...
