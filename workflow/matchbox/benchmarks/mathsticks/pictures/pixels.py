"""Read the equation from a picture, ours or the release's."""

from io import BytesIO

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

# Sticks are probed this far from their centre: past the label, short of the head.
_REACH = 38
# How much more red than blue wood is. The background, outlines and labels have next to none.
_WARMTH = 40
# Beside its digits, which number two more than its level, a picture has two signs.
_SIZES = {((level + 4) * CELL_WIDTH, CELL_HEIGHT) for level in LEVELS}


def read_equation(png: bytes) -> str:
    picture = _decode(png)
    shape = "".join(_kind(picture, left) for left in range(0, picture.width, CELL_WIDTH))
    if not EQUATION.fullmatch(shape):
        raise MatchboxError("the picture is not laid out as an equation")
    centres = place_centres(shape)
    lit = {place for place, at in centres.items() if _has_stick(picture, at, is_upright(place))}
    equation = read_board(shape, lit)
    if not EQUATION.fullmatch(equation):
        raise MatchboxError(f"the picture shows {equation}, which is not legible")
    return equation


def _decode(png: bytes) -> Image.Image:
    try:
        picture = Image.open(BytesIO(png))
        if picture.size in _SIZES:
            picture.load()
            return picture
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise MatchboxError("the picture is damaged, or is not an image") from None
    raise MatchboxError(
        f"a picture of {picture.width}x{picture.height} is not a row of five to eight "
        f"{CELL_WIDTH}x{CELL_HEIGHT} cells"
    )


def _kind(picture: Image.Image, left: int) -> str:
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


def _has_stick(picture: Image.Image, centre: Point, upright: bool) -> bool:
    x, y = centre
    probes = [(x, y + step) if upright else (x + step, y) for step in (-_REACH, _REACH)]
    patches = (picture.crop((x - 2, y - 2, x + 3, y + 3)).convert("RGB") for x, y in probes)
    means = (patch.reduce(5).tobytes() for patch in patches)
    return all(red - blue > _WARMTH for red, _, blue in means)
