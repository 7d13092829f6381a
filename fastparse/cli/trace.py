import click

from fastparse.cli import options


@click.command()
@click.argument("path", metavar="FILE", type=options.PATH)
@options.sentence
@click.option(
    "-m",
    "--model",
    metavar="MODEL",
    type=options.PATH,
    help="Follow this model. [default: the oracle of the file's trees]",
)
@click.option("--explain", is_flag=True, help="Show the features that weighed most in each decision.")
@options.encoding
def trace(path: str, sentence: int | None, model: str | None, explain: bool, encoding: str) -> None:
    """Show a parse step by step: transition, stack, buffer and new arc."""
    from fastparse.storage.model_file import read_model
    from fastparse.workbench.trace import trace as tables

    options.write("-", tables(path, sentence, read_model(model) if model else None, explain, encoding))
