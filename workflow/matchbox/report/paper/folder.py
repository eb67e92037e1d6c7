"""Which tables and figures results/paper/ holds, and under which names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from matchbox.core.files import Json, write_text
from matchbox.core.table import Column, Table
from matchbox.report.paper import row_plots
from matchbox.report.paper.chart_plots import cost_plot, series_plot
from matchbox.report.paper.latex import latex
from matchbox.report.paper.rendering import write_drawings
from matchbox.report.paper.scores_csv import score_lines
from matchbox.report.paper.shapes import Drawing, Text
from matchbox.report.paper.typeface import wrapped
from matchbox.report.results import Results
from matchbox.report.tables.charts import cost_chart, series_chart
from matchbox.report.tables.comparisons import comparison_tables
from matchbox.report.tables.details import group_tables
from matchbox.report.tables.leaderboard import MODEL, PROVIDER, Leaderboard
from matchbox.report.tables.release_dates import release_splits, release_table
from matchbox.report.tables.spreadsheet import csv_writer
from matchbox.scoring.row import INCOMPLETE

_OVERVIEW_WIDTH, _TITLE_SIZE = 440.0, 8.5


def write_paper(folder: Path, results: Results, overview: Path) -> list[Path]:
    """Gives the files that it wrote. `overview` is one more figure, of every task."""
    names = _Names(folder)
    tables = [(names.of(b.task), _for_paper(b.table), score_lines(b)) for b in results.boards]
    drawings = {overview: _overview(results.boards)}
    for board in results.boards:
        splits = release_splits(results, board)
        extras = {f"{board.grouping}s": table for table in group_tables(board)}
        extras |= {"release": release_table(splits)} if splits else {}
        tables += [(names.of(board.task, name), t, _text_lines(t)) for name, t in extras.items()]
        figures = dict(_figures(board)) | ({"release": row_plots.release(splits)} if splits else {})
        for name, drawing in figures.items():
            stem = names.of(board.task, name, figure=True)
            drawings |= {stem.with_suffix(suffix): drawing for suffix in (".pdf", ".svg")}
    for asked in results.comparisons:
        benchmark = asked.tasks[0].partition("/")[0]
        for table in comparison_tables(replace(results, comparisons=[asked])):
            tables.append((names.of(benchmark, "regimes"), table, _text_lines(table)))

    groups = {heading for board in results.boards for heading in board.group_columns}
    for stem, table, lines in tables:
        write_text(stem.with_suffix(".tex"), latex(table, groups))
        with csv_writer(stem.with_suffix(".csv"), list(lines[0])) as write:
            write(lines)
    write_drawings(drawings)
    return [*(stem.with_suffix(s) for stem, _, _ in tables for s in (".tex", ".csv")), *drawings]


class _Names:
    """The folder is flat, so a data set's name could be that of another task's file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._taken: set[tuple[str, bool]] = set()

    def of(self, *parts: str, figure: bool = False) -> Path:
        name = "-".join(parts).replace("/", "-")
        while (name.lower(), figure) in self._taken:
            name += "-2"
        self._taken.add((name.lower(), figure))
        return self._folder / name


def _figures(board: Leaderboard) -> Iterator[tuple[str, Drawing]]:
    yield "accuracy", row_plots.accuracies(board, Drawing())
    yield "outcomes", row_plots.outcomes(board)
    if board.group_columns:
        yield f"{board.grouping}s", row_plots.group_accuracies(board)
    if chart := cost_chart(board):
        yield "cost", cost_plot(chart)
    if chart := series_chart(board):
        yield "series", series_plot(chart)


def _overview(boards: Sequence[Leaderboard]) -> Drawing:
    drawing = Drawing(_OVERVIEW_WIDTH)
    for board in boards:
        for line in wrapped(board.title, drawing.width - 4, _TITLE_SIZE):
            drawing.height += 3
            drawing.add(Text(2, drawing.next_line(), line, size=_TITLE_SIZE))
        drawing.height += 3
        row_plots.accuracies(board, drawing)
    return drawing


def _for_paper(table: Table) -> Table:
    """Names come first, without the count of unanswered items, which has its own column."""
    columns = {column.name: column for column in table.columns if column.name != PROVIDER}
    names = [
        replace(cell, tags=tuple(tag for tag in cell.tags if not tag.startswith(INCOMPLETE)))
        for cell in columns.pop(MODEL).cells
    ]
    return replace(table, columns=[Column(MODEL, names), *columns.values()])


def _text_lines(table: Table) -> list[Json]:
    names = [column.name for column in table.columns]
    return [dict(zip(names, (cell.plain for cell in line), strict=True)) for line in table.lines]
