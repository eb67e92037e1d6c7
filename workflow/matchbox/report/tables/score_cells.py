"""A row's score as the cells that every table of scores shares."""

from matchbox.core.files import Json
from matchbox.core.table import Cell
from matchbox.core.wording import at_least, span
from matchbox.scoring.row import Row


def name_cell(row: Row) -> Cell:
    return Cell(row.model, tags=row.tags)


def accuracy_cell(row: Row) -> Cell:
    return Cell(at_least(row.accuracy, row.unanswered), row.accuracy)


def score_cells(row: Row) -> dict[str, Cell]:
    bounds = f" ({span(row.accuracy_bounds)})" if row.unanswered else ""
    return {
        "Accuracy": accuracy_cell(row),
        "95% interval": Cell(span(row.ci95), row.ci95[0]),
        "Correct": Cell(f"{row.correct}/{row.total}", row.correct),
        **{
            _heading(group): _tally_cell(tally) for group, tally in row.slices[row.grouping].items()
        },
        "Unanswered (bounds)": Cell(f"{row.unanswered}{bounds}", row.unanswered),
    }


def _tally_cell(tally: Json) -> Cell:
    return Cell(at_least(tally["accuracy"], tally["unanswered"], 0), tally["accuracy"])


def _heading(group: str) -> str:
    """Keeps a subset named Model or Accuracy from taking that column's place."""
    return f"Subset {group}" if group.isalpha() and group.istitle() else group
