"""The figures of results/paper/. Shape, dashes and hatching carry every distinction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, pairwise, product
from math import ceil
from typing import Self

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter
from matplotlib.transforms import Bbox

from matchbox.core.table import Cell
from matchbox.core.wording import percent
from matchbox.report.paper.canvas import BLUE, GREY, INK, LEADING, PALE, SMALL, Canvas
from matchbox.report.tables.accuracy import Estimate
from matchbox.report.tables.charts import Chart, Point
from matchbox.report.tables.comparisons import Compared
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.marks import INCOMPLETE
from matchbox.report.tables.release_dates import Split
from matchbox.scoring.stats import Difference

_MOST_ROWS = 30
_NAME_WIDTH = 26  # characters
_AXIS_HEIGHT, _CHART_HEIGHT, _OVERVIEW_WIDTH = 18.0, 160.0, 440.0  # points
_ACCURACY = "Accuracy, with its 95% interval."
_BAND = " Hollow: incomplete; the band reaches its upper bound."
# No task has both `wrong` and `false_equation`.
_FILLS = {
    "correct": (BLUE, ""),
    "wrong": ("#a0a0a0", ""),
    "false_equation": ("#a0a0a0", ""),
    "illegal_move": ("#e0e0e0", ""),
    "illegible": ("#a0a0a0", "||||||"),
    "undecided": ("#e0e0e0", "\\" * 6),
    "no_answer": ("white", "//////"),
    "truncated": ("white", "xxxxxx"),
    "refused": ("white", "------"),
    "unanswered": ("white", ""),
}

Key = list[tuple[str, Artist | None]]


@dataclass(frozen=True)
class _Dot:
    value: float
    upper_bound: float
    interval: Sequence[float]
    colour: str = BLUE

    @classmethod
    def of(cls, estimate: Estimate | None, is_model: bool = True) -> Self | None:
        if estimate is None:
            return None
        colour = BLUE if is_model else GREY
        return cls(estimate.accuracy, estimate.upper_bound, estimate.ci95, colour)

    @classmethod
    def of_loss(cls, loss: Difference) -> Self:
        return cls(loss.least, loss.most if loss.is_bound else loss.least, (loss.low, loss.high))

    def draw(self, axes: Axes, y: float) -> None:
        if hollow := self.upper_bound > self.value:
            band = self.value, self.upper_bound
            axes.plot(band, (y, y), color=PALE, linewidth=5, solid_capstyle="butt")
        axes.plot(self.interval, (y, y), color=self.colour)
        fill = "white" if hollow else self.colour
        axes.plot(self.value, y, "o", color=self.colour, markerfacecolor=fill)


class _Names:
    """The vertical axis of a figure that has a line for each row. Its unit is the point."""

    def __init__(self, canvas: Canvas, names: Sequence[Cell], width: int = _NAME_WIDTH) -> None:
        self.labels = [
            "\n".join(canvas.text(text, width) for text in (name.text, _in_brackets(name)) if text)
            for name in names[:_MOST_ROWS]
        ]
        heights = [SMALL * (label.count("\n") + 1) + 6 for label in self.labels]
        self.ys = [end - own / 2 for end, own in zip(accumulate(heights), heights, strict=True)]
        self.height = sum(heights)
        self.cut = f" The first {_MOST_ROWS} rows of {len(names)}." * (len(names) > _MOST_ROWS)

    def put_on(self, axes: Axes, labelled: bool = True) -> None:
        axes.set_ylim(self.height, 0)
        axes.set_yticks(self.ys if labelled else [], self.labels if labelled else [], linespacing=1)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.grid(axis="x")


def _in_brackets(name: Cell) -> str:
    """A figure shows the size of a row's gaps as a band."""
    tags = [INCOMPLETE if tag.startswith(INCOMPLETE) else tag for tag in name.tags]
    return f"({', '.join(tags)})" if tags else ""


def _percent_axis(axes: Axes) -> None:
    axes.set_xlim(-0.03, 1.03)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])


def _row_names(board: Leaderboard) -> list[Cell]:
    return [board.name_cell(row) for row in board.rows]


def _scope(scope: str) -> str:
    return f" On {scope}." if scope else ""


def _remarks(board: Leaderboard, names: _Names) -> str:
    return _BAND * any(row.missing for row in board.rows) + _scope(board.scope) + names.cut


def _draw_accuracies(axes: Axes, board: Leaderboard, names: _Names) -> str:
    """Gives what the caption must say of the dashed line, if there is one."""
    names.put_on(axes)
    _percent_axis(axes)
    for row, y in zip(board.rows, names.ys, strict=False):
        estimate = Estimate.of(row)
        if dot := _Dot.of(estimate, row.is_model):
            dot.draw(axes, y)
        place = axes.get_yaxis_transform()
        axes.annotate(
            estimate.text,
            (1, y),
            (30, 0),
            place,
            "offset points",
            ha="right",
            va="center",
            size=SMALL,
        )
    if not (people := board.reference):
        return ""
    axes.axvline(people.accuracy, color=INK, linewidth=0.6, linestyle="--")
    return f" Dashed: {people.name}, {percent(people.accuracy)} as published."


