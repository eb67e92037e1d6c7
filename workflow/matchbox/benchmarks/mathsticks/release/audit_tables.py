"""The audit's findings as tables."""

from matchbox.core.files import Json
from matchbox.core.table import Cell, Table, columns_of, count_cell
from matchbox.core.wording import counted

AUDIT_TITLE = "Audit of the MathSticks release"
_CAUSES_SHOWN = 3


def audit_tables(audit: Json) -> list[Table]:
    return [_missing_solutions(audit), _disagreements(audit), _failed_calls(audit)]


def _missing_solutions(audit: Json) -> Table:
    missing = audit["missing_solutions"]
    return Table(
        "Solutions that the key lacks",
        f"The key lists {counted(audit['listed_solutions'], 'solution')} to "
        f"{counted(audit['puzzles'], 'puzzle')}. The solver finds {len(missing)} more, in "
        f"{counted(len({found['id'] for found in missing}), 'puzzle')}.",
        columns_of([_cells(found, "id", "problem", "solution", "moves") for found in missing]),
    )


def _disagreements(audit: Json) -> Table:
    keys = "model", "regime", "id", "problem", "answer", "accepted_by", "reason"
    return Table(
        "Answers on which the two rules disagree",
        "The published rule looks an answer up in the key; the board rule plays it. "
        f"They disagree on {counted(len(audit['disagreements']), 'answer')}.",
        columns_of([_cells(found, *keys) for found in audit["disagreements"]]),
    )


def _failed_calls(audit: Json) -> Table:
    rows = audit["failed_calls"]
    unanswered, total = (sum(row[key] for row in rows) for key in ("unanswered", "total"))
    lines = [
        _cells(row, "model", "regime")
        | {
            "Unanswered": count_cell(row["unanswered"]),
            "Asked": count_cell(row["total"]),
            "Commonest causes": Cell(_causes(row["causes"])),
        }
        for row in rows
    ]
    return Table(
        "Failed calls",
        f"Of {counted(total, 'answer')}, {unanswered:,} failed, came back empty or have no record. "
        "The release's scoring counts a failed or empty call as a wrong answer.",
        columns_of(lines),
    )


def _cells(fields: Json, *keys: str) -> dict[str, Cell]:
    return {key.replace("_", " ").capitalize(): Cell(fields[key]) for key in keys}


def _causes(causes: dict[str, int]) -> str:
    return "; ".join(f"{n} × {cause}" for cause, n in list(causes.items())[:_CAUSES_SHOWN])
