"""The pictures' colours, and the blends between them that smooth edges need."""

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]
Pixels = NDArray[np.uint8]  # indices into PALETTE

BACKGROUND = (235, 235, 235)
WHITE = (255, 255, 255)
INK = (20, 26, 40)
OUTLINE = (158, 158, 158)
WOOD_LIGHT = (242, 205, 140)
WOOD = (224, 174, 102)
WOOD_DARK = (176, 122, 60)
HEAD_LIGHT = (247, 132, 118)
HEAD = (214, 40, 42)
HEAD_DARK = (146, 20, 28)


def _ramp(start: Colour, end: Colour, count: int) -> NDArray[np.uint8]:
    step = np.arange(count)[:, None]
    weighted = np.array(start) * (count - 1 - step) + np.array(end) * step
    return np.array(weighted // (count - 1), np.uint8)


# The background is index 0, which sprites treat as transparent.
_RAMPS = [
    _ramp(BACKGROUND, OUTLINE, 4),
    _ramp(BACKGROUND, WOOD_DARK, 6),
    _ramp(BACKGROUND, HEAD_DARK, 6),
    _ramp(BACKGROUND, INK, 6),
    _ramp(WOOD_LIGHT, WOOD, 5),
    _ramp(WOOD, WOOD_DARK, 6),
    _ramp(WOOD, HEAD_DARK, 5),
    _ramp(WOOD, INK, 6),
    _ramp(HEAD, HEAD_LIGHT, 6),
    _ramp(HEAD, HEAD_DARK, 5),
    _ramp(WHITE, INK, 8),
]
PALETTE = np.concatenate(_RAMPS)


def nearest(image: NDArray[np.float64]) -> Pixels:
    """The palette's closest colour to each RGB pixel."""
    packed = np.rint(image).astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    colours, colour_of = np.unique(packed, return_inverse=True)
    channels = colours[:, None] >> np.array([16, 8, 0], np.int32) & 255
    closest = np.square(channels[:, None] - PALETTE).sum(axis=2).argmin(axis=1)
    pixels: Pixels = closest.astype(np.uint8)[colour_of].reshape(packed.shape)
    return pixels


def inked(coverage: NDArray[np.float64]) -> Pixels:
    """Ink on white, which is the palette's last ramp."""
    shades = len(_RAMPS[-1])
    pixels: Pixels = (len(PALETTE) - shades + np.rint(coverage * (shades - 1))).astype(np.uint8)
    return pixels
