"""The kinds of puzzle by which scores are broken down, beside the level."""

from collections.abc import Sequence
from itertools import combinations

from matchbox.benchmarks.mathsticks.board.rules import LEVELS, MOVE_COUNTS, either

KEY_SLICES = ("moves", "multiplicity", "operator_change")


def slice_values(max_moves: int) -> dict[str, list[str]]:
    """Every slice, with the values that it can have."""
    words = MOVE_COUNTS[:max_moves]
    moves = [either(some) for size in range(max_moves) for some in combinations(words, size + 1)]
    values = moves, ["unique", "multiple"], ["never", "optional", "required"]
    return {
        "level": [f"L{level}" for level in LEVELS],
        **dict(zip(KEY_SLICES, values, strict=True)),
    }


def key_slices(by_moves: Sequence[int], sign_changes: int) -> dict[str, str]:
    """Label a puzzle by how many solutions take 1, 2, ... moves, and how many change the sign."""
    total = sum(by_moves)
    moves = either([word for word, count in zip(MOVE_COUNTS, by_moves, strict=False) if count])
    multiplicity = "unique" if total == 1 else "multiple"
    change = "never" if not sign_changes else "required" if sign_changes == total else "optional"
    return dict(zip(KEY_SLICES, (moves, multiplicity, change), strict=True))
