"""Accuracy against cost and against step, as data that the page and the paper each draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from matchbox.core.table import Cell
from matchbox.report.tables.accuracy import Estimate, cost_text
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.row import Row

_LOGARITHMIC_FROM = 30  # the ratio of the highest cost to the lowest
_MARKS = "Bars are 95% intervals. A hollow point is an incomplete row, which could score higher."


@dataclass(frozen=True)
class Point:
    name: Cell
    x: float
    x_text: str
    estimate: Estimate


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x_label: str
    points: Sequence[Point]
    lines: dict[str, Sequence[Point]]  # by name; each joins some of the points, left to right
    logarithmic: bool = False


def cost_chart(board: Leaderboard) -> Chart | None:
    """Its one line is the frontier, to be drawn as steps."""
    if not (rows := board.priced):
        return None
    by_pass = len({row.repeats for row in rows}) > 1
    costs = [(row.cost_usd or 0.0) / (row.repeats if by_pass else 1) for row in rows]
    points = [
        Point(board.name_cell(row), cost, cost_text(row, cost), Estimate.of(row))
        for row, cost in zip(rows, costs, strict=True)
    ]
    logarithmic = max(costs) > _LOGARITHMIC_FROM * min(costs) > 0
    return Chart(
        "Accuracy against cost",
        "The frontier joins the complete rows that no other complete row beats on both cost and "
        f"accuracy. {_MARKS}",
        f"Cost of {'one repeat' if by_pass else 'the task'}{' (log scale)' * logarithmic}",
        points,
        {"frontier": _frontier(points)},
        logarithmic,
    )


def series_chart(board: Leaderboard) -> Chart | None:
    """A line for each series of checkpoints."""
    lines: dict[str, list[Point]] = {}
    for row in sorted((row for row in board.rows if row.provenance.get("series")), key=_place):
        name, step = _place(row)
        point = Point(board.name_cell(row), step, f"step {step:,.12g}", Estimate.of(row))
        lines.setdefault(name, []).append(point)
    if not lines:
        return None
    points = [point for line in lines.values() for point in line]
    caption = f"A line joins the checkpoints of one series. {_MARKS}"
    return Chart("Accuracy against step", caption, "Step", points, dict(lines))


def _place(row: Row) -> tuple[str, float]:
    return row.provenance["series"]["name"], row.provenance["series"]["step"]


def _frontier(points: Sequence[Point]) -> list[Point]:
    """An incomplete row is left out: it is cheap only because it has not answered."""
    frontier: list[Point] = []
    complete = (point for point in points if not point.estimate.unanswered)
    for point in sorted(complete, key=lambda point: (point.x, -point.estimate.accuracy)):
        last = frontier[-1] if frontier else point
        level = (point.x, point.estimate.accuracy) == (last.x, last.estimate.accuracy)
        if level or point.estimate.accuracy > last.estimate.accuracy:
            frontier.append(point)
    return frontier
