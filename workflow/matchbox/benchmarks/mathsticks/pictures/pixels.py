"""Read the equation from a picture's pixels: the release's, or ours in any style."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from matchbox.benchmarks.mathsticks.board.rules import (
    DIGIT_LETTERS,
    EQUATION,
    LEVELS,
    cell_places,
    read_board,
)
from matchbox.benchmarks.mathsticks.pictures.geometry import (
    CELL_HEIGHT,
    CELL_WIDTH,
    EQUALS_CENTRES,
    SIGN_CENTRE,
    Point,
    centre_in_cell,
    is_upright,
    place_centres,
)
from matchbox.core.errors import MatchboxError

Rgb = NDArray[np.uint8]

# A place is probed this far from its centre on both sides: past the label, short of the head.
_REACH = 38
# A probe is a short strip across the place. A stick covers about a third of it, even when tilted.
_HALF_STRIP, _HALF_DEPTH = 18, 3
# A stick differs from the ground by this much in some channel, for more pixels than an outline.
_CONTRAST, _THICKNESS = 45, 7
# The sizes of pictures, each with how far it is scaled down. Beside its digits, which number two
# more than its level, a picture has two signs.
_SCALES = {
    ((level + 4) * CELL_WIDTH // scale, CELL_HEIGHT // scale): scale
    for level in LEVELS
    for scale in (1, 2)
}


@lru_cache(maxsize=512)  # a baseline is shown the same picture in each repeat and regime
def read_equation(png: bytes) -> str:
    picture = _decode(png)
    shape = "".join(_kind(picture, left) for left in range(0, picture.shape[1], CELL_WIDTH))
    if not EQUATION.fullmatch(shape):
        raise MatchboxError("the picture is not laid out as an equation")
    centres = place_centres(shape)
    lit = {place for place, at in centres.items() if _has_stick(picture, at, is_upright(place))}
    equation = read_board(shape, lit)
    if not EQUATION.fullmatch(equation):
        raise MatchboxError(f"the picture shows {equation}, which is not legible")
    return equation


def _decode(png: bytes) -> Rgb:
    """The picture at its full size."""
    try:
        picture = Image.open(BytesIO(png))
        if scale := _SCALES.get(picture.size):
            size = picture.width * scale, picture.height * scale
            return np.asarray(picture.resize(size, Image.Resampling.NEAREST).convert("RGB"))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise MatchboxError("the picture is damaged, or is not an image") from None
    raise MatchboxError(
        f"a picture of {picture.width}x{picture.height} is not a row of five to eight "
        f"{CELL_WIDTH}x{CELL_HEIGHT} cells, at full or half size"
    )


def _kind(picture: Rgb, left: int) -> str:
    """`0` for a cell that holds any digit, `+` for either operator, `=`, or `?`."""

    def has_stick(centre: Point, upright: bool = False) -> bool:
        return _has_stick(picture, (left + centre[0], centre[1]), upright)

    # Every digit has an upright stick, where the signs have none.
    uprights = filter(is_upright, cell_places(DIGIT_LETTERS[0]))
    if any(has_stick(centre_in_cell(place), upright=True) for place in uprights):
        return "0"
    if all(map(has_stick, EQUALS_CENTRES)):
        return "="
    return "+" if has_stick(SIGN_CENTRE) else "?"


def _has_stick(picture: Rgb, centre: Point, upright: bool) -> bool:
    x, y = centre
    lengthwise, along, across = (picture, y, x) if upright else (picture.swapaxes(0, 1), x, y)
    band = lengthwise[:, across - _HALF_STRIP : across + _HALF_STRIP]
    probes = (along - _REACH, along + _REACH)
    return all(_is_crossed(band[at - _HALF_DEPTH : at + _HALF_DEPTH]) for at in probes)


def _is_crossed(strip: Rgb) -> bool:
    """Most of a strip is ground, so its median is the ground's colour under the light there."""
    profile = strip.mean(axis=0)
    contrast = np.abs(profile - np.sort(profile, axis=0)[_HALF_STRIP]).max(axis=1)
    return bool(np.count_nonzero(contrast > _CONTRAST) >= _THICKNESS)