def accuracies(board: Leaderboard, canvas: Canvas) -> None:
    names = _Names(canvas, _row_names(board))
    dashed = _draw_accuracies(canvas.figure.subplots(), board, names)
    canvas.finish(names.height + _AXIS_HEIGHT, _ACCURACY + dashed + _remarks(board, names))


def overview(boards: Sequence[Leaderboard], canvas: Canvas) -> None:
    """Every task's accuracies, one under another."""
    names = [_Names(canvas, _row_names(board), 2 * _NAME_WIDTH) for board in boards]
    heights = [own.height for own in names]
    panels = canvas.figure.subplots(len(boards), height_ratios=heights, squeeze=False)
    for axes, board, own in zip(panels.flat, boards, names, strict=True):
        dashed = _draw_accuracies(axes, board, own)
        title = canvas.text(f"{board.title}.{_scope(board.scope)}{own.cut}{dashed}".rstrip("."), 60)
        axes.set_title(title, loc="left")
        heights.append(_AXIS_HEIGHT + 6 + LEADING * len(title.splitlines()))
    gaps = any(row.missing for board in boards for row in board.rows)
    canvas.finish(sum(heights), _ACCURACY + _BAND * gaps, width=_OVERVIEW_WIDTH)


def _panels(
    canvas: Canvas, names: _Names, dots: Mapping[str, Sequence[_Dot | None]]
) -> tuple[list[Axes], float]:
    """A panel for each title, as many side by side as stay legible. Also gives their height."""
    across = len(dots) if len(dots) <= 4 else 3
    down = ceil(len(dots) / across)
    grid = canvas.figure.add_gridspec(down, across)
    titles = [canvas.text(title, 32 // across) for title in dots]
    panels = []
    for number, (title, own) in enumerate(zip(titles, dots.values(), strict=True)):
        axes = canvas.figure.add_subplot(grid[number])
        axes.set_title(title, size=SMALL)
        names.put_on(axes, labelled=number % across == 0)
        for dot, y in zip(own, names.ys, strict=False):
            if dot:
                dot.draw(axes, y)
        panels.append(axes)
    title_height = 6 + LEADING * max(len(title.splitlines()) for title in titles)
    return panels, down * (names.height + _AXIS_HEIGHT + title_height)


def _accuracy_panels(
    canvas: Canvas, names: _Names, dots: Mapping[str, Sequence[_Dot | None]]
) -> float:
    panels, height = _panels(canvas, names, dots)
    for axes in panels:
        axes.set_xlim(-0.1, 1.1)
        axes.set_xticks([0, 0.5, 1], ["0", "", "100"])
    return height


def group_accuracies(board: Leaderboard, canvas: Canvas) -> None:
    names = _Names(canvas, _row_names(board), 20)
    dots = {
        group: [
            _Dot.of(Estimate.of_slice(row, board.grouping, group), row.is_model)
            for row in board.rows
        ]
        for group in board.groups
    }
    caption = f"Accuracy (%) by {board.grouping}, with its 95% interval."
    canvas.finish(_accuracy_panels(canvas, names, dots), caption + _remarks(board, names))


def release(splits: Sequence[Split], scope: str, canvas: Canvas) -> None:
    names = _Names(canvas, [split.name for split in splits])
    dots = {
        "Before release": [_Dot.of(split.before) for split in splits],
        "After release": [_Dot.of(split.after) for split in splits],
    }
    gaps = any(side.missing for s in splits for side in (s.before, s.after) if side)
    caption = "Accuracy (%) on problems from before and after release, with its 95% interval."
    height = _accuracy_panels(canvas, names, dots)
    canvas.finish(height, caption + _BAND * gaps + _scope(scope) + names.cut)


def losses(compared: Compared, canvas: Canvas) -> None:
    names = _Names(canvas, [line.name for line in compared.lines], 20)
    dots = {
        name: [
            _Dot.of_loss(own[name].difference) if name in own else None for own in compared.losses
        ]
        for name in compared.contrasts
    }
    drawn = [dot for own in dots.values() for dot in own if dot]
    ends = [0.0, *(end for dot in drawn for end in (*dot.interval, dot.upper_bound))]
    margin = 0.1 * (max(ends) - min(ends))
    panels, height = _panels(canvas, names, dots)
    for axes in panels:
        axes.axvline(0, color=INK, linewidth=0.5, zorder=1)
        axes.set_xlim(min(ends) - margin, max(ends) + margin)
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=""))
    gaps = any(dot.upper_bound > dot.value for dot in drawn)
    caption = "Loss in percentage points on the same items, with its 95% interval."
    caption += " Hollow: the least that it can be; the band reaches the most." * gaps
    canvas.finish(height, caption + _scope(compared.scope) + names.cut)


