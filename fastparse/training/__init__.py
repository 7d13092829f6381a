"""Private: from a treebank to a model. Presets, checks on the data, and the one training loop."""

__all__: list[str] = []
