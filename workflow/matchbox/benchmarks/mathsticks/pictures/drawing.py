"""Draw a board."""

from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from matchbox.benchmarks.mathsticks.board.rules import (
    SIGN_LETTER,
    cell_places,
    cell_sticks,
    cells,
    parse_equation,
)
from matchbox.benchmarks.mathsticks.pictures import artwork
from matchbox.benchmarks.mathsticks.pictures.geometry import (
    CELL_HEIGHT,
    CELL_WIDTH,
    EQUALS_CENTRES,
    Point,
    centre_in_cell,
    is_upright,
)
from matchbox.benchmarks.mathsticks.pictures.palette import Pixels
from matchbox.benchmarks.mathsticks.pictures.png import Strip, encode_png

if TYPE_CHECKING:
    from PIL.Image import Image


def render(equation: str) -> "Image":
    """The picture of an equation, true or false, as an RGB image."""
    from PIL import Image  # the workflow needs only the PNG

    return Image.open(BytesIO(render_png(equation))).convert("RGB")


def render_png(equation: str) -> bytes:
    return encode_png([_cell(*cell) for cell in cells(parse_equation(equation))])


@cache
def _cell(letter: str, glyph: str) -> Strip:
    cell = np.zeros((CELL_HEIGHT, CELL_WIDTH), np.uint8)
    if not letter:
        for centre in EQUALS_CENTRES:
            _stamp(cell, artwork.bare_stick(), centre)
    for place in cell_places(letter):
        sprite = artwork.place(
            lit=place in cell_sticks(letter, glyph),
            upright=is_upright(place),
            barred=letter == SIGN_LETTER,
        )
        _stamp(cell, sprite, centre_in_cell(place))
        _stamp(cell, artwork.label(place), centre_in_cell(place))
    return Strip.of(cell)


def _stamp(cell: Pixels, sprite: Pixels, centre: Point) -> None:
    top, left = centre[1] - sprite.shape[0] // 2, centre[0] - sprite.shape[1] // 2
    np.copyto(cell[top:, left:][: sprite.shape[0], : sprite.shape[1]], sprite, where=sprite != 0)
