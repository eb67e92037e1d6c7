"""What repeats add to a score: pass@k and a majority vote."""

from collections.abc import Callable, Sequence
from math import comb
from statistics import fmean

from matchbox.core.files import Json


def pass_at_k(items: Sequence[Sequence[bool]]) -> dict[str, float]:
    """For each k, the chance that k of an item's repeats, drawn at random, hold a correct one."""
    repeats = len(items[0])
    return {
        str(k): fmean(1 - comb(repeats - sum(item), k) / comb(repeats, k) for item in items)
        for k in range(1, repeats + 1)
    }


def majority_vote(items: Sequence[Sequence[Json]], same: Callable[[str, str], bool]) -> float:
    """The accuracy of each item's commonest answer. A tie earns what a random pick would."""
    return fmean(_vote(records, same) for records in items)


def _vote(records: Sequence[Json], same: Callable[[str, str], bool]) -> float:
    # Correct answers all equal the gold, so they are one camp.
    correct = sum(record["outcome"] == "correct" for record in records)
    camps: dict[str, int] = {}
    for record in records:
        if record["outcome"] != "correct" and (answer := record["extracted"]) is not None:
            camp = next((other for other in camps if same(other, answer)), answer)
            camps[camp] = camps.get(camp, 0) + 1
    sizes = [correct, *camps.values()]
    return 1 / sizes.count(correct) if correct and correct == max(sizes) else 0.0
