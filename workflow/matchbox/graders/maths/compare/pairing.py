"""Pair off the entries of two collections, by place or in any order."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from matchbox.graders.maths.limits import UndecidableError

T = TypeVar("T")
Difference = Callable[[T, T], str | None]


def in_order(gold: Sequence[T], answer: Sequence[T], difference: Difference[T]) -> str | None:
    if len(gold) != len(answer):
        return f"it has {len(answer)} entries, not {len(gold)}"
    for place, pair in enumerate(zip(gold, answer, strict=True), 1):
        if difference(*pair):
            return f"entry {place} differs"
    return None


def in_any_order(gold: Sequence[T], answer: Sequence[T], difference: Difference[T]) -> str | None:
    """Repeats count: 3, 3, 8 is not 3, 8, 8."""
    if len(gold) != len(answer):
        return "a member is missing" if len(gold) > len(answer) else "it has a member too many"
    left = list(answer)
    for wanted in gold:
        place = left.index(wanted) if wanted in left else _place_of(wanted, left, difference)
        if place is None:
            return "a member is missing"
        del left[place]
    return None


def distinct(members: Sequence[T], difference: Difference[T]) -> list[T]:
    kept: list[T] = []
    for member in members:
        if member not in kept and _place_of(member, kept, difference) is None:
            kept.append(member)
    return kept


def _place_of(wanted: T, candidates: Sequence[T], difference: Difference[T]) -> int | None:
    """A candidate that can't be judged matters only if no other is the one."""
    doubt = None
    for place, candidate in enumerate(candidates):
        try:
            if not difference(wanted, candidate):
                return place
        except UndecidableError as error:
            doubt = error
    if doubt:
        raise doubt
    return None
