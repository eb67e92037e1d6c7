"""The board: equations, the places their sticks lie in, and the rule for moving them."""

import operator
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from matchbox.core.errors import MatchboxError

# A move is (the place a stick is lifted from, the place it is laid in), such as ("B2", "B5").
Move = tuple[str, str]

LEVELS = (1, 2, 3, 4)
MOVE_COUNTS = ("one", "two", "three")
RELEASE_MAX_MOVES = 2
DIGIT_LETTERS = "ABCDEF"
SIGN_LETTER = "G"
ILLEGIBLE = "?"
# Each glyph's lit segments: 0 is the middle, and 1 to 6 run clockwise from the top.
# A sign has one segment, the upright of the plus.
DIGITS = {
    "0": "123456",
    "1": "23",
    "2": "01245",
    "3": "01234",
    "4": "0236",
    "5": "01346",
    "6": "013456",
    "7": "123",
    "8": "0123456",
    "9": "012346",
}
SIGNS = {"+": "0", "-": ""}
OPERATIONS = {"+": operator.add, "-": operator.sub}
EQUATION = re.compile(r"([0-9]{1,2})([+-])([0-9]{1,2})=([0-9]{1,2})")

_DASHES = re.compile("[\u2010-\u2015\u2212\u2796\u30fc]")
_BLANKS = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]")
_LONGEST_TYPED = 200


class IllegalMove(MatchboxError):
    """Moves that the rule does not allow on this board."""

    def __init__(self, reason: str, index: int | None = None) -> None:
        super().__init__(reason)
        self.index = index  # of the move at fault


def either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def allowed_moves(max_moves: int) -> str:
    """In words: `one or two`."""
    return either(MOVE_COUNTS[:max_moves])


def check_max_moves(max_moves: int) -> int:
    if max_moves not in range(1, len(MOVE_COUNTS) + 1):
        raise MatchboxError(f"max_moves should be 1, 2 or 3, not {max_moves!r:.20}")
    return int(max_moves)


def plain_characters(text: str) -> str:
    """Text without blanks, and with ASCII in place of dashes and full-width forms."""
    return _DASHES.sub("-", _BLANKS.sub("", unicodedata.normalize("NFKC", text)))


def parse_equation(text: str) -> str:
    """An equation as typed, in the compact form that the other functions here take: `8-9=3`."""
    if isinstance(text, str) and len(text) <= _LONGEST_TYPED:
        equation = plain_characters(text)
        if EQUATION.fullmatch(equation):
            return equation
    raise MatchboxError(
        f"{text!r:.60} is not an equation of the form a+b=c or a-b=c with numbers of 1 or 2 digits"
    )


def level_of(equation: str) -> int:
    return sum(glyph in DIGITS for glyph in equation) - 2


def is_true(equation: str) -> bool:
    parts = EQUATION.fullmatch(equation)
    return bool(parts and OPERATIONS[parts[2]](int(parts[1]), int(parts[3])) == int(parts[4]))


def cells(equation: str) -> list[tuple[str, str]]:
    """Each character as (letter, glyph). The equals sign has no places, so its letter is empty."""
    letters = iter(DIGIT_LETTERS)
    return [
        ("" if glyph == "=" else SIGN_LETTER if glyph in SIGNS else next(letters), glyph)
        for glyph in equation
    ]


def glyphs_of(letter: str) -> dict[str, str]:
    """What the cell with this letter can show, each with its lit segments."""
    return SIGNS if letter == SIGN_LETTER else DIGITS if letter else {"=": ""}


@cache
def cell_places(letter: str) -> tuple[str, ...]:
    return tuple(letter + segment for segment in max(glyphs_of(letter).values(), key=len))


@cache
def cell_sticks(letter: str, glyph: str) -> frozenset[str]:
    return frozenset(letter + segment for segment in glyphs_of(letter)[glyph])


def places(equation: str) -> list[str]:
    """Every place, lit or empty, from left to right."""
    return [place for letter, _ in cells(equation) for place in cell_places(letter)]


def lit_places(equation: str) -> frozenset[str]:
    return frozenset(place for cell in cells(equation) for place in cell_sticks(*cell))


def read_board(equation: str, lit: Collection[str]) -> str:
    """What the board shows with these places lit, with `?` for a shape that is no digit."""
    sticks = frozenset(lit)
    return "".join(
        _read_cell(letter, sticks.intersection(cell_places(letter)))
        for letter, _ in cells(equation)
    )


@cache
def _read_cell(letter: str, sticks: frozenset[str]) -> str:
    shown = (glyph for glyph in glyphs_of(letter) if cell_sticks(letter, glyph) == sticks)
    return next(shown, ILLEGIBLE)


def play(equation: str, moves: Sequence[Move], max_moves: int) -> frozenset[str]:
    """The lit places after the moves. All sticks are lifted before any is laid."""
    if not 1 <= len(moves) <= max_moves:
        allowed = f"only {allowed_moves(max_moves)} {'are' if max_moves > 1 else 'is'} allowed"
        raise IllegalMove(f"{len(moves)} moves were given, but {allowed}", max_moves)
    known = places(equation)
    for index, move in enumerate(moves):
        for place in move:
            if place not in known:
                raise IllegalMove(f"this board has no place {place}", index)
    start = lit_places(equation)
    lit = set(start)
    for index, (pick, _) in enumerate(moves):
        if pick not in start:
            raise IllegalMove(f"there is no stick to lift at {pick}", index)
        if pick not in lit:
            raise IllegalMove(f"the stick at {pick} is lifted twice", index)
        lit.remove(pick)
    for index, (pick, place) in enumerate(moves):
        if place == pick:
            raise IllegalMove(f"the stick at {pick} is laid back in its own place", index)
        if place in lit:
            raise IllegalMove(f"{place} already holds a stick", index)
        lit.add(place)
    return frozenset(lit)


def format_moves(moves: Iterable[Move]) -> str:
    return ", ".join(f"Move({pick}, {place})" for pick, place in moves)
