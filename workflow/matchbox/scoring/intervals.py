"""95% intervals for an accuracy, and for the difference of two."""

from collections.abc import Sequence
from math import fsum, hypot, sqrt
from statistics import NormalDist, fmean

_Z = NormalDist().inv_cdf(0.975)


def wilson(items: Sequence[Sequence[bool]]) -> tuple[float, float]:
    """Wilson's interval, clustered: `items` holds whether each repeat of each item was correct.

    Repeats of one item are not independent, so the sample size is the effective one: from the
    number of items, if repeats always agree, to the number of samples. Written out because scipy's
    takes whole counts only, and statsmodels' would add 1.5 s to every scoring job.
    """
    samples = sum(map(len, items))
    rate = sum(map(sum, items)) / samples
    variance = fsum((sum(item) - rate * len(item)) ** 2 for item in items) / samples**2
    if rate in (0, 1):
        size: float = len(items)
    else:
        size = min(max(rate * (1 - rate) / variance, len(items)), samples) if variance else samples
    centre = rate + _Z**2 / (2 * size)
    spread = _Z * sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return round(max((centre - spread) / scale, 0.0), 12), round((centre + spread) / scale, 12)


def paired_interval(differences: Sequence[float]) -> tuple[float, float]:
    """Bonett and Price's interval for the mean of per-item differences, each from -1 to 1.

    It is Wald's after one more item is given to each side, so it never shrinks to a point.
    """
    padded = [*differences, -1.0, 1.0]
    centre = fmean(padded)
    spread = _Z * sqrt(fsum((difference - centre) ** 2 for difference in padded)) / len(padded)
    return max(centre - spread, -1.0), min(centre + spread, 1.0)


def lowest_lead(ahead: Sequence[Sequence[bool]], behind: Sequence[Sequence[bool]]) -> float:
    """The lower end of Newcombe's interval for the difference of accuracies on separate items."""
    first, second = (sum(map(sum, items)) / sum(map(len, items)) for items in (ahead, behind))
    return first - second - hypot(first - wilson(ahead)[0], wilson(behind)[1] - second)
