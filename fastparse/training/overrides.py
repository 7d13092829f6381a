"""A preset's settings, or a trained model's, with a user's flags on top."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastparse.errors import FastparseError, suggestion
from fastparse.pipeline.settings import DECODERS, HYPERPARAMETERS, LEARNERS, STEPS, Settings
from fastparse.templates.template_set import TemplateSet
from fastparse.training.presets import PRESETS, SUMMARIES, USUAL, VOTES

_SHAPING = "decoder learner table_bits label_table_bits hidden embedding activation lstm"

log = logging.getLogger(__name__)


def choose_settings(
    preset: str | None,
    templates: TemplateSet | None = None,
    hyperparameters: Mapping[str, Any] | None = None,
    **flags: Any,
) -> Settings:
    """The preset's settings, overridden by every flag that is not None.

    Without a preset, the decoder, the templates or the learner says which family is meant.
    """
    given = _given(hyperparameters, {**flags, "templates": templates and templates.name})
    templates_family = templates.family if templates else None
    if "decoder" in given and given["decoder"] not in DECODERS:
        raise FastparseError(
            f"unknown decoder '{given['decoder']}'; {suggestion(given['decoder'], DECODERS)}"
        )
    if templates_family in STEPS:
        raise FastparseError(
            f"{given['templates']}: templates for the {templates_family}, which only train --text trains"
        )
    family, learner = DECODERS.get(given.get("decoder", "")), given.get("learner")
    if preset is None:
        family = family or templates_family or next(iter(LEARNERS.get(learner or "", ["transition"])))
        family = "lstm" if templates_family == "lstm" else family
        base = USUAL.get((family, learner), USUAL[family, None])
    elif (name := preset.strip().lower()) in PRESETS:
        base = PRESETS[name].settings
    elif name in VOTES:
        members = ", ".join(dict.fromkeys(voter.preset for voter in VOTES[name]))
        raise FastparseError(f"{name} is a vote of several parsers, and this takes a single one: {members}")
    else:
        raise FastparseError(f"unknown preset '{preset}'; {suggestion(name, SUMMARIES)}")
    family, learner = DECODERS[given.get("decoder", base.decoder)], learner or base.learner
    if base.family == family == "phrase":  # linear learners need conjunctions
        base = USUAL.get((family, learner), base)
    if (family, learner) != (base.family, base.learner):
        usual = LEARNERS.get(learner, {}).get(family, {})
        # To an LSTM, the learner is only a loss.
        given = ({"margin": usual.get("margin", 0)} if base.has_lstm else usual) | given
    return dataclasses.replace(base, **given)


def continued(old: Settings, hyperparameters: Mapping[str, Any] | None, **flags: Any) -> Settings:
    """For going on from a trained model: what shapes its weights cannot change."""
    if old.learner in ("svm", "counts"):
        kind = "a scikit-learn classifier" if old.learner == "svm" else "a treebank grammar"
        raise FastparseError(f"--init cannot go on from {kind}; train it anew on all the data")
    given = _given(hyperparameters, flags)
    for name in _SHAPING.split():
        if given.get(name, value := getattr(old, name)) != value:
            raise FastparseError(f"--init cannot change {name}, which is {value} in the model")
    return dataclasses.replace(old, **given)


def warn_of_ignored(hyperparameters: Mapping[str, Any] | None, members: Sequence[Settings]) -> None:
    for name in _given(hyperparameters, {}):
        if all(settings.ignores(name) for settings in members):
            log.warning("%s has no effect with %s and %s", name, members[0].decoder, members[0].learner)


def _given(hyperparameters: Mapping[str, Any] | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    given |= {name: str(given[name]).strip().lower() for name in ("decoder", "learner") if name in given}
    return given | dict(_hyperparameter(name, value) for name, value in (hyperparameters or {}).items())


def _hyperparameter(name: str, value: Any) -> tuple[str, Any]:
    """The value may be typed text."""
    name = name.strip().lower().replace("-", "_")
    if name not in HYPERPARAMETERS:
        raise FastparseError(f"unknown hyperparameter '{name}'; {suggestion(name, HYPERPARAMETERS)}")
    if HYPERPARAMETERS[name] is str:
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        return name, text.strip().lower().replace("_", "-")
    try:
        return name, HYPERPARAMETERS[name](value) if isinstance(value, str) else value
    except ValueError:
        kind = "a whole number" if HYPERPARAMETERS[name] is int else "a number, such as 0.5"
        raise FastparseError(f"{name} must be {kind}, not '{value}'") from None
