"""An accuracy with all that qualifies it, as tables and plots show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from matchbox.core.table import Answers, Cell, Items
from matchbox.core.wording import at_least, dollars, points, span
from matchbox.scoring.ranking import Row
from matchbox.scoring.stats import Difference, ItemScore, wilson


@dataclass(frozen=True)
class Estimate:
    correct: int
    total: int
    missing: int  # answers that are unanswered, or that the judge never reached
    ci95: Sequence[float]
    answers: Answers

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row.correct, row.total, row.missing, row.ci95, answers_of(row))

    @classmethod
    def of_slice(cls, row: Row, name: str, value: str) -> Self | None:
        """None where a row of people did not reach the slice."""
        if (tally := row.slices.get(name, {}).get(value)) is None:
            return None
        missing = tally["unanswered"] + tally["unjudged"]
        answers = replace(answers_of(row), slice=(name, value))
        return cls(tally["correct"], tally["total"], missing, tally["ci95"], answers)

    @classmethod
    def of_items(cls, items: Sequence[ItemScore], answers: Answers) -> Self | None:
        if not items:
            return None
        correct, total = sum(item.correct for item in items), sum(item.total for item in items)
        missing = sum(item.missing for item in items)
        return cls(correct, total, missing, wilson([item.scored for item in items]), answers)

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def upper_bound(self) -> float:
        """The accuracy if every missing answer were right."""
        return (self.correct + self.missing) / self.total

    @property
    def text(self) -> str:
        return at_least(self.accuracy, self.missing)

    @property
    def summary(self) -> str:
        gaps = f", {self.missing:,} missing" if self.missing else ""
        return f"{self.correct:,} of {self.total:,}, 95% interval {span(self.ci95)}{gaps}"

    @property
    def cell(self) -> Cell:
        return Cell(self.text, self.accuracy, answers=self.answers)

    @property
    def interval_cell(self) -> Cell:
        return Cell(span(self.ci95), self.ci95[0], answers=self.answers)

    @property
    def cell_with_interval(self) -> Cell:
        return replace(self.cell, text=f"{self.text} ({span(self.ci95)})")


def difference_text(difference: Difference) -> str:
    return "≥" * difference.is_bound + points(difference.least)


def difference_cell(difference: Difference, answers: Answers) -> Cell:
    interval = f"{points(difference.low)} to {points(difference.high)}"
    return Cell(f"{difference_text(difference)} ({interval})", difference.least, answers=answers)


def answers_of(row: Row) -> Answers:
    return Answers(row.task, row.model)


def slice_cell(row: Row, name: str, value: str) -> Cell:
    estimate = Estimate.of_slice(row, name, value)
    return estimate.cell if estimate else Cell()


def repeats_cell(
    row: Row, bounds: Sequence[float] | None, solved_by: Literal["any", "vote"]
) -> Cell:
    """For pass@k or the majority vote, which count items. It shows the lower bound."""
    if bounds is None:
        return Cell()
    low, high = bounds
    items = Items(row.task, model=row.model, solved_by=solved_by)
    return Cell(at_least(low, low < high), low, items=items)


def cost_text(row: Row, cost: float) -> str:
    if not (row.unanswered or row.unpriced):
        return dollars(cost)
    return "≥" + dollars(0 if dollars(cost).startswith("<") else cost)


def cost_cell(row: Row) -> Cell:
    if row.cost_known_usd is None:
        return Cell()
    return Cell(cost_text(row, row.cost_known_usd), row.cost_known_usd, answers=answers_of(row))


def cost_per_correct_cell(row: Row) -> Cell:
    """Blank for an incomplete row, whose missing answers could move it either way."""
    if row.cost_per_correct_usd is None or row.missing:
        return Cell()
    cost = row.cost_per_correct_usd
    return Cell(dollars(cost), cost, answers=answers_of(row))
