"""Accuracy against another quantity, as data that the page and the paper each draw."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from matchbox.core.files import canonical
from matchbox.core.table import Cell
from matchbox.core.wording import one_line, rounded
from matchbox.report.tables.accuracy import Estimate, cost_text
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.ranking import Row

_LOGARITHMIC_FROM = 30  # the ratio of the highest value to the lowest
_LONGEST_CATEGORY = 24
_MARKS = "Bars are 95% intervals. A hollow point is an incomplete row, which could score higher."
_FRONTIER = (
    "The frontier joins the complete rows that no other complete row beats on both cost and "
    "accuracy."
)


@dataclass(frozen=True)
class Point:
    name: Cell
    label: str  # its name with the flags that must always stand beside it
    x: float
    x_text: str
    estimate: Estimate
    hollow: bool  # its accuracy or its x is only a lower bound


@dataclass(frozen=True)
class Chart:
    name: str  # ends its files' names
    title: str
    caption: str
    x_label: str
    points: Sequence[Point]
    lines: dict[str, Sequence[Point]]  # by name; each joins some of the points, left to right
    logarithmic: bool = False
    unit: str = ""
    stepped: bool = False
    labelled: bool = False  # whether points need their names, which a curve's do not
    categories: Sequence[str] = ()  # the names of the places 0, 1, 2..., if x is not a quantity
    scope: str = ""


def charts(board: Leaderboard) -> list[Chart]:
    found = [series_chart(board), *sweep_charts(board), cost_chart(board), tokens_chart(board)]
    return [chart for chart in found if chart]


def cost_chart(board: Leaderboard) -> Chart | None:
    if not (rows := board.priced):
        return None
    by_pass = len({row.repeats for row in rows}) > 1
    costs = [(row.cost_known_usd or 0.0) / (row.repeats if by_pass else 1) for row in rows]
    points = [
        _point(board, row, cost, cost_text(row, cost), partly_known=row.unpriced > 0)
        for row, cost in zip(rows, costs, strict=True)
    ]
    logarithmic = _spans_orders(costs)
    unknown = " So is one whose cost is partly unknown." * any(row.unpriced for row in rows)
    frontier = _frontier(points)
    line = _FRONTIER if frontier else "No row is complete, so there is no frontier."
    return Chart(
        "cost",
        "Accuracy against cost",
        f"{line} {_MARKS}{unknown}",
        f"Cost of {'one repeat' if by_pass else 'the task'}{' (log scale)' * logarithmic}",
        points,
        {"frontier": frontier},
        logarithmic,
        unit="$",
        stepped=True,
        labelled=True,
        scope=board.scope,
    )


def tokens_chart(board: Leaderboard) -> Chart | None:
    points, lines = [], dict[str, list[Point]]()
    for row in board.rows:
        if tokens := row.output_tokens_per_answer:
            points.append(_point(board, row, tokens, f"{rounded(tokens, 0)} output tokens"))
            if sweep := _sweep_of(row):
                lines.setdefault(_flagged(board, row, sweep.name), []).append(points[-1])
    if not points:
        return None
    logarithmic = _spans_orders([point.x for point in points])
    return Chart(
        "tokens",
        "Accuracy against output tokens",
        f"Output includes reasoning.{' A line joins a sweep.' * bool(lines)} {_MARKS}",
        f"Mean output tokens of an answer{' (log scale)' * logarithmic}",
        points,
        _left_to_right(lines),
        logarithmic,
        labelled=True,
        scope=board.scope,
    )


def series_chart(board: Leaderboard) -> Chart | None:
    """A line for each series of checkpoints."""
    lines: dict[str, list[Point]] = {}
    for row in board.rows:
        if series := row.provenance.get("series"):
            point = _point(board, row, series["step"], f"step {series['step']:,.12g}")
            lines.setdefault(_flagged(board, row, series["name"]), []).append(point)
    if not lines:
        return None
    curves = _left_to_right(lines)
    points = [point for line in curves.values() for point in line]
    caption = f"A line joins the checkpoints of one series. {_MARKS}"
    title = "Accuracy against step"
    return Chart("series", title, caption, "Step", points, curves, scope=board.scope)


@dataclass(frozen=True)
class _Swept:
    """A row of a sweep over one key."""

    name: str
    position: int
    key: str
    value: Any

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else canonical(self.value)


def _sweep_of(row: Row) -> _Swept | None:
    sweep = row.provenance.get("sweep")
    if not sweep or len(sweep["values"]) != 1:
        return None
    ((key, value),) = sweep["values"].items()
    return _Swept(sweep["name"], sweep["position"], key, value)


def sweep_charts(board: Leaderboard) -> Iterator[Chart]:
    """One for each key that is swept alone, with a line for each entry that sweeps it."""
    by_key: dict[str, list[tuple[_Swept, Row]]] = {}
    for row in board.rows:
        if swept := _sweep_of(row):
            by_key.setdefault(swept.key, []).append((swept, row))
    for key, rows in sorted(by_key.items()):
        sweeps = sorted((swept for swept, _ in rows), key=lambda s: (s.name, s.position))
        numeric = all(type(swept.value) in (int, float) for swept in sweeps)
        categories = [] if numeric else _categories(sweeps)
        setting = key.rpartition(".")[2]
        lines: dict[str, list[Point]] = {}
        for swept, row in rows:
            x = swept.value if numeric else categories.index(swept.text)
            point = _point(board, row, x, f"{setting} {swept.text}")
            lines.setdefault(_flagged(board, row, swept.name), []).append(point)
        curves = _left_to_right(lines)
        points = [point for line in curves.values() for point in line]
        logarithmic = numeric and _spans_orders([point.x for point in points])
        yield Chart(
            "sweep" if len(by_key) == 1 else f"sweep-{re.sub(r'[^A-Za-z0-9_]+', '-', setting)}",
            f"Accuracy against {setting}",
            f"A line joins the rows of one sweep. {_MARKS}",
            setting + " (log scale)" * logarithmic,
            points,
            curves,
            logarithmic,
            categories=[one_line(text, _LONGEST_CATEGORY) for text in categories],
            scope=board.scope,
        )


def _categories(sweeps: Sequence[_Swept]) -> list[str]:
    """Every value, in an order that keeps each entry's own where the entries agree."""
    order: list[str] = []
    for _, own in groupby(sweeps, lambda swept: swept.name):
        texts = [swept.text for swept in own]
        for number, text in enumerate(texts):
            if text not in order:
                later = [order.index(other) for other in texts[number:] if other in order]
                order.insert(min(later, default=len(order)), text)
    return order


