"""Private: reading and writing CoNLL-U, brackets and raw text, and checking trees."""

__all__: list[str] = []
