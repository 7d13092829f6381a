"""Private: trained models, their file, and how they are applied to a stream."""

__all__: list[str] = []
