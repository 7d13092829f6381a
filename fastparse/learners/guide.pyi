from typing import Any

from numpy.typing import NDArray

class Guide:
    n_templates: int
    n_classes: int
    def __init__(self, n_templates: int, n_classes: int) -> None: ...
    def frozen(self) -> Guide: ...
    def arrays(self) -> dict[str, NDArray[Any]]: ...
