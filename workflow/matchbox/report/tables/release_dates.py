"""Each model's accuracy on problems from before its release, and from after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from matchbox.core.table import Cell, Table, columns_of
from matchbox.report.tables import notes
from matchbox.report.tables.accuracy import Estimate, answers_of, difference_cell
from matchbox.report.tables.leaderboard import MODEL, Leaderboard
from matchbox.report.tables.results import Results
from matchbox.scoring.stats import Difference

TITLE = "Before and after release"
_NOTES = (
    "Problems of the release month itself, and those with no date, are on neither side.",
    "The drop is before less after, in percentage points, with its 95% interval. A model may have "
    "met the earlier problems in training, but the later ones may also just be harder.",
)


@dataclass(frozen=True)
class Split:
    name: Cell
    released: str
    before: Estimate | None  # None if no problem is from that side
    after: Estimate | None
    drop: Difference | None


def release_splits(results: Results, board: Leaderboard) -> list[Split]:
    """One for each row that has a `released` date, if the task's items have dates."""
    splits = []
    for row in (row for row in board.rows if row.provenance.get("released")):
        released = row.provenance["released"]
        month, answers = released[:7], answers_of(row)
        dated = [(item.date[:7], item) for item in results.item_scores(row) if item.date]
        if not dated:
            return []
        before, after = [i for m, i in dated if m < month], [i for m, i in dated if m > month]
        splits.append(
            Split(
                board.name_cell(row),
                released,
                Estimate.of_items(before, replace(answers, before=month)),
                Estimate.of_items(after, replace(answers, after=month)),
                Difference.unpaired(before, after) if before and after else None,
            )
        )
    return splits


def release_table(splits: Sequence[Split], scope: str = "") -> Table:
    sides = [side for split in splits for side in (split.before, split.after) if side]
    return Table(
        TITLE,
        "Each model's accuracy on the problems from before its release, and from after it.",
        columns_of([dict(_line(split)) for split in splits]),
        [*_NOTES, *([notes.BOUNDS] if any(side.missing for side in sides) else [])],
        scope=scope,
    )


def _line(split: Split) -> Iterator[tuple[str, Cell]]:
    yield from ((MODEL, split.name), ("Released", Cell(split.released)))
    for name, side in (("Before", split.before), ("After", split.after)):
        yield name, side.cell_with_interval if side else Cell("–")
        count = side and Cell(f"{side.correct}/{side.total}", side.correct, answers=side.answers)
        yield f"Correct {name.lower()}", count or Cell("–")
    if split.drop and split.before:
        both = replace(split.before.answers, before=None, around=split.released[:7])
        yield "Drop", difference_cell(split.drop, both)
    else:
        yield "Drop", Cell("–")
