import numpy as np
from numpy.typing import NDArray

from fastparse.learners.guide import Guide
from fastparse.learners.vocabulary import Vocabulary

class Embedder(Guide):
    vocabulary: Vocabulary
    def __init__(
        self, vocabulary: Vocabulary, n_classes: int, hidden_share: NDArray[np.float32], seed: int
    ) -> None: ...

def embed(
    embeddings: NDArray[np.float32], entries: NDArray[np.int32], counts: NDArray[np.int32]
) -> NDArray[np.float32]: ...
def add_embedding_gradient(
    gradient: NDArray[np.float32],
    entries: NDArray[np.int32],
    counts: NDArray[np.int32],
    of_inputs: NDArray[np.float32],
) -> None: ...
