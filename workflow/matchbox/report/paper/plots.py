"""The plots that are files or images: matplotlib's SVG, the same bytes on every run."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from matchbox.core.files import Json
from matchbox.core.table import Cell
from matchbox.core.wording import one_line
from matchbox.report.tables.accuracy import Estimate
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.row import Row

_BLUE, _GREY, _PALE = "#0b62a4", "#667080", "#dfe3e8"
_STYLE = {
    "svg.hashsalt": "matchbox",
    "svg.fonttype": "none",
    "text.parse_math": False,  # names may hold $
    "font.size": 9,
    # The first ships with matplotlib, so the layout does not depend on a machine's fonts.
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.axisbelow": True,
    "grid.color": _PALE,
}
_CENTRED: Json = {"ha": "center", "va": "center_baseline"}
_MOST_ROWS = 30
_LONGEST_NAME = 40
# In inches. Fixed margins spare the layout engine's two extra drawings.
_LINE, _ABOVE, _BELOW, _WIDTH, _CHARACTER = 0.24, 0.42, 0.34, 5.0, 0.07


def accuracy_svg(boards: Sequence[Leaderboard]) -> str:
    """One panel a leaderboard: each row's accuracy, interval and bounds."""
    labels = [[_label(row) for row in board.rows[:_MOST_ROWS]] for board in boards]
    left = 0.3 + _CHARACTER * max(len(label) for panel in labels for label in panel)
    width = left + _WIDTH + 0.8
    height = top = sum(_ABOVE + _LINE * len(panel) + _BELOW for panel in labels)
    svg = StringIO()
    with _drawing(svg, width, height) as figure:
        for board, panel in zip(boards, labels, strict=True):
            tall = _LINE * len(panel)
            top -= _ABOVE + tall
            axes = figure.add_axes((left / width, top / height, _WIDTH / width, tall / height))
            _draw_accuracies(axes, board, panel)
            top -= _BELOW
    return svg.getvalue()


def cost_svg(rows: Sequence[Row]) -> str:
    """Accuracy against cost. Names would overlap, so each point bears its number in `rows`."""
    costs = [row.cost_usd or 0.0 for row in rows]
    svg = StringIO()
    with _drawing(svg, 4.8, 3.4) as figure:
        axes = figure.add_axes((0.14, 0.14, 0.81, 0.84), ylim=(-0.05, 1.05))
        axes.vlines(costs, *zip(*(row.ci95 for row in rows), strict=True), color=_BLUE)
        for number, (row, cost) in enumerate(zip(rows, costs, strict=True), 1):
            face, ink = ("white", _BLUE) if row.unanswered else (_BLUE, "white")
            axes.plot(cost, row.accuracy, "o", ms=11.5, color=_BLUE, mfc=face, clip_on=False)
            axes.text(cost, row.accuracy, str(number), c=ink, size=7, **_CENTRED)
        logarithmic = max(costs) > 30 * min(costs) > 0
        if logarithmic:
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.set_xlim(0, 1.1 * max(costs) or 1)
        axes.xaxis.set_major_formatter(StrMethodFormatter("${x:g}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="Cost of the task" + " (log scale)" * logarithmic, ylabel="Accuracy")
        axes.grid()
    return svg.getvalue()


@contextmanager
def _drawing(svg: StringIO, width: float, height: float) -> Iterator[Figure]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The viewer's fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height))
        yield figure
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})


def _label(row: Row) -> str:
    return Cell(one_line(row.model, _LONGEST_NAME), tags=row.tags).plain


def _draw_accuracies(axes: Axes, board: Leaderboard, labels: Sequence[str]) -> None:
    for y, row in enumerate(board.rows[: len(labels)]):
        colour = _GREY if row.kind == "baseline" else _BLUE
        face = "white" if row.unanswered else colour
        if row.unanswered:
            axes.plot(row.accuracy_bounds, [y, y], c=_PALE, lw=10, solid_capstyle="butt")
        axes.plot(row.ci95, [y, y], color=colour, solid_capstyle="butt")
        axes.plot(row.accuracy, y, "o", color=colour, mfc=face, clip_on=False, zorder=3)
        axes.text(1.135, y, Estimate.of(row).text, ha="right", va="center_baseline")
    if board.reference:
        axes.axvline(board.reference.accuracy, color=_GREY, linestyle="--", linewidth=1)
        axes.text(
            board.reference.accuracy,
            -0.7,
            f"{board.reference.name} (published)",
            c=_GREY,
            ha="center",
        )
    cut = f", best {len(labels)} of {len(board.rows)}" if len(labels) < len(board.rows) else ""
    axes.set_title(board.title + cut, loc="left", weight="bold", size=10.5, y=1)
    axes.set(xlim=(0, 1), ylim=(len(labels) - 0.5, -0.5))
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0, pad=8)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x")
