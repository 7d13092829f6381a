from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fastparse.corpus.batch import Batch
from fastparse.templates.atoms import Attribute

def hash_attributes(batch: Batch, attributes: Sequence[Attribute]) -> NDArray[np.uint32]: ...