def outcomes(board: Leaderboard, canvas: Canvas) -> None:
    names, axes = _Names(canvas, _row_names(board)), canvas.figure.subplots()
    names.put_on(axes)
    _percent_axis(axes)
    rows, key = board.rows[:_MOST_ROWS], Key()
    starts = [0.0] * len(rows)
    for outcome in board.outcomes:
        shares = [row.outcomes[outcome] / row.total for row in rows]
        fill, hatch = _FILLS[outcome]
        bars = axes.barh(names.ys, shares, 7, starts, color=fill, hatch=hatch, ec=INK, lw=0.3)
        starts = [start + share for start, share in zip(starts, shares, strict=True)]
        key.append((outcome.replace("_", " "), bars[0]))
    caption = f"Share of the answers.{_scope(board.scope)}{names.cut}"
    canvas.finish(names.height + _AXIS_HEIGHT, caption, key)


def chart(chart: Chart, canvas: Canvas) -> None:
    """Points are named beside them or, where the names do not all fit, numbered in a key."""
    if not _draw_chart(chart, canvas, [canvas.text(point.label) for point in chart.points]):
        canvas.clear()
        _draw_chart(chart, canvas, None)


def _draw_chart(chart: Chart, canvas: Canvas, labels: Sequence[str] | None) -> bool:
    axes, key = canvas.figure.subplots(), Key()
    looks = zip(cycle([BLUE, GREY, INK]), cycle(["-", "--", ":", "-."]), cycle("os^DvPX"))
    on_line: dict[str, tuple[str, str]] = {}
    for (name, points), (colour, dashes, marker) in zip(chart.lines.items(), looks, strict=False):
        xs, ys = [point.x for point in points], [point.estimate.accuracy for point in points]
        if not chart.stepped:
            axes.plot(xs, ys, dashes, color=colour)
            on_line |= {point.name.text: (colour, marker) for point in points}
            key.append((name, axes.plot([], [], dashes + marker, color=colour)[0]))
        elif len(points) > 1:
            key.append((name, axes.step(xs, ys, "--", where="post", color=GREY)[0]))
    for point in chart.points:
        colour, marker = on_line.get(point.name.text, (BLUE, "o"))
        axes.plot([point.x] * 2, point.estimate.ci95, color=colour, linewidth=0.5)
        fill = "white" if point.hollow else colour
        axes.plot(point.x, point.estimate.accuracy, marker, color=colour, markerfacecolor=fill)
    if any(point.hollow for point in chart.points):
        key.append(("incomplete", Line2D([], [], ls="", marker="o", color=BLUE, mfc="white")))
    _chart_axes(axes, chart, canvas)
    if labels is None:
        key += [(f"{n}: {point.label}", None) for n, point in enumerate(chart.points, 1)]
    canvas.finish(_CHART_HEIGHT, _ACCURACY + _scope(chart.scope), key)
    if not chart.labelled:
        return True
    numbers = [str(number) for number in range(1, len(chart.points) + 1)]
    return _label_points(axes, chart.points, labels or numbers, avoid_lines=labels is not None)


def _chart_axes(axes: Axes, chart: Chart, canvas: Canvas) -> None:
    axes.set_xlabel(canvas.text(chart.x_label, 60))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    if chart.categories:
        width = max(56 // len(chart.categories), 4)
        texts = [canvas.text(text, width) for text in chart.categories]
        axes.set_xticks(range(len(texts)), texts)
        axes.set_xlim(-0.3, len(texts) - 0.7)
        return
    if chart.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if chart.labelled:  # a cost or a count is shown from nought
            highest = max(point.x for point in chart.points) or 1
            axes.set_xlim(-0.03 * highest, 1.08 * highest)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: chart.unit + f"{x:z,.8f}".rstrip("0").removesuffix("."))
    )


def _label_points(
    axes: Axes, points: Sequence[Point], labels: Sequence[str], avoid_lines: bool
) -> bool:
    """Put each label in the nearest free place. Gives whether all found one."""
    spots = [(point.x, point.estimate.accuracy) for point in points]
    centres = axes.transData.transform(spots)
    taken = [Bbox.from_bounds(x - 2.5, y - 2.5, 5, 5) for x, y in centres]
    for line in axes.lines if avoid_lines else ():
        corners = axes.transData.transform(line.get_path().vertices)
        # A slanting line's box would rule out too much.
        taken += [box for box in map(Bbox, pairwise(corners)) if not box.width or not box.height]
    placed = []
    for spot, (x, y), label in zip(spots, centres, labels, strict=True):
        text = axes.annotate(
            label, spot, (0, 0), textcoords="offset points", size=SMALL, va="center"
        )
        width = text.get_window_extent().width
        for rise, side in product((0, 8, -8, 16, -16, 24, -24, 32, -32), (1, -1)):
            near = side * (4 + abs(rise) / 4)
            box = Bbox.from_bounds(x + near - width * (side < 0), y + rise - 3.9, width, 7.8)
            inside = axes.bbox.contains(*box.p0) and axes.bbox.contains(*box.p1)
            if inside and not box.count_overlaps(taken):
                taken.append(box.padded(2, 0))
                placed.append(label)
                text.xyann = box.x0 - x, rise
                if rise:
                    leader = {"arrowstyle": "-", "color": GREY, "lw": 0.3, "shrinkA": 0}
                    axes.annotate(
                        "", spot, (near, rise), textcoords="offset points", arrowprops=leader
                    )
                break
        else:
            text.remove()
    return len(placed) == len(labels)
