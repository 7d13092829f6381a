"""Recurrent networks, in PyTorch. Nothing imports this package until such a model is trained or loaded."""

import importlib.util

from fastparse.errors import MissingExtraError

if not importlib.util.find_spec("torch"):
    raise MissingExtraError("the LSTM models need PyTorch", "torch")
