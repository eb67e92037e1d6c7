"""One task's leaderboard, and its table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from matchbox.files import Json
from matchbox.report.published import People, Published
from matchbox.report.row import Row
from matchbox.report.score_cells import score_cells
from matchbox.report.table import Cell, Table, columns_of
from matchbox.report.wording import dollars, percent, task_description, task_title


@dataclass(frozen=True)
class Leaderboard:
    rows: Sequence[Row]
    people: People | None

    @classmethod
    def from_json(cls, entries: Sequence[Json], published: Published) -> Self:
        rows = list(map(Row.from_json, entries))
        return cls(rows, published.people_beside(rows[0].provenance))

    @property
    def task(self) -> str:
        return str(self.rows[0].provenance["task"])

    @property
    def title(self) -> str:
        return task_title(self.rows[0].provenance)

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def priced(self) -> list[Row]:
        return [row for row in self.rows if row.cost_usd is not None]

    @cached_property
    def table(self) -> Table:
        lines = [self._line(row) for row in self.rows]
        if self.people:
            lines.append(_people_line(self.people))
        columns = [c for c in columns_of(lines) if any(cell.text for cell in c.cells)]
        description = task_description(self.rows[0].provenance, self.rows[0].items)
        return Table(self.title, description, columns, list(self._notes()))

    @cached_property
    def _setups(self) -> dict[str, str]:
        """A name for each set-up, in the order of the rows."""
        setups = dict.fromkeys(row.setup for row in self.rows)
        return {setup: f"set-up {number}" for number, setup in enumerate(setups, 1)}

    def _line(self, row: Row) -> dict[str, Cell]:
        setup = (self._setups[row.setup],) if len(self._setups) > 1 else ()
        line = {
            "Rank (range)": _rank_cell(row),
            "Provider": Cell(row.provider or ""),
            "Model": Cell(row.model, tags=row.tags + setup),
            **score_cells(row),
        }
        if row.pass_at_k:
            best = row.pass_at_k[str(row.repeats)]
            line[f"pass@{row.repeats}"] = Cell(percent(best), best)
        if row.majority_vote is not None:
            line["Majority vote"] = Cell(percent(row.majority_vote), row.majority_vote)
        if row.cost_usd is not None:
            line["Cost"] = Cell(dollars(row.cost_usd), row.cost_usd)
        return line

    def _notes(self) -> Iterator[str]:
        if len(self._setups) == 1:
            yield f"All rows have {self.rows[0].setup}."
        else:
            setups = "; ".join(f"{name} has {setup}" for setup, name in self._setups.items())
            yield f"Rows differ in how they were asked, so compare them with care: {setups}."
        if any(row.unanswered for row in self.rows):
            yield (
                "An incomplete row has items with no reply, which are not the model's mistakes. "
                "Its accuracy (≥) counts them as wrong; its upper bound counts them as right."
            )
        if any(row.kind == "baseline" for row in self.rows):
            yield "A baseline is a program, not a model. Beside models it takes no rank."
        if self.people:
            yield f"People's figures are as published for these puzzles by {self.people.credit}."
        for row in self.rows:
            yield from (f"On {row.model}: {note}." for note in row.notes)


def _rank_cell(row: Row) -> Cell:
    if not row.rank_range:
        return Cell("–")
    best, worst = row.rank_range
    return Cell(f"{row.rank} ({best}–{worst})" if best < worst else str(row.rank), row.rank)


def _people_line(people: People) -> dict[str, Cell]:
    return {
        "Rank (range)": Cell("–"),
        "Model": Cell("People", tags=("published reference",)),
        "Accuracy": Cell(percent(people.accuracy), people.accuracy),
        "Correct": Cell(f"{people.correct}/{people.total}", people.correct),
        **{f"L{n}": Cell(percent(share, 0), share) for n, share in people.level_accuracy.items()},
    }
