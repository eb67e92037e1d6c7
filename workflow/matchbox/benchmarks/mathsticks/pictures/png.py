"""Encode palette pictures as PNG, quickly and to the same bytes everywhere."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from matchbox.benchmarks.mathsticks.pictures.palette import PALETTE, Pixels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BIT_DEPTH = 8
_PALETTE_COLOUR = 3
_UP_FILTER = 2  # each row is stored as its difference from the row above
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"


@dataclass(frozen=True)
class Strip:
    """Some columns of a picture, filtered. It can stand in any number of pictures."""

    rows: Pixels
    top: int  # outside these two, every row is as the one above
    bottom: int

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """They may not be wholly background."""
        rows = np.diff(pixels, axis=0, prepend=np.uint8(0))
        changed = np.flatnonzero(rows.max(axis=1))
        return cls(rows, int(changed[0]), int(changed[-1]) + 1)


def encode_png(strips: Sequence[Strip]) -> bytes:
    """Encode the strips, side by side."""
    filters = np.full((len(strips[0].rows), 1), _UP_FILTER, np.uint8)
    rows = np.hstack([filters, *(strip.rows for strip in strips)])
    height, width = len(rows), rows.shape[1] - 1

    # The margins are a quarter of the picture and always the same, so they are compressed once.
    top, bottom = min(strip.top for strip in strips), max(strip.bottom for strip in strips)
    blocks = _margin(top, width), _deflate(rows[top:bottom].data), _margin(height - bottom, width)
    stream = b"".join([_ZLIB_HEADER, *blocks, _LAST_BLOCK, zlib.adler32(rows.data).to_bytes(4)])

    header = struct.pack(">IIBBxxx", width, height, _BIT_DEPTH, _PALETTE_COLOUR)
    chunks = [b"IHDR" + header, b"PLTE" + PALETTE.tobytes(), b"IDAT" + stream, b"IEND"]
    return _SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


@cache
def _margin(height: int, width: int) -> bytes:
    return _deflate((bytes([_UP_FILTER]) + bytes(width)) * height)


def _deflate(data: bytes | memoryview) -> bytes:
    """Deflate blocks that others may follow.

    Paid answers are keyed by the picture's bytes. Run-length coding searches for no matches, so
    zlib and zlib-ng give the same output, which they do not at any ordinary level.
    """
    compressor = zlib.compressobj(wbits=-zlib.MAX_WBITS, memLevel=6, strategy=zlib.Z_RLE)
    return compressor.compress(data) + compressor.flush(zlib.Z_SYNC_FLUSH)
