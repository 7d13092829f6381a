"""From a user's arguments to the settings and templates of the parsers to train."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastparse.corpus.files import FilePath
from fastparse.errors import FastparseError
from fastparse.pipeline.ensemble import Reranker, Vote
from fastparse.pipeline.model import Model
from fastparse.pipeline.model_file import Pipeline
from fastparse.pipeline.phrase_model import PhraseModel
from fastparse.pipeline.settings import Settings
from fastparse.templates.template_set import TemplateSet, load_templates
from fastparse.training.overrides import choose_settings, continued
from fastparse.training.presets import VOTES

Templates = TemplateSet | FilePath | None


class Member(NamedTuple):
    """The only parser, or one in a vote."""

    settings: Settings
    templates: TemplateSet
    weight: float = 1
    backwards: bool = False
    start: Model | PhraseModel | None = None


def configure(
    preset: str | None, templates: Templates, hyperparameters: Mapping[str, Any] | None, **flags: Any
) -> tuple[Settings, TemplateSet]:
    own = templates if templates is None or isinstance(templates, TemplateSet) else load_templates(templates)
    settings = choose_settings(preset, own, hyperparameters, **flags)
    return settings, own or load_templates(settings.templates)


def configure_members(
    preset: str | None,
    templates: Templates,
    hyperparameters: Mapping[str, Any] | None,
    old: Pipeline | None = None,
    **flags: Any,
) -> list[Member]:
    if old and (preset is not None or templates is not None):
        raise FastparseError(
            "--init takes the model's own settings and templates; leave out --preset and --templates"
        )
    voters = VOTES.get((preset or "").strip().lower())
    if voters or (old and isinstance(old.parser, Vote)):
        chosen = flags | {"templates": templates}
        for name in ("decoder", "learner", "beam", "templates"):
            if chosen.get(name) is not None:
                raise FastparseError(f"each member of a vote has its own {name}; leave out --{name}")
    if old:
        return _continued(old, hyperparameters, flags)
    if not voters:
        return [Member(*configure(preset, templates, hyperparameters, **flags))]
    return [
        Member(*configure(v.preset, None, hyperparameters, **flags), v.weight, v.backwards) for v in voters
    ]


def _continued(
    old: Pipeline, hyperparameters: Mapping[str, Any] | None, flags: Mapping[str, Any]
) -> list[Member]:
    if isinstance(old.parser, Reranker):
        raise FastparseError("--init cannot go on from a reranker; go on from its models, and rerank again")
    weights = old.parser.weights if isinstance(old.parser, Vote) else [1]
    return [
        Member(
            continued(model.settings, hyperparameters, **flags),
            model.templates,
            weight,
            isinstance(model, Model) and model.backwards,
            model,
        )
        for model, weight in zip(old.models, weights, strict=True)
    ]
