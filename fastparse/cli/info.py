import dataclasses
from collections.abc import Mapping
from typing import Any

import click

from fastparse.cli import options


@click.command()
@click.argument("path", metavar="[MODEL]", type=options.PATH, required=False)
def info(path: str | None) -> None:
    """Show a model's settings, training data, dev scores and templates. [default: the English one]"""
    from fastparse.pipeline.ensemble import Ensemble
    from fastparse.pipeline.model_file import BUNDLED, read_model
    from fastparse.pipeline.phrase_model import PhraseModel

    pipeline = read_model(BUNDLED if path is None else path)
    parser = pipeline.parser
    if isinstance(parser, Ensemble):
        _show({parser.kind: parser.description(), **parser.facts})
    for number, model in enumerate(pipeline.models, 1):
        if isinstance(parser, Ensemble):
            click.echo(f"\nmember {number}{', from right to left' * parser.members[number - 1].backwards}")
        if isinstance(model, PhraseModel):
            labels = {"of phrases": ", ".join(model.labels), "of words": " ".join(model.tags)}
        else:
            labels = {
                "of the root": " ".join(model.labels.below_root),
                "others": " ".join(model.labels.below_word),
            }
        sizes = {name: len(task.program.templates) for name, task in model.tasks.items()}
        _show(
            {
                "settings": dataclasses.asdict(model.settings),
                **model.facts,
                "labels": labels,
                "templates, expanded": sizes,
            }
        )
    for name, step in pipeline.steps.items():
        _show({name: step.facts["data"] | {f"dev {key}": score for key, score in step.facts["dev"].items()}})
    for source in dict.fromkeys(
        each.templates.source for each in (*pipeline.models, *pipeline.steps.values())
    ):
        click.echo(f"\n{source.rstrip()}")


def _show(groups: Mapping[str, Mapping[str, Any]]) -> None:
    for title, group in groups.items():
        click.echo(f"{title}:" if group else f"{title}: none")
        for name, value in group.items():
            click.echo(f"  {name:<25} {round(value, 4) if isinstance(value, float) else value}")
