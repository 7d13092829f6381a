"""Private: reading and writing CoNLL-U, and checking its trees."""

__all__: list[str] = []
