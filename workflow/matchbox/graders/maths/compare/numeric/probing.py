"""Run a test of two trees at each sample point, at a precision high enough to trust."""

from collections.abc import Callable
from contextlib import suppress
from threading import Lock
from typing import TypeVar

from matchbox.graders.maths.compare.numeric.arithmetic import (
    Arithmetic,
    ImpreciseError,
    TooLargeError,
)
from matchbox.graders.maths.compare.numeric.estimates import is_estimated
from matchbox.graders.maths.compare.numeric.evaluator import Evaluator, Point
from matchbox.graders.maths.compare.numeric.points import sample_points
from matchbox.graders.maths.limits import PRECISIONS, Budget, UndecidableError
from matchbox.graders.maths.parse.variables import BRANCHING, free_variables
from matchbox.graders.maths.tree import Node, branch

_MIN_POINTS = 3
_ESTIMATED_POINTS = 4  # each costs hundreds of samples
# The contexts are private, but mpmath's caches of constants are global and not safe across threads.
_MPMATH = Lock()

T = TypeVar("T")


class OutOfRangeError(UndecidableError):
    """Too few points could be computed, because of the size of the numbers."""


def compute(task: Callable[[Evaluator], T], point: Point, budget: Budget, complex_ok: bool) -> T:
    needed = 0
    # Another point is cheaper than the highest precision.
    for precision in PRECISIONS[:-1] if point else PRECISIONS:
        if precision < needed:
            continue
        calc = Arithmetic(precision, budget, complex_ok)
        with _MPMATH, suppress(ImpreciseError):
            result = task(Evaluator(calc, point))
            if calc.precision_needed <= precision:
                return result
        needed = calc.precision_needed
    raise TooLargeError


def find_difference(
    agree: Callable[[Evaluator], bool], gold: Node, answer: Node, budget: Budget
) -> str | None:
    """Where `agree` fails. Points at which it can't be computed are passed over."""
    variables = free_variables(gold, answer)
    imaginary = "i" in gold.symbols() | answer.symbols() and "i" not in variables
    both = branch("list", gold, answer)
    is_costly = any(map(is_estimated, both.walk())) and not both.has(BRANCHING)
    too_large = False
    # Most points may lie outside the domain, as they do for √(1 - 4z).
    for thorough in (False, True) if variables else (False,):
        agreed = 0
        points = sample_points(variables, gold, answer, thorough=thorough) if variables else [{}]
        for point in points:
            try:
                if not compute(agree, point, budget, imaginary or not variables):
                    where = ", ".join(f"{name} = {value}" for name, value in point.items())
                    return f"they differ at {where}" if point else "the values differ"
                agreed += 1
                if is_costly and agreed == _ESTIMATED_POINTS:
                    return None
            except TooLargeError:
                too_large = True
            except ArithmeticError:
                continue
        if agreed >= (_MIN_POINTS if variables else 1):
            return None
    if too_large:
        raise OutOfRangeError("the numbers are too large or too small to compare")
    raise UndecidableError("there are too few points at which both have a value")
