import numpy as np
from numpy.typing import NDArray

from fastparse.templates.program import Program

class Extractor:
    def __init__(self, program: Program) -> None: ...
    def atom_values(self) -> NDArray[np.uint32]: ...