def _point(board: Leaderboard, row: Row, x: float, text: str, partly_known: bool = False) -> Point:
    label = _flagged(board, row, row.model)
    hollow = partly_known or row.missing > 0
    return Point(board.name_cell(row), label, x, text, Estimate.of(row), hollow)


def _flagged(board: Leaderboard, row: Row, name: str) -> str:
    """A name with the row's flags, so that no line joins rows of different kinds unmarked."""
    return Cell(name, tags=board.marks[row.model].flags).plain


def _left_to_right(lines: dict[str, list[Point]]) -> dict[str, Sequence[Point]]:
    return {name: sorted(lines[name], key=lambda point: point.x) for name in sorted(lines)}


def _spans_orders(values: Sequence[float]) -> bool:
    return max(values) > _LOGARITHMIC_FROM * min(values) > 0


def _frontier(points: Sequence[Point]) -> list[Point]:
    """A hollow point is left out: it may be cheap only because part of its cost is missing."""
    frontier: list[Point] = []
    complete = (point for point in points if not point.hollow)
    for point in sorted(complete, key=lambda point: (point.x, -point.estimate.accuracy)):
        last = frontier[-1] if frontier else point
        level = (point.x, point.estimate.accuracy) == (last.x, last.estimate.accuracy)
        if level or point.estimate.accuracy > last.estimate.accuracy:
            frontier.append(point)
    return frontier
