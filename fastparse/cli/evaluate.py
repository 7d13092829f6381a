import json

import click

from fastparse.cli import options


@click.command()
@click.argument("gold")
@click.argument("system")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--no-punct", is_flag=True, help="Leave out punctuation, which the official scorer counts.")
@options.encoding
def evaluate(gold: str, system: str, as_json: bool, no_punct: bool, encoding: str) -> None:
    """Score the trees in SYSTEM against those in GOLD, in percent."""
    from fastparse.analysis import scores

    results = scores.evaluate(gold, system, punct=not no_punct, encoding=encoding)
    click.echo(json.dumps(results) if as_json else "\n".join(f"{k:<5}{v:6.2f}" for k, v in results.items()))
