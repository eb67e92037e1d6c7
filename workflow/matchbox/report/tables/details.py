"""The tables that stand behind a leaderboard on the page."""

import json
from collections.abc import Iterator, Sequence

from matchbox.core.table import Cell, Column, Table, columns_of, count_cell
from matchbox.core.wording import dollars, percent
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.score_cells import name_cell
from matchbox.scoring.row import Row

_MOST_COMPARED = 30
_PROVENANCE = {
    "Imported from": "imported_from",
    "Endpoint": "endpoint",
    "API": "api",
    "Model asked": "model",
    "Models served": "served_models",
    "Parameters sent": "params",
    "First answer": "first_answer",
    "Last answer": "last_answer",
    "Items, SHA-256": "items_sha256",
    "Pictures, SHA-256": "pictures_sha256",
    "Prompt, SHA-256": "prompt_sha256",
    "matchbox": "matchbox_version",
}


def detail_tables(board: Leaderboard) -> Iterator[Table]:
    yield _outcomes(board)
    if len(board.ranked) > 1:
        yield _paired_tests(board.ranked)
    if repeated := [row for row in board.rows if row.pass_at_k]:
        yield _pass_at_k(repeated)
    if metered := [row for row in board.rows if row.tokens]:
        yield _spending(metered)


def provenance(row: Row) -> dict[str, str]:
    known = {label: row.provenance[key] for label, key in _PROVENANCE.items()}
    return {"Set-up": row.setup} | {
        label: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for label, value in known.items()
        if value
    }


def _outcomes(board: Leaderboard) -> Table:
    lines = [
        {"Model": name_cell(row)}
        | {name.replace("_", " "): count_cell(row.outcomes[name]) for name in board.outcomes}
        for row in board.rows
    ]
    return Table("Outcome counts", "Every answer has one outcome.", columns_of(lines))


def _paired_tests(ranked: Sequence[Row]) -> Table:
    rows = ranked[:_MOST_COMPARED]
    note = f"These are the best {len(rows)} rows; leaderboard.json has every pair."
    columns = [Column(other.model, [_comparison(row, other) for row in rows]) for other in rows]
    return Table(
        "Paired tests",
        "The p-value of each pair's difference on the same items, with Holm's correction. "
        "▲: the row is significantly ahead of the column. ▼: it is behind.",
        [Column("Model", list(map(name_cell, rows))), *columns],
        [note] if len(rows) < len(ranked) else [],
    )


def _comparison(row: Row, other: Row) -> Cell:
    if row is other:
        return Cell()
    p = row.p_holm[other.model]
    mark = "" if not row.differs_from(other) else "▲ " if row.accuracy > other.accuracy else "▼ "
    return Cell(mark + ("<0.001" if p < 0.001 else f"{p:.3f}"), p)


def _pass_at_k(rows: Sequence[Row]) -> Table:
    lines = [
        {"Model": name_cell(row)}
        | {f"pass@{k}": Cell(percent(share), share) for k, share in row.pass_at_k.items()}
        for row in rows
    ]
    introduction = "The chance that k of an item's repeats hold a correct answer."
    return Table("Repeats", introduction, columns_of(lines))


def _spending(rows: Sequence[Row]) -> Table:
    lines = [
        {"Model": name_cell(row)}
        | {kind.replace("_", " "): count_cell(count) for kind, count in (row.tokens or {}).items()}
        | ({} if row.cost_usd is None else {"Cost": Cell(dollars(row.cost_usd), row.cost_usd)})
        for row in rows
    ]
    introduction = "Totals for this task. Output includes reasoning, and input includes cached."
    return Table("Tokens and cost", introduction, columns_of(lines))
