"""Streams raw text in blocks."""

import codecs
import io
from collections.abc import Iterator

from fastparse.corpus.files import FilePath, display_name, open_input
from fastparse.corpus.reader import checked_encoding, undecodable
from fastparse.errors import error_at

BLOCK_BYTES = 1 << 18


def read_text(path: FilePath, encoding: str) -> Iterator[str]:
    with open_input(path) as stream:
        yield from _decoded(iter(lambda: stream.read(BLOCK_BYTES), b""), display_name(path), encoding)


def text_blocks(text: str) -> Iterator[str]:
    parts = (text[at : at + BLOCK_BYTES] for at in range(0, len(text), BLOCK_BYTES))
    return _decoded((part.encode(errors="surrogatepass") for part in parts), "<text>", "utf-8")


def _decoded(blocks: Iterator[bytes], name: str, encoding: str) -> Iterator[str]:
    codec = checked_encoding(encoding)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), True)
    line, at_end = 1, False
    while not at_end:
        at_end = not (block := next(blocks, b""))
        try:
            text = decoder.decode(block, at_end)
            if codec != "utf-8":
                text.encode()  # refuses lone surrogates, which some decoders let through
        except UnicodeError as error:
            raise undecodable(error, name, line, encoding) from None
        if "\0" in text:
            cause = "NUL bytes: this is not text, or --encoding must name its encoding (utf-16-le, say)"
            raise error_at(name, line + text.count("\n", 0, text.index("\0")), cause)
        line += text.count("\n")
        if text:
            yield text
