"""Reward functions, in the forms that TRL and verl call. docs/training.md shows their use."""

from collections.abc import Mapping, Sequence
from typing import Any

from matchbox.benchmarks.mathsticks.board.rules import RELEASE_MAX_MOVES
from matchbox.rewards.credit import problem_credit, puzzle_credit

__all__ = ["boxed_reward", "compute_score", "mathsticks_reward"]


def mathsticks_reward(
    completions: Sequence[object],
    problem: Sequence[str],
    max_moves: int | Sequence[int] = RELEASE_MAX_MOVES,
    regime: Sequence[str] | None = None,
    *,
    partial_credit: bool = False,
    **_: object,
) -> list[float]:
    """For TRL, which passes the columns of `matchbox export` by name."""
    limits = [max_moves] * len(problem) if isinstance(max_moves, int) else max_moves
    regimes = [None] * len(problem) if regime is None else regime
    rows = zip(problem, completions, limits, regimes, strict=True)
    return [puzzle_credit(*row, partial_credit) for row in rows]


def boxed_reward(
    completions: Sequence[object],
    answer: Sequence[object],
    *,
    partial_credit: bool = False,
    **_: object,
) -> list[float]:
    """For TRL, on ArXiv-Math or any data set with an `answer` column."""
    return [problem_credit(*row, partial_credit) for row in zip(answer, completions, strict=True)]


def compute_score(
    data_source: str,
    solution_str: object,
    ground_truth: object,
    extra_info: Mapping[str, Any] | None = None,
    *,
    partial_credit: bool = False,
    **_: object,
) -> float:
    """For verl. A MathSticks row's ground truth is its false equation; any other's is its gold."""
    if "mathsticks" not in data_source.lower():
        return problem_credit(ground_truth, solution_str, partial_credit)
    rules = extra_info or {}
    max_moves = rules.get("max_moves") or RELEASE_MAX_MOVES
    return puzzle_credit(
        str(ground_truth), solution_str, max_moves, rules.get("regime"), partial_credit
    )
