"""Private: scoring parses."""

__all__: list[str] = []
