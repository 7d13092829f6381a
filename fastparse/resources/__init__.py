"""Private: knowledge from outside the treebank: word lists, word clusters and abbreviations."""

__all__: list[str] = []
