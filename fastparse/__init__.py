"""A fast, accurate dependency parser. The names in `__all__` are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fastparse.analysis.evaluation import evaluate
    from fastparse.errors import FastparseError
    from fastparse.recipes.train import train
    from fastparse.runner.parser import Parser, load
    from fastparse.sentence import Sentence, Word, read

__all__ = ["FastparseError", "Parser", "Sentence", "Word", "evaluate", "load", "read", "train"]

# Imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "FastparseError": "errors",
    "Parser": "runner.parser",
    "Sentence": "sentence",
    "Word": "sentence",
    "evaluate": "analysis.evaluation",
    "load": "runner.parser",
    "read": "sentence",
    "train": "recipes.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fastparse' has no attribute '{name}'")
    return getattr(importlib.import_module(f"fastparse.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
