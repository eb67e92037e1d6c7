"""Where a chart's ticks and points go, as shares of its width."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Self

_MOST_STEPS = 5


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]
    scale: Callable[[float], float]

    @classmethod
    def covering(cls, values: Sequence[float], logarithmic: bool) -> Self:
        low, high = min(values), max(values)
        if logarithmic:
            first, last = floor(log10(low)), ceil(log10(high))
            stride = ceil((last - first) / _MOST_STEPS)
            return cls([10.0**power for power in range(first, last + stride, stride)], log10)
        # From nought, unless that would crowd the points into a corner.
        low = min(low, 0) if low == high or low < high * 2 / 3 else low
        least = (high - low or 1) / _MOST_STEPS
        power = 10.0 ** floor(log10(least))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= least)
        first, last = floor(low / step), ceil(high / step)
        return cls([step * count for count in range(first, max(last, first + 1) + 1)], float)

    def share(self, value: float) -> float:
        start, end = self.scale(self.ticks[0]), self.scale(self.ticks[-1])
        return (self.scale(value) - start) / (end - start)

    @property
    def labels(self) -> list[str]:
        return [f"{tick:,.10f}".rstrip("0").rstrip(".") for tick in self.ticks]
