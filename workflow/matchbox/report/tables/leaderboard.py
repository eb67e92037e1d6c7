"""One task's leaderboard, and its table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from matchbox.core.files import Json, typed
from matchbox.core.table import Cell, Table, columns_of
from matchbox.core.task import Reference
from matchbox.core.wording import dollars, percent
from matchbox.report.tables.score_cells import score_cells
from matchbox.scoring.row import Row

_MOST_NAMED = 4


@dataclass(frozen=True)
class Leaderboard:
    rows: Sequence[Row]
    reference: Reference | None

    @classmethod
    def from_json(cls, entries: Sequence[Json]) -> Self:
        rows = list(map(Row.from_json, entries))
        reference = rows[0].provenance["reference"]
        return cls(rows, reference and typed(Reference, reference))

    @property
    def task(self) -> str:
        return str(self.rows[0].provenance["task"])

    @property
    def title(self) -> str:
        return str(self.rows[0].provenance["title"])

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def priced(self) -> list[Row]:
        return [row for row in self.rows if row.cost_usd is not None]

    @property
    def outcomes(self) -> list[str]:
        """Those that occur."""
        return [o for o in self.rows[0].outcomes if any(row.outcomes[o] for row in self.rows)]

    def _headline(self) -> str:
        """Who is really ahead. Empty unless there are models to compare."""
        if len(self.ranked) < 2 or self.ranked[0].kind == "baseline":
            return ""
        first = [row for row in self.ranked if row.rank_range and row.rank_range[0] == 1]
        if len(first) == 1:
            if all(map(first[0].differs_from, self.ranked[1:])):
                return f"{first[0].model} is significantly ahead of every other model."
            return f"{first[0].model} is the only model that no other is significantly ahead of."
        names = [row.model for row in first[:_MOST_NAMED]]
        last = names.pop() if len(first) <= _MOST_NAMED else f"{len(first) - _MOST_NAMED} more"
        gaps = any(row.unanswered for row in first)
        return (
            f"No single leader: {', '.join(names)} and {last} could each be first"
            f"{', once unanswered items are allowed for' if gaps else ''}."
        )

    @cached_property
    def table(self) -> Table:
        lines = [self._line(row) for row in self.rows]
        if self.reference:
            lines.append(_reference_line(self.reference))
        columns = [c for c in columns_of(lines) if any(cell.text for cell in c.cells)]
        description = self.rows[0].provenance["description"]
        return Table(self.title, description, columns, list(self._notes()), self._headline())

    @cached_property
    def _setups(self) -> dict[str, str]:
        """A tag for each set-up but the commonest, which comes first."""
        counts = Counter(row.setup for row in self.rows).most_common()
        return {setup: f"set-up {n}" if n > 1 else "" for n, (setup, _) in enumerate(counts, 1)}

    def _line(self, row: Row) -> dict[str, Cell]:
        tags = filter(None, [*row.tags, self._setups[row.setup]])
        line = {
            "Rank (range)": _rank_cell(row),
            "Provider": Cell(row.provider or ""),
            "Model": Cell(row.model, tags=tuple(tags)),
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
        usual, *others = self._setups
        yield f"Set-up: {usual}."
        for setup in others:
            yield f"Rows marked {self._setups[setup]} differ, so compare with care: {setup}."
        if any(row.unanswered for row in self.rows):
            yield (
                "An incomplete row has items with no reply, which are not the model's mistakes. "
                "Its accuracy (≥) counts them as wrong; its upper bound counts them as right."
            )
        if any(row.kind == "baseline" for row in self.rows):
            yield "A baseline is a program, not a model. Beside models it takes no rank."
        if self.reference:
            yield self.reference.note
        for row in self.rows:
            yield from (f"On {row.model}: {note}." for note in row.notes)


def _rank_cell(row: Row) -> Cell:
    if not row.rank_range:
        return Cell("–")
    best, worst = row.rank_range
    return Cell(f"{row.rank} ({best}–{worst})" if best < worst else str(row.rank), row.rank)


def _reference_line(reference: Reference) -> dict[str, Cell]:
    return {
        "Rank (range)": Cell("–"),
        "Model": Cell(reference.name, tags=("published reference",)),
        "Accuracy": Cell(percent(reference.accuracy), reference.accuracy),
        "Correct": Cell(f"{reference.correct}/{reference.total}", reference.correct),
        **{n: Cell(percent(share, 0), share) for n, share in reference.groups.items()},
    }
