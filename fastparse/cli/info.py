import dataclasses

import click


@click.command()
@click.argument("path", metavar="[MODEL]", required=False)
def info(path: str | None) -> None:
    """Show a model's settings, training data, dev scores and templates. [default: the English one]"""
    from fastparse.pipeline.model_file import BUNDLED, read_model

    model, steps = read_model(BUNDLED if path is None else path)
    groups = {
        "settings": dataclasses.asdict(model.settings),
        **model.facts,
        "labels": {
            "of the root": " ".join(model.labels.below_root),
            "others": " ".join(model.labels.below_word),
        },
        "templates, expanded": {name: len(task.program.templates) for name, task in model.tasks.items()},
    }
    for name, step in steps.items():
        groups[name] = step.facts["data"] | {f"dev {key}": score for key, score in step.facts["dev"].items()}
    for title, group in groups.items():
        click.echo(f"{title}:" if group else f"{title}: none")
        for name, value in group.items():
            click.echo(f"  {name:<26}{round(value, 4) if isinstance(value, float) else value}")
    for component in (model, *steps.values()):
        click.echo(f"\n{component.templates.source.rstrip()}")
