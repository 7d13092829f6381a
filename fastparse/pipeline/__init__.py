"""Private: presets, the training loop, the model file and the Parser."""

__all__: list[str] = []
