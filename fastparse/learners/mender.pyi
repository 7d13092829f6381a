import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.label_rules import LabelRules
from fastparse.corpus.labels import LabelSet
from fastparse.templates.words import Words

class Mender:
    def __init__(
        self,
        rules: LabelRules,
        label_set: LabelSet,
        tag_hashes: list[int],
        upos_column: int,
        feature_column: int,
    ) -> None: ...
    def mend_labels(self, words: Words, scores: NDArray[np.float32]) -> None: ...
