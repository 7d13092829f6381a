"""Defines `fastparse info`."""

from typing import Any

import click

from fastparse.cli import options


@click.command()
@click.argument("path", metavar="[MODEL]", type=options.PATH, required=False, shell_complete=options.models)
def info(path: str | None) -> None:
    """Show a model's components: settings, training data, dev scores and templates. [default: en-fast]

    A model from `get` shows its licence and its test scores first.
    """
    from fastparse.components.component import OF_THE_PIPELINE
    from fastparse.storage.model_file import read_model

    pipeline = read_model(path)
    of_all = {title: group for title, group in pipeline.parser.metadata.items() if title in OF_THE_PIPELINE}
    lines = _section("model", of_all) if of_all else []
    for component in pipeline.components:
        for number, part in enumerate(component.with_members()):
            own = {title: group for title, group in part.description().items() if title not in of_all}
            lines += _section(f"member {number}, {part.kind}" if number else part.kind, own)
    sources = (component.model.templates.source for component in pipeline.with_members() if component.family)
    for text in dict.fromkeys(filter(None, sources)):
        lines += [*text.expandtabs().rstrip().split("\n"), ""]
    options.echo("\n".join(lines[:-1]))


def _section(heading: str, groups: dict[str, dict[str, Any]]) -> list[str]:
    lines = [f"{heading}:"]
    for title, group in groups.items():
        lines += [f"  {title}:"] if group else []
        for name, value in group.items():
            shown = float(f"{value:.4g}") if isinstance(value, float) else value
            lines += [f"    {name:<25} {shown}"]
    return [*lines, ""]
