"""The tables that stand behind a leaderboard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from matchbox.core.table import Cell, Column, Table, columns_of, count_cell
from matchbox.core.wording import p_value
from matchbox.report.tables import notes
from matchbox.report.tables.accuracy import Estimate, answers_of, cost_cell, share_cell
from matchbox.report.tables.leaderboard import MODEL, Leaderboard
from matchbox.scoring.row import Row

_MOST_COMPARED = 30


def detail_tables(board: Leaderboard) -> Iterator[Table]:
    yield from group_tables(board)
    yield _outcomes(board)
    if len(board.ranked) > 1:
        yield _paired_tests(board)
    if repeated := [row for row in board.rows if row.pass_at_k]:
        yield _pass_at_k(board, repeated)
    if metered := [row for row in board.rows if row.tokens]:
        yield _spending(board, metered)


def group_tables(board: Leaderboard) -> list[Table]:
    """One with a line for each group, if they are too many for the leaderboard's columns."""
    if board.group_columns or not board.groups:
        return []
    name, groups, first = board.grouping, board.groups, board.rows[0]
    sizes = [count_cell(first.slices[name][group]["total"] // first.repeats) for group in groups]
    columns = [Column(name.capitalize(), list(map(Cell, groups))), Column("Items", sizes)]
    columns += [
        Column(row.model, [Estimate.of_slice(row, name, group).cell for group in groups])
        for row in board.rows
    ]
    introduction = f"Each row of {board.title}, on each {name}."
    return [Table(f"Accuracy by {name}", introduction, columns, _bounds(board.rows))]


def _bounds(rows: Sequence[Row]) -> list[str]:
    return [notes.BOUNDS] if any(row.unanswered for row in rows) else []


def _outcomes(board: Leaderboard) -> Table:
    def line(row: Row) -> Iterator[tuple[str, Cell]]:
        yield MODEL, board.name_cell(row)
        for outcome in board.outcomes:
            answers = replace(answers_of(row), outcome=outcome)
            yield outcome.replace("_", " "), count_cell(row.outcomes[outcome], answers)

    columns = columns_of([dict(line(row)) for row in board.rows])
    meanings = [notes.outcome_note(outcome) for outcome in board.outcomes if outcome != "correct"]
    return Table("Outcome counts", "Every answer has one outcome.", columns, meanings)


def _paired_tests(board: Leaderboard) -> Table:
    rows = board.ranked[:_MOST_COMPARED]
    cut = f"These are the best {len(rows)} rows; leaderboard.json has every pair."
    columns = [Column(other.model, [paired_cell(row, other) for row in rows]) for other in rows]
    return Table(
        "Paired tests",
        "The p-value of each pair's difference on the same items. "
        "▲: the row is significantly ahead of the column. ▼: it is behind.",
        [Column(MODEL, list(map(board.name_cell, rows))), *columns],
        [notes.P_VALUES, *([cut] if len(rows) < len(board.ranked) else [])],
    )


def paired_cell(row: Row, other: Row) -> Cell:
    """Blank for a pair that was not tested."""
    if (p := row.p_holm.get(other.model)) is None:
        return Cell()
    mark = "" if not row.differs_from(other) else "▲ " if row.accuracy > other.accuracy else "▼ "
    answers = replace(answers_of(row), against=(other.task, other.model))
    return Cell(mark + p_value(p), p, answers=answers)


def _pass_at_k(board: Leaderboard, rows: Sequence[Row]) -> Table:
    lines = [
        {MODEL: board.name_cell(row)}
        | {f"pass@{k}": share_cell(row, share) for k, share in row.pass_at_k.items()}
        for row in rows
    ]
    return Table("Repeats", notes.PASS_AT_K, columns_of(lines), _bounds(rows))


def _spending(board: Leaderboard, rows: Sequence[Row]) -> Table:
    lines = [
        {MODEL: board.name_cell(row)}
        | {kind.replace("_", " "): count_cell(count) for kind, count in (row.tokens or {}).items()}
        | ({} if row.cost_usd is None else {"Cost": cost_cell(row)})
        for row in rows
    ]
    introduction = "Totals for this task. Output includes reasoning, and input includes cached."
    return Table("Tokens and cost", introduction, columns_of(lines), _bounds(rows))
