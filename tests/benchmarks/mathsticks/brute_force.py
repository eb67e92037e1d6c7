"""A solver that tries every move. It shares no code or tables with the source."""

import re
from functools import cache
from itertools import combinations, product

from hypothesis import strategies

# Seven-segment codes, bit 0 to bit 6: top, upper right, lower right, bottom, lower left,
# upper left, middle.
CODES = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]
BIT_LABELS = "1234560"

_numbers = strategies.text("0123456789", min_size=1, max_size=2)
equations = strategies.builds(
    "{}{}{}={}".format, _numbers, strategies.sampled_from("+-"), _numbers, _numbers
)


def holds(equation):
    left, result = equation.split("=")
    a, b = map(int, left.replace("-", "+").split("+"))
    return (a + b if "+" in left else a - b) == int(result)


def solutions(equation, max_moves=2):
    """Map each true equation within reach to (places emptied, places filled), both sorted."""
    if holds(equation):
        return {}
    board, bits = _board(equation), _bits(equation)
    truths = _truths(*map(len, re.split("[-+=]", equation)))
    lit = sorted(label for label, bit in bits.items() if board & bit)
    empty = sorted(bits.keys() - lit)
    found = {}
    for count in range(1, max_moves + 1):
        lifts, lays = (
            {labels: sum(map(bits.get, labels)) for labels in combinations(side, count)}
            for side in (lit, empty)
        )
        for picks, places in product(lifts, lays):
            if shown := truths.get(board - lifts[picks] + lays[places]):
                found[shown] = (picks, places)
    return found


def _board(equation):
    """One byte a character."""
    codes = (CODES[int(c)] if c.isdigit() else int(c == "+") for c in equation)
    return int.from_bytes(bytes(codes), "little")


def _bits(equation):
    bits, letters = {}, iter("ABCDEF")
    for position, character in enumerate(equation):
        if character.isdigit():
            letter = next(letters)
            bits |= {letter + n: 1 << 8 * position + bit for bit, n in enumerate(BIT_LABELS)}
        elif character != "=":
            bits["G0"] = 1 << 8 * position
    return bits


@cache
def _truths(left, right, result):
    truths = {}
    for a, b in product(range(10**left), range(10**right)):
        for sign, c in (("+", a + b), ("-", a - b)):
            if c in range(10**result):
                text = str(a).zfill(left) + sign + str(b).zfill(right) + "=" + str(c).zfill(result)
                truths[_board(text)] = text
    return truths
