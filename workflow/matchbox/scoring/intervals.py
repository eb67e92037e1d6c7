"""95% intervals for an accuracy."""

from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist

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
