"""Private: the vector kernels and their run-time dispatch."""

__all__: list[str] = []
