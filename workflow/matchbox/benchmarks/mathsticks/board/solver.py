"""Solve one puzzle."""

from dataclasses import dataclass
from functools import cache

from matchbox.benchmarks.mathsticks.board.rules import (
    RELEASE_MAX_MOVES,
    Move,
    cell_sticks,
    cells,
    check_max_moves,
    glyphs_of,
    is_true,
    parse_equation,
)

Places = tuple[str, ...]


@dataclass(frozen=True)
class Solution:
    equation: str
    moves: tuple[Move, ...]


def solve(equation: str, max_moves: int = RELEASE_MAX_MOVES) -> list[Solution]:
    """Every true equation within `max_moves`, fewest moves first. A true equation has none."""
    equation, max_moves = parse_equation(equation), check_max_moves(max_moves)
    if is_true(equation):
        return []
    boards: list[tuple[str, Places, Places]] = [("", (), ())]
    for cell in cells(equation):
        boards = [
            (shown + glyph, lifted + lift, laid + lay)
            for shown, lifted, laid in boards
            for glyph, lift, lay in _changes(*cell, max_moves - len(lifted), max_moves - len(laid))
        ]
    solutions = [
        Solution(shown, tuple(zip(sorted(lifted), sorted(laid), strict=True)))
        for shown, lifted, laid in boards
        if len(lifted) == len(laid) and is_true(shown)
    ]
    return sorted(solutions, key=lambda solution: (len(solution.moves), solution.equation))


@cache
def _changes(letter: str, glyph: str, lifts: int, lays: int) -> list[tuple[str, Places, Places]]:
    """What a cell can become within a budget, with the places that it empties and fills."""
    before = cell_sticks(letter, glyph)
    others = {other: cell_sticks(letter, other) for other in glyphs_of(letter)}
    return [
        (other, tuple(before - after), tuple(after - before))
        for other, after in others.items()
        if len(before - after) <= lifts and len(after - before) <= lays
    ]
