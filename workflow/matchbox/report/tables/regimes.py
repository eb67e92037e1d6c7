"""Set a model's regimes side by side, to split its loss into seeing and reasoning."""

from collections.abc import Sequence

from matchbox.core.table import Cell, Table, columns_of
from matchbox.core.wording import REGIMES
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.score_cells import accuracy_cell
from matchbox.scoring.row import Row


def regime_tables(boards: Sequence[Leaderboard]) -> list[Table]:
    """One table, or none if no model took more than one regime."""
    by_task = {board.task: board.rows for board in boards}
    models: dict[str, dict[str, Row]] = {}
    for regime in REGIMES:
        for row in by_task.get(f"mathsticks/{regime}", []):
            models.setdefault(row.model, {})[regime] = row
    lines = [_line(rows) for rows in models.values() if len(rows) > 1]
    if not lines:
        return []
    order = ["Model", *REGIMES, "Lost to seeing", "Lost to reasoning"]
    introduction = "Each model's accuracy on the same puzzles, in each regime that it took."
    notes = [
        "Lost to reasoning is what a model still gets wrong when it is told the board (symbolic, "
        "or else text). Lost to seeing is how much further it falls with the picture alone "
        "(visual), and is negative if it does better there. Both are in percentage points, and "
        "are left out where a row is incomplete.",
        "A low score in read shows directly that a model cannot make out the picture.",
    ]
    columns = sorted(columns_of(lines), key=lambda column: order.index(column.name))
    return [Table("Seeing or reasoning?", introduction, columns, notes)]


def _line(rows: dict[str, Row]) -> dict[str, Cell]:
    tags = sorted({tag for row in rows.values() for tag in row.tags})
    line = {"Model": Cell(next(iter(rows.values())).model, tags=tuple(tags))}
    line |= {regime: accuracy_cell(row) for regime, row in rows.items()}
    told, visual = rows.get("symbolic") or rows.get("text"), rows.get("visual")
    if told and not told.unanswered:
        line["Lost to reasoning"] = _points(1 - told.accuracy)
        if visual and not visual.unanswered:
            line["Lost to seeing"] = _points(told.accuracy - visual.accuracy)
    return line


def _points(share: float) -> Cell:
    return Cell(f"{100 * share:.1f}", share)
