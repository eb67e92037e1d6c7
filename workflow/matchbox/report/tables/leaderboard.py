"""One task's leaderboard, and its table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from matchbox.core.files import Json, typed
from matchbox.core.table import Answers, Cell, Table, columns_of, count_cell
from matchbox.core.task import Reference
from matchbox.core.wording import at_least, percent, span
from matchbox.report.tables import notes
from matchbox.report.tables.accuracy import (
    Estimate,
    answers_of,
    cost_cell,
    cost_per_correct_cell,
    repeats_cell,
    slice_cell,
)
from matchbox.report.tables.headline import best_buy, headline
from matchbox.report.tables.marks import Marks, usual_setup
from matchbox.scoring.ranking import Row

RANK, PROVIDER, MODEL, UNANSWERED = "Rank (range)", "Provider", "Model", "Unanswered (bounds)"
UNJUDGED, IF_UNDECIDED = "Not judged (bounds)", "If undecided right"
VOTE, COST, PER_CORRECT = "Majority vote", "Cost", "Cost per correct"
_MOST_GROUP_COLUMNS = 6
# These earn no point, yet do not show that the model's answer was wrong.
_FLAGGED = ("no_answer", "truncated", "refused", "undecided")
_REVIEWERS = {"judge": "Judged", "override": "Overridden"}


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
        return self.rows[0].task

    @property
    def title(self) -> str:
        return str(self.rows[0].provenance["title"])

    @property
    def grouping(self) -> str:
        return self.rows[0].grouping

    @cached_property
    def fullest(self) -> Row:
        """A row that has every item, as a row of people may not."""
        return max(self.rows, key=lambda row: row.items)

    @property
    def scope(self) -> str:
        return f"{self.fullest.part_of_set} items" if self.fullest.part_of_set else ""

    @property
    def groups(self) -> list[str]:
        """The grouping's values; none if there is just one, which would repeat the accuracy."""
        values = list(self.fullest.slices[self.grouping])
        return values if len(values) > 1 else []

    @property
    def group_columns(self) -> dict[str, str]:
        """The groups by their headings, if they are few enough to stand in the leaderboard."""
        few = len(self.groups) <= _MOST_GROUP_COLUMNS
        return {self._heading(group): group for group in self.groups if few}

    @property
    def ranked(self) -> list[Row]:
        return [row for row in self.rows if row.rank]

    @property
    def priced(self) -> list[Row]:
        return [row for row in self.rows if row.cost_known_usd is not None]

    @cached_property
    def outcomes(self) -> list[str]:
        """Those that occur."""
        return [o for o in self.rows[0].outcomes if any(row.outcomes[o] for row in self.rows)]

    @cached_property
    def marks(self) -> dict[str, Marks]:
        return Marks.among(self.rows)

    def name_cell(self, row: Row) -> Cell:
        return Cell(row.model, tags=self.marks[row.model].tags)

    @cached_property
    def table(self) -> Table:
        lines = [self._line(row) for row in self.rows]
        if self.reference:
            lines.append(self._reference_line(self.reference))
        columns = [c for c in columns_of(lines) if any(cell.text for cell in c.cells)]
        description = self.rows[0].provenance["description"]
        if usual := usual_setup(self.rows):
            description += f" Set-up: {', '.join(usual)}."
        finding = headline(self.ranked)
        return Table(self.title, description, columns, list(self._notes()), finding, self.scope)

    def _heading(self, group: str) -> str:
        """Keeps a subset named Model or Accuracy from taking that column's place."""
        taken = group in self._scores(self.rows[0], {}) or group in (RANK, PROVIDER, MODEL)
        return f"{self.grouping.capitalize()} {group}" if taken else group

    def _line(self, row: Row) -> dict[str, Cell]:
        names = {
            RANK: _rank_cell(row),
            PROVIDER: Cell(row.provider or ""),
            MODEL: self.name_cell(row),
        }
        return names | self._scores(row, self.group_columns)

    def _scores(self, row: Row, groups: dict[str, str]) -> dict[str, Cell]:
        estimate, answers = Estimate.of(row), answers_of(row)
        right = replace(answers, outcome="correct")
        line = {
            "Accuracy": estimate.cell,
            "95% interval": estimate.interval_cell,
            "Correct": Cell(f"{row.correct}/{row.total}", row.correct, answers=right),
        }
        if self._reviewers and row.rule_correct is not None:
            by_rules = replace(answers, correct_by_rules=True)
            text = f"{row.rule_correct}/{row.total}"
            line["By rules"] = Cell(text, row.rule_correct, answers=by_rules)
        for heading, group in groups.items():
            line[heading] = slice_cell(row, self.grouping, group)
        if "unanswered" in self.outcomes:
            line[UNANSWERED] = _gap_cell(
                row, row.unanswered, replace(answers, outcome="unanswered")
            )
        if self._any_unjudged:
            line[UNJUDGED] = _gap_cell(row, row.unjudged, replace(answers, unjudged=True))
        for outcome in (outcome for outcome in _FLAGGED if outcome in self.outcomes):
            heading, count = outcome.replace("_", " ").capitalize(), row.outcomes[outcome]
            line[heading] = count_cell(count, replace(answers, outcome=outcome))
        if "undecided" in self.outcomes:
            line[IF_UNDECIDED] = _if_undecided_cell(row)
        for reviewer in self._reviewers:
            count = row.verdicts_by.get(reviewer, 0)
            line[_REVIEWERS[reviewer]] = count_cell(count, replace(answers, verdict_by=reviewer))
        for k in sorted({other.repeats for other in self.rows if other.pass_at_k}):
            line[f"pass@{k}"] = repeats_cell(row, row.pass_at_k_bounds.get(str(k)), "any")
        line[VOTE] = repeats_cell(row, row.majority_vote_bounds, "vote")
        return line | {COST: cost_cell(row), PER_CORRECT: cost_per_correct_cell(row)}

    @cached_property
    def _any_unjudged(self) -> bool:
        return any(row.unjudged for row in self.rows)

    @cached_property
    def _reviewers(self) -> list[str]:
        return [who for who in _REVIEWERS if any(row.verdicts_by.get(who) for row in self.rows)]

    def _reference_line(self, reference: Reference) -> dict[str, Cell]:
        shares = {name: reference.groups.get(group) for name, group in self.group_columns.items()}
        return {
            RANK: Cell("–"),
            MODEL: Cell(reference.name, tags=("published reference",)),
            "Accuracy": Cell(percent(reference.accuracy), reference.accuracy),
            "Correct": Cell(f"{reference.correct}/{reference.total}", reference.correct),
            **{name: Cell(percent(s), s) for name, s in shares.items() if s is not None},
        }

    def _notes(self) -> Iterator[str]:
        if any(row.rank_range and len(set(row.rank_range)) > 1 for row in self.rows):
            yield notes.RANK_RANGE
        if any(marks.setup for marks in self.marks.values()):
            yield notes.VARIANTS
        if self.group_columns and (note := self.rows[0].provenance.get("grouping_note")):
            yield note
        if "unanswered" in self.outcomes:
            yield notes.outcome_note("unanswered")
        if self._any_unjudged:
            yield notes.UNJUDGED
        if any(row.missing for row in self.rows):
            yield notes.BOUNDS
        yield from (notes.outcome_note(outcome) for outcome in _FLAGGED if outcome in self.outcomes)
        if "undecided" in self.outcomes:
            yield notes.IF_UNDECIDED
        if self._reviewers:
            yield notes.REVIEWED
        yield from notes.repeat_notes(self.rows)
        if any(row.kind == "baseline" for row in self.rows):
            yield notes.BASELINE
        if any(row.kind == "people" for row in self.rows):
            yield notes.PEOPLE
        if any(row.unpriced for row in self.priced):
            yield notes.PARTLY_PRICED
        if buy := best_buy(self.rows):
            yield buy
        if self.reference:
            yield self.reference.note
        for row in self.rows:
            yield from (f"On {row.model} in {self.task}: {note}." for note in row.notes)


def _rank_cell(row: Row) -> Cell:
    if not row.rank_range:
        return Cell("–")
    best, worst = row.rank_range
    text = f"{row.rank} ({best}–{worst})" if best < worst else str(row.rank)
    return Cell(text, row.rank, answers=answers_of(row))


def _gap_cell(row: Row, count: int, answers: Answers) -> Cell:
    cell = count_cell(count, answers)
    return replace(cell, text=f"{cell.text} ({span(row.accuracy_bounds)})") if count else cell


def _if_undecided_cell(row: Row) -> Cell:
    share = row.accuracy_if_undecided_right
    if share is None or not row.outcomes["undecided"]:
        return Cell()
    return Cell(at_least(share, row.unanswered), share, answers=answers_of(row))
