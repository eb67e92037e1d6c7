"""Encode palette pictures as PNG, quickly and to the same bytes everywhere."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from matchbox.benchmarks.mathsticks.pictures.palette import PALETTE, Pixels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BIT_DEPTH = 8
_PALETTE_COLOUR = 3
_UP_FILTER = 2  # each row is stored as its difference from the row above
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"
_ADLER_MODULUS = 65521


@dataclass(frozen=True)
class Strip:
    """Some columns of a picture, filtered. It can stand in any number of pictures."""

    rows: Pixels
    top: int  # outside these two, every row is as the one above
    bottom: int
    row_sums: NDArray[np.int64]
    column_sums: NDArray[np.int64]

    @classmethod
    def of(cls, pixels: Pixels) -> Self:
        """They may not be wholly background."""
        rows = np.diff(pixels, axis=0, prepend=np.uint8(0))
        changed = np.flatnonzero(rows.max(axis=1))
        top, bottom = int(changed[0]), int(changed[-1]) + 1
        return cls(rows, top, bottom, rows.sum(1, np.int64), rows.sum(0, np.int64))


def encode_png(strips: Sequence[Strip]) -> bytes:
    """Encode the strips, side by side."""
    # The margins are a quarter of the picture and always the same, so they are compressed once.
    top, bottom = min(strip.top for strip in strips), max(strip.bottom for strip in strips)
    filters = np.full((bottom - top, 1), _UP_FILTER, np.uint8)
    middle = np.hstack([filters, *(strip.rows[top:bottom] for strip in strips)])
    height, width = len(strips[0].rows), middle.shape[1] - 1
    blocks = _margin(top, width), _deflate(middle.data), _margin(height - bottom, width)
    stream = b"".join([_ZLIB_HEADER, *blocks, _LAST_BLOCK, _adler32(strips)])

    header = struct.pack(">IIBBxxx", width, height, _BIT_DEPTH, _PALETTE_COLOUR)
    chunks = [b"IHDR" + header, b"PLTE" + PALETTE.tobytes(), b"IDAT" + stream, b"IEND"]
    return _SIGNATURE + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def _adler32(strips: Sequence[Strip]) -> bytes:
    """zlib's checksum of the filtered picture, from sums that spare a pass over its bytes."""
    row_sums = np.sum([strip.row_sums for strip in strips], axis=0) + _UP_FILTER
    height = len(row_sums)
    column_sums = np.hstack([height * _UP_FILTER, *(strip.column_sums for strip in strips)])
    stride = len(column_sums)
    # The low half is 1 plus the bytes. The high half adds the low half up after each byte.
    low = 1 + int(row_sums.sum())
    by_position = stride * (row_sums @ np.arange(height)) + column_sums @ np.arange(stride)
    high = height * stride * low - int(by_position)
    return struct.pack(">HH", high % _ADLER_MODULUS, low % _ADLER_MODULUS)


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
