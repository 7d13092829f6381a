"""The base of every config: a small frozen dataclass whose fields check themselves.

Flags, presets and model files all give settings as one flat mapping. A config takes those that it has a
field for. A field that is None is not in use, and is neither shown nor stored.
"""

import dataclasses
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self, cast, dataclass_transform

from fastparse.errors import FastparseError, suggestion

_ACCEPTED: dict[type, type] = {int: numbers.Integral, float: numbers.Real}


class Typed(str):
    """A value as a user typed it. The field that takes it knows whether it is a number."""


def setting(
    default: Any, between: tuple[float, float] | None = None, among: Collection[str] | None = None
) -> Any:
    """A field that has the type of its default."""
    return dataclasses.field(default=default, metadata={"between": between, "among": among})


@dataclass_transform(kw_only_default=True)
class _Frozen:
    """Each subclass is a frozen dataclass. Every generated method costs time at start-up, so it has few."""

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


class Config(_Frozen):
    def __post_init__(self) -> None:
        for field in self._fields():
            if (value := getattr(self, field.name)) is not None:
                object.__setattr__(self, field.name, _checked(field, value))

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**cls._own(settings))

    def settings(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in self._fields()}
        return {name: value for name, value in values.items() if value is not None}

    def changed(self, /, **changes: Any) -> Self:
        return self.of(self.settings() | changes)

    def _use_only_if(self, condition: bool, name: str) -> None:
        """For `__post_init__`, where one setting decides whether another has any effect."""
        if not condition:
            object.__setattr__(self, name, None)

    @classmethod
    def _fields(cls) -> list[dataclasses.Field[Any]]:
        return [field for field in dataclasses.fields(cast(Any, cls)) if field.metadata]

    @classmethod
    def _own(cls, settings: Mapping[str, Any]) -> dict[str, Any]:
        given = {field.name: settings.get(field.name) for field in cls._fields()}
        return {name: value for name, value in given.items() if value is not None}


def _checked(field: dataclasses.Field[Any], value: Any) -> Any:
    name = field.name
    kind: Any = type(field.default)
    if isinstance(value, Typed):
        value = _converted(name, kind, value)
    if not isinstance(value, _ACCEPTED.get(kind, kind)):
        raise FastparseError(f"{name} cannot be {value!r}")
    if (known := field.metadata["among"]) and value not in known:
        raise FastparseError(f"unknown {name} '{value}'; {suggestion(value, known)}")
    if (limits := field.metadata["between"]) and not limits[0] <= value <= limits[1]:
        raise FastparseError(f"{name} must be from {limits[0]} to {limits[1]}, not {value}")
    return kind(value)  # a NumPy number would not go into JSON


def _converted(name: str, kind: type, text: str) -> Any:
    if kind not in (int, float):
        return text.strip().lower().replace("_", "-")
    try:
        return kind(text)
    except ValueError:
        expected = "a whole number" if kind is int else "a number, such as 0.5"
        raise FastparseError(f"{name} must be {expected}, not '{text}'") from None
