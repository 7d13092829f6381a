"""The template files that ship with fastparse. Copy one and edit it."""

__all__: list[str] = []
