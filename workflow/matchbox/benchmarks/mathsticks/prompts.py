"""Prompt templates, and the board in words."""

import re
from functools import cache

from matchbox.benchmarks.mathsticks.board.rules import (
    EQUATION,
    RELEASE_MAX_MOVES,
    SIGN_LETTER,
    cell_places,
    cell_sticks,
    cells,
    parse_equation,
)
from matchbox.core.bundle import BUNDLE
from matchbox.core.errors import MatchboxError

_REGIMES = ("visual", "text", "read", "symbolic")
_CELL_WORDS = re.compile(r'- (?:Digit [A-F]|The operator|The equals sign) shows "(.)"')
_FIRST_CELL = "- Digit A "


@cache
def own_template(regime: str, max_moves: int = RELEASE_MAX_MOVES) -> str:
    if regime not in _REGIMES:
        raise MatchboxError(f"unknown regime {regime!r}; choose from {', '.join(_REGIMES)}")
    folder = "three-moves" if max_moves == 3 and regime != "read" else ""
    return (BUNDLE / "data" / "prompts" / folder / f"{regime}.txt").read_text(encoding="utf-8")


def fill(template: str, equation: str) -> str:
    """Replace `{equation}` and `{board}`. Other braces stay, so a template can hold `\\boxed{}`."""
    equation = parse_equation(equation)
    board = "\n".join(_describe(*cell) for cell in cells(equation))
    return template.replace("{equation}", equation).replace("{board}", board)


def described_equation(prompt: str) -> str:
    """The equation whose `{board}` words a prompt holds."""
    # A template may hold a worked example first, or the board twice.
    last_board = prompt[prompt.rfind(_FIRST_CELL) :]
    equation = "".join(_CELL_WORDS.findall(last_board))
    if not EQUATION.fullmatch(equation):
        raise MatchboxError("the prompt does not describe a board")
    return equation


def _describe(letter: str, glyph: str) -> str:
    if not letter:
        return f'- The equals sign shows "{glyph}" and has no places.'
    name = "The operator" if letter == SIGN_LETTER else f"Digit {letter}"
    sticks = cell_sticks(letter, glyph)
    lit, empty = (
        ", ".join(sorted(group)) or "none" for group in (sticks, set(cell_places(letter)) - sticks)
    )
    return f'- {name} shows "{glyph}". Sticks: {lit}. Empty: {empty}.'
