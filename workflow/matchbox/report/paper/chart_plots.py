"""The figures that set accuracy against cost or step."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise, product
from math import ceil, floor, log10

from matplotlib.ticker import MaxNLocator

from matchbox.core.wording import percent
from matchbox.report.paper.key import add_caption, add_key
from matchbox.report.paper.shapes import (
    BLUE,
    GREY,
    INK,
    PALE,
    SMALL,
    Box,
    Dot,
    Drawing,
    Line,
    Shape,
    Text,
)
from matchbox.report.paper.typeface import width_of
from matchbox.report.tables.charts import Chart, Point

_AREA = Box(24, 14, 202, 130)
_INSET = 6.0  # keeps a point at an axis' end off the frame
_HOLLOW = {"incomplete": [Dot(6, 0, hollow=True)]}


@dataclass(frozen=True)
class _Axes:
    x: Callable[[float], float]
    y: Callable[[float], float]

    def of(self, point: Point) -> tuple[float, float]:
        return self.x(point.x), self.y(point.estimate.accuracy)

    def marks(self, point: Point, colour: str, marker: str = "o") -> Iterator[Shape]:
        x, y = self.of(point)
        yield Line([x, x], [self.y(end) for end in point.estimate.ci95], colour, 0.5)
        yield Dot(x, y, colour, point.estimate.unanswered > 0, marker)


def cost_plot(chart: Chart) -> Drawing:
    drawing = Drawing()
    axes = _add_axes(drawing, chart, "$", start=0)
    key: dict[str, Sequence[Shape]] = {}
    frame = len(drawing.shapes)
    for name, line in chart.lines.items():
        for (x, y), (next_x, next_y) in pairwise(map(axes.of, line)):
            drawing.add(Line([x, next_x, next_x], [y, y, next_y], GREY, dashes="--"))
            key[name] = [Line([0, 12], [0, 0], GREY, dashes="--")]
    for point in chart.points:
        drawing.add(*axes.marks(point, BLUE))
    key |= _HOLLOW if any(point.estimate.unanswered for point in chart.points) else {}

    spots, names = list(map(axes.of, chart.points)), [point.name.text for point in chart.points]
    strokes = [box for shape in drawing.shapes[frame:] for box in _strokes(shape)]
    labels = _labels(spots, names, strokes)
    if not all(labels):
        # With no room for names, points are numbered.
        key |= {f"{number}: {name}": [] for number, name in enumerate(names, 1)}
        labels = _labels(spots, [str(number) for number in range(1, len(names) + 1)], [])
        crowded = [str(number) for number, label in enumerate(labels, 1) if not label]
        key |= {f"Too close to label: {', '.join(crowded)}": []} if crowded else {}
    drawing.add(*(shape for label in labels for shape in label))
    add_key(drawing, key)
    return drawing


def series_plot(chart: Chart) -> Drawing:
    drawing = Drawing()
    axes = _add_axes(drawing, chart, "", start=min(point.x for point in chart.points))
    styles = zip(cycle([BLUE, GREY, INK]), cycle(["-", "--", ":", "-."]), cycle("os^DvPX"))
    key: dict[str, Sequence[Shape]] = {}
    for (name, line), (colour, dashes, marker) in zip(chart.lines.items(), styles, strict=False):
        xs, ys = zip(*map(axes.of, line), strict=True)
        drawing.add(Line(xs, ys, colour, 1, dashes))
        drawing.add(*(shape for point in line for shape in axes.marks(point, colour, marker)))
        key[name] = [Line([0, 12], [0, 0], colour, 1, dashes), Dot(6, 0, colour, marker=marker)]
    add_key(drawing, key | (_HOLLOW if any(p.estimate.unanswered for p in chart.points) else {}))
    return drawing


def _add_axes(drawing: Drawing, chart: Chart, unit: str, start: float) -> _Axes:
    xs = [point.x for point in chart.points]
    ends = [end for point in chart.points for end in point.estimate.ci95]
    y_ticks = _ticks(min(ends), max(ends))
    if chart.logarithmic:
        x_ticks = [10.0**n for n in range(floor(log10(min(xs))), ceil(log10(max(xs))) + 1)]
    else:
        x_ticks = _ticks(start, max(xs) if max(xs) > start else start + 1)
    right, bottom = _AREA.left + _AREA.width, _AREA.top + _AREA.height
    axes = _Axes(
        _scale(x_ticks, _AREA.left + _INSET, right - _INSET, log10 if chart.logarithmic else float),
        _scale(y_ticks, bottom - _INSET, _AREA.top + _INSET, float),
    )
    drawing.add(Text(1, 6, "Accuracy, with its 95% interval", size=SMALL))
    for tick in y_ticks:
        drawing.add(Line([_AREA.left, right], [axes.y(tick)] * 2, PALE, 0.4))
        label = percent(tick).replace(".0%", "%")
        drawing.add(Text(_AREA.left - 2, axes.y(tick), label, "right", SMALL))
    drawing.add(Line([_AREA.left, _AREA.left, right], [_AREA.top, bottom, bottom], INK, 0.5))
    drawing.height = bottom + 3
    y = drawing.next_line()
    for tick in x_ticks:
        label = unit + f"{tick:,.8f}".rstrip("0").removesuffix(".")
        x = min(axes.x(tick), drawing.width - width_of(label, SMALL) / 2)
        drawing.add(Line([axes.x(tick)] * 2, [bottom, bottom + 2], INK, 0.5))
        drawing.add(Text(x, y, label, "center", SMALL))
    add_caption(drawing, chart.x_label)
    return axes


def _ticks(low: float, high: float) -> list[float]:
    ticks = MaxNLocator(nbins=5, steps=[1, 2, 5, 10]).tick_values(low, high)
    return [round(float(tick), 12) + 0.0 for tick in ticks]


def _scale(
    ticks: Sequence[float], start: float, end: float, warp: Callable[[float], float]
) -> Callable[[float], float]:
    low, high = warp(ticks[0]), warp(ticks[-1])
    return lambda value: start + (end - start) * (warp(value) - low) / (high - low)


def _strokes(shape: Shape) -> Iterator[Box]:
    if isinstance(shape, Line):
        for (x, y), (next_x, next_y) in pairwise(zip(shape.xs, shape.ys, strict=True)):
            yield Box(min(x, next_x), min(y, next_y), abs(next_x - x), abs(next_y - y))


def _labels(
    spots: Sequence[tuple[float, float]], names: Sequence[str], avoided: Sequence[Box]
) -> list[list[Shape]]:
    """For each spot, its name in the nearest free place and a line to it; nothing if none is."""
    taken = [*avoided, *(Box(x - 2.5, y - 2.5, 5, 5) for x, y in spots)]
    labels: list[list[Shape]] = []
    for (x, y), name in zip(spots, names, strict=True):
        width = width_of(name, SMALL)
        labels.append([])
        for rise, side in product((0, 7, -7, 14, -14, 21, -21, 28, -28, 35, -35), (1, -1)):
            near = x + side * (4 + abs(rise) / 4)
            box = Box(near if side > 0 else near - width, y - rise - 3.4, width, 6.8)
            if _inside(box) and not any(map(box.meets, taken)):
                taken.append(Box(box.left - 2, box.top, width + 4, box.height))
                labels[-1].append(Text(box.left, y - rise, name, size=SMALL))
                labels[-1] += [Line([x, near - side], [y, y - rise], GREY, 0.3)] if rise else []
                break
    return labels


def _inside(box: Box) -> bool:
    across = _AREA.left < box.left and box.left + box.width < _AREA.left + _AREA.width + _INSET
    return across and _AREA.top - 3 < box.top and box.top + box.height < _AREA.top + _AREA.height
