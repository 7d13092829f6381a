"""Private: LSTMs and transformers, in PyTorch. Nothing imports this until one is trained or loaded."""

from fastparse.errors import require

__all__: list[str] = []

require("torch", "the LSTM models need PyTorch", "torch")
