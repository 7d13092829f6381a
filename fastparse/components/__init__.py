"""Private: the trained parts of a model, a file for each kind, and the pipeline that orders them."""

__all__: list[str] = []
