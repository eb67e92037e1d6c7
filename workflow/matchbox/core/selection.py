"""The `limit` setting."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

T = TypeVar("T")


def spread_evenly(items: Sequence[T], group: Callable[[T], Hashable], limit: int | None) -> list[T]:
    """Take from each group in turn, keeping the order. A higher limit only adds items."""
    taken: Counter[Hashable] = Counter()
    turns = []
    for index, item in enumerate(items):
        taken[group(item)] += 1
        turns.append((taken[group(item)], index))
    return [items[index] for index in sorted(index for _, index in sorted(turns)[:limit])]
