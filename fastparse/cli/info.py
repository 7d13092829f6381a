import dataclasses

import click


@click.command()
@click.argument("path", metavar="MODEL")
def info(path: str) -> None:
    """Show a model's settings, training data, dev scores and templates."""
    from fastparse.pipeline.model_file import read_model

    model = read_model(path)
    groups = {
        "settings": dataclasses.asdict(model.settings),
        **model.facts,
        "labels": {
            "of the root": " ".join(model.labels.below_root),
            "others": " ".join(model.labels.below_word),
        },
        "templates, expanded": {name: len(task.program.templates) for name, task in model.tasks.items()},
    }
    for title, group in groups.items():
        click.echo(f"{title}:" if group else f"{title}: none")
        for name, value in group.items():
            click.echo(f"  {name:<26}{round(value, 4) if isinstance(value, float) else value}")
    click.echo(f"\n{model.templates.source.rstrip()}")
