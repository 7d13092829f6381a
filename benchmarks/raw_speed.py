"""Times the English model against UDPipe 1's whole pipeline: raw_speed.py UDPIPE_MODEL INPUT...

The inputs are plain text with a paragraph on each line, or CoNLL-U files whose text is taken.
"""

import itertools
import statistics
import sys
import tempfile
from pathlib import Path

from raw_text import ours, raw_text, theirs

import fastparse
from fastparse.corpus.plain import read_text

CHARACTERS = 20_000_000  # the inputs are repeated or cut off to make so many
PEERS_SHARE = 200  # UDPipe gets one paragraph in so many
ROUNDS = 3


def paragraphs(paths: tuple[str, ...]) -> list[str]:
    texts = [raw_text(Path(p)) if p.endswith(".conllu") else "".join(read_text(p, "utf-8")) for p in paths]
    chosen, size = [], 0
    for paragraph in itertools.cycle(filter(None, "\n".join(texts).split("\n"))):
        if (size := size + len(paragraph)) > CHARACTERS:
            break
        chosen.append(paragraph)
    return chosen


def count_words(path: Path) -> int:
    return sum(
        line.partition("\t")[0].isdigit() for each in fastparse.read(path) for line in str(each).split("\n")
    )


def main(udpipe_model: str, *inputs: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole, part, nothing, parsed = (
            Path(scratch, name) for name in ("whole", "part", "nothing", "parsed")
        )
        chosen = paragraphs(inputs)
        for path, some in ((whole, chosen), (part, chosen[::PEERS_SHARE]), (nothing, [])):
            path.write_text("\n\n".join(some), "utf-8")
        peer_seconds, usages = [], []
        for _ in range(ROUNDS):
            # Its start would weigh too much in so short a run, so it is taken off. Ours is not.
            start = theirs(udpipe_model, nothing, parsed).seconds
            peer_seconds.append(theirs(udpipe_model, part, part.with_suffix(".conllu")).seconds - start)
            usages.append(ours("parse", "--text", whole, "-o", parsed))
        peer = count_words(part.with_suffix(".conllu")) / statistics.median(peer_seconds)
        speed = count_words(parsed) / statistics.median(usage.seconds for usage in usages)
    print(
        f"{speed:,.0f} words/s in {usages[0].megabytes:.0f} MB: {speed / peer:.0f} times UDPipe's {peer:,.0f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
