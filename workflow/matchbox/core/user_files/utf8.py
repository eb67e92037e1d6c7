"""A user's file as text, with every line ending as a line feed."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from matchbox.core.errors import MatchboxError

MAX_BYTES = 1_000_000_000
CHUNK_BYTES = 1 << 20


def check_size(path: Path, max_bytes: int = MAX_BYTES) -> None:
    if not path.is_file():
        raise MatchboxError(f"{path}: no such file")
    if path.stat().st_size > max_bytes:
        raise MatchboxError(f"{path}: larger than the limit of {max_bytes:,} bytes")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    return "".join(read_chunks(path, max_bytes))


def read_chunks(path: Path, max_bytes: int = MAX_BYTES) -> Iterator[str]:
    check_size(path, max_bytes)
    # Never told that the file has ended, so that one cut off inside a character still opens.
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    with path.open("rb") as file:
        while data := file.read(CHUNK_BYTES):
            try:
                yield newlines.decode(decoder.decode(data))
            except UnicodeDecodeError as error:
                where = f"{path}, line {line + error.object.count(10, 0, error.start)}"
                raise MatchboxError(f"{where}: not UTF-8 text; save it as UTF-8") from None
            line += data.count(b"\n")
    yield newlines.decode("", final=True)


def read_lines(path: Path) -> Iterator[str]:
    begun: list[str] = []
    for chunk in read_chunks(path):
        for piece in io.StringIO(chunk):
            begun.append(piece)
            if piece.endswith("\n"):
                yield "".join(begun)
                begun.clear()
    if begun:
        yield "".join(begun)
