"""Private: phrase-structure parsing: charts, span labelling and treebank grammars."""

__all__: list[str] = []
