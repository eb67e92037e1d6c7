"""Find every puzzle at once, by expanding outward from the few true equations, cell by cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray

from matchbox.benchmarks.mathsticks.board.rules import (
    DIGITS,
    OPERATIONS,
    cell_sticks,
    cells,
    glyphs_of,
    level_of,
    places,
)

Integers = NDArray[np.int64]
Texts = NDArray[np.bytes_]

# Bit i of a board is set if PLACES[i] holds a stick.
PLACES = sorted(places("00+00=00"))


@dataclass(frozen=True)
class Batch:
    """The puzzles of one shape and first digit, with their solutions in the solver's order."""

    problems: Texts
    starts: Integers  # puzzle i has the solutions from starts[i] up to starts[i + 1]
    truths: Texts  # the true equations of this shape
    solutions: Integers  # as indices of those
    lifted: Integers  # for each solution, as bits
    laid: Integers


def batches(level: int, max_moves: int) -> Iterator[Batch]:
    """A level's puzzles, in pieces small enough to stay in the processor's cache."""
    for widths in product((1, 2), repeat=3):
        shape = "{}+{}={}".format(*("0" * width for width in widths))
        if level_of(shape) == level:
            yield from _batches_of_shape([letter for letter, _ in cells(shape)], widths, max_moves)


def _batches_of_shape(letters: list[str], widths: Sequence[int], max_moves: int) -> Iterator[Batch]:
    glyphs = [np.array(list(glyphs_of(letter)), "S1") for letter in letters]
    bits = [_glyph_bits(letter) for letter in letters]
    truths = _true_equations(*widths)
    columns = truths.view("S1").reshape(len(truths), -1).T
    truth_cells = [b[np.searchsorted(g, c)] for g, b, c in zip(glyphs, bits, columns, strict=True)]
    truth_bits = sum(truth_cells)
    # Boards are numbered in the order of their text, the first digit aside.
    tails = reduce(lambda a, b: np.char.add(a[:, None], b).ravel(), glyphs[1:])
    tail_bits = reduce(lambda a, b: (a[:, None] | b).ravel(), bits[1:])

    for first in range(len(DIGITS)):
        board, truth, moves = _expand(
            truth_cells, [bits[0][first : first + 1], *bits[1:]], max_moves
        )
        is_true = np.zeros(len(tails), bool)
        is_true[board[moves == 0]] = True
        # One sort of packed numbers is several times faster than a sort by three keys.
        order = (board * (max_moves + 1) + moves) * len(truths) + truth
        rest, truth = _divmod(np.sort(order[~is_true[board]]), len(truths))
        board = rest // (max_moves + 1)
        starts = np.flatnonzero(np.diff(board, prepend=-1, append=-1))
        before, after = bits[0][first] | tail_bits[board], np.take(truth_bits, truth)
        problems = np.char.add(glyphs[0][first], tails[board[starts[:-1]]])
        yield Batch(problems, starts, truths, truth, before & ~after, after & ~before)


def _expand(
    truth_cells: list[Integers], choices: list[Integers], max_moves: int
) -> tuple[Integers, Integers, Integers]:
    """Every (board, true equation, moves between them) within the limit on moves."""
    truth = np.arange(len(truth_cells[0]))
    board = np.zeros_like(truth)
    lifts = lays = np.zeros(len(truth), np.uint8)
    for index, (cell, choice) in enumerate(zip(truth_cells, choices, strict=True)):
        lifted = lifts[:, None] + np.bitwise_count(choice & ~cell[:, None]).take(truth, axis=0)
        laid = lays[:, None] + np.bitwise_count(cell[:, None] & ~choice).take(truth, axis=0)
        allowed = (lifted <= max_moves) & (laid <= max_moves)
        if index == len(choices) - 1:
            allowed &= lifted == laid
        kept = np.flatnonzero(allowed)
        row, glyph = _divmod(kept, len(choice))
        truth, board = truth[row], board[row] * len(choice) + glyph
        lifts, lays = lifted.take(kept), laid.take(kept)
    return board, truth, lifts.astype(np.int64)


def _divmod(numbers: Integers, divisor: int) -> tuple[Integers, Integers]:
    """Several times as fast as numpy's own, which lacks the vector code that `//` has."""
    quotients = numbers // divisor
    return quotients, numbers - quotients * divisor


def _glyph_bits(letter: str) -> Integers:
    sticks = (cell_sticks(letter, glyph) for glyph in glyphs_of(letter))
    return np.array([sum(1 << PLACES.index(place) for place in lit) for lit in sticks], np.int64)


def _true_equations(left: int, right: int, result: int) -> Texts:
    lefts, rights, results = ([f"{n:0{w}}" for n in range(10**w)] for w in (left, right, result))
    equations = [
        f"{lefts[a]}{sign}{rights[b]}={results[c]}"
        for a, sign, b in product(range(len(lefts)), OPERATIONS, range(len(rights)))
        if 0 <= (c := OPERATIONS[sign](a, b)) < len(results)
    ]
    return np.array(equations, "S")
