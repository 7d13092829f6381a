"""Private: phrase-structure parsing: bracket files, charts, span labelling and treebank grammars."""

__all__: list[str] = []
