"""Encode palette pictures as PNG, quickly and to the same bytes everywhere."""

import struct
import zlib
from functools import cache

import numpy as np

from matchbox.benchmarks.mathsticks.pictures.palette import PALETTE, Pixels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BIT_DEPTH = 8
_PALETTE_COLOUR = 3
_UP_FILTER = 2  # each row is stored as its difference from the row above
_ZLIB_HEADER = b"\x78\x01"
_LAST_BLOCK = b"\x03\x00"


def encode_png(pixels: Pixels) -> bytes:
    """Encode a picture that is not wholly background."""
    height, width = pixels.shape
    rows = np.empty((height, width + 1), np.uint8)
    rows[:, 0] = _UP_FILTER
    rows[0, 1:] = pixels[0]
    np.subtract(pixels[1:], pixels[:-1], out=rows[1:, 1:])

    # The margins are a quarter of the picture and always the same, so they are compressed once.
    changed = np.flatnonzero(rows[:, 1:].max(axis=1))
    top, bottom = int(changed[0]), int(changed[-1]) + 1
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
