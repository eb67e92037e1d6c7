"""Encode palette pictures as PNG."""

import struct
import zlib

import numpy as np

from matchbox.sticks.palette import Pixels


def encode_png(pixels: Pixels, palette: Pixels) -> bytes:
    height, width = pixels.shape
    rows = np.full((height, width + 1), 2, np.uint8)
    rows[0, 1:] = pixels[0]
    np.subtract(pixels[1:], pixels[:-1], out=rows[1:, 1:])
    c = zlib.compressobj(strategy=zlib.Z_RLE)
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),
        b"PLTE": palette.tobytes(),
        b"IDAT": c.compress(rows.data) + c.flush(),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )
