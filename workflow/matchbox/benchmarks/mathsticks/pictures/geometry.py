"""Where things are in a picture. The cells and centres are the release's."""

from matchbox.benchmarks.mathsticks.board.rules import (
    SIGN_LETTER,
    cell_places,
    cells,
    parse_equation,
)

Point = tuple[int, int]

CELL_WIDTH = 256
CELL_HEIGHT = 512
SIGN_CENTRE = (124, 253)
EQUALS_CENTRES = ((126, 228), (126, 278))
_SEGMENT_CENTRES = {
    "0": (126, 254),
    "1": (126, 89),
    "2": (218, 172),
    "3": (218, 340),
    "4": (126, 425),
    "5": (36, 340),
    "6": (36, 172),
}


def centre_in_cell(place: str) -> Point:
    letter, segment = place[0], place[1]
    return SIGN_CENTRE if letter == SIGN_LETTER else _SEGMENT_CENTRES[segment]


def is_upright(place: str) -> bool:
    return place[0] == SIGN_LETTER or place[1] in "2356"


def place_centres(equation: str) -> dict[str, Point]:
    """Each place's (x, y), in pixels from the picture's top left corner."""
    return {
        place: (index * CELL_WIDTH + x, y)
        for index, (letter, _) in enumerate(cells(parse_equation(equation)))
        for place in cell_places(letter)
        for x, y in [centre_in_cell(place)]
    }


def picture_size(equation: str) -> tuple[int, int]:
    return len(parse_equation(equation)) * CELL_WIDTH, CELL_HEIGHT
