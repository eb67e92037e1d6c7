"""A row's score as the cells that every table of scores shares."""

from matchbox.report.row import Row
from matchbox.report.table import Cell
from matchbox.report.wording import at_least, span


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
            group: Cell(at_least(tally["accuracy"], tally["unanswered"], 0), tally["accuracy"])
            for group, tally in row.slices[row.grouping].items()
        },
        "Unanswered (bounds)": Cell(f"{row.unanswered}{bounds}", row.unanswered),
    }
