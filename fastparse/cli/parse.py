from typing import Any

import click

from fastparse.cli import options


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("-m", "--model", metavar="MODEL", required=True, help="A file from `fastparse train`.")
@click.option(
    "-o", "--output", metavar="OUT", default="-", help="May be an input. [default: standard output]"
)
@click.option(
    "--threads", type=int, default=1, show_default=True, metavar="N", help="Any N gives the same bytes."
)
@click.option("--confidence", is_flag=True, help="Add HeadProb and LabelProb to MISC; for the preset crf.")
@click.option(
    "--kbest", type=int, metavar="K", help="Write each sentence's K best trees, with rank and score."
)
@click.option(
    "--keep-arcs", is_flag=True, help="Keep the heads and labels that are given; for graph decoders."
)
@options.encoding
def parse(inputs: tuple[str, ...], model: str, output: str, **flags: Any) -> None:
    """Set HEAD and DEPREL in CoNLL-U or CoNLL-X files, or in standard input.

    Files that end in .gz or .xz are read and written compressed. The output is UTF-8.
    """
    from fastparse.pipeline.parser import load

    options.refuse_to_overwrite(output, [model])
    load(model).parse_file(inputs or "-", output, **flags)
