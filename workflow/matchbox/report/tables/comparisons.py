"""Set a model's tasks side by side, with what it loses from one to another."""

from collections.abc import Iterator

from matchbox.benchmarks.interface import Comparison
from matchbox.core.table import Cell, Table, columns_of
from matchbox.report.results import Results
from matchbox.report.tables.score_cells import accuracy_cell
from matchbox.scoring.row import Row


def comparison_tables(results: Results) -> list[Table]:
    """None for a comparison in which no model took more than one task."""
    return [table for asked in results.comparisons for table in _table(asked, results)]


def _table(comparison: Comparison, results: Results) -> Iterator[Table]:
    by_task = {board.task: board.rows for board in results.boards}
    models: dict[str, dict[str, Row]] = {}
    for task in comparison.tasks:
        for row in by_task.get(task, []):
            models.setdefault(row.model, {})[task] = row
    if lines := [_line(comparison, rows) for rows in models.values() if len(rows) > 1]:
        order = ["Model", *map(_heading, comparison.tasks), *(c.name for c in comparison.contrasts)]
        columns = sorted(columns_of(lines), key=lambda column: order.index(column.name))
        units = "Losses are in percentage points, and are left out where a row is incomplete."
        yield Table(comparison.title, comparison.introduction, columns, [*comparison.notes, units])


def _heading(task: str) -> str:
    return task.rpartition("/")[2]


def _line(comparison: Comparison, rows: dict[str, Row]) -> dict[str, Cell]:
    tags = sorted({tag for row in rows.values() for tag in row.tags})
    line = {"Model": Cell(next(iter(rows.values())).model, tags=tuple(tags))}
    line |= {_heading(task): accuracy_cell(row) for task, row in rows.items()}

    def accuracy(tasks: tuple[str, ...]) -> float | None:
        row = next((rows[task] for task in tasks if task in rows), None)
        return row.accuracy if row and not row.unanswered else None

    for contrast in comparison.contrasts:
        ceiling = accuracy(contrast.ceiling) if contrast.ceiling else 1
        if ceiling is not None and (actual := accuracy(contrast.actual)) is not None:
            line[contrast.name] = Cell(f"{100 * (ceiling - actual):.1f}", ceiling - actual)
    return line
