"""An accuracy with all that qualifies it, as tables and plots show it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from matchbox.core.table import Answers, Cell
from matchbox.core.wording import at_least, dollars, points, span
from matchbox.scoring.row import Row


@dataclass(frozen=True)
class Estimate:
    correct: int
    total: int
    unanswered: int
    ci95: Sequence[float]
    answers: Answers

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row.correct, row.total, row.unanswered, row.ci95, answers_of(row))

    @classmethod
    def of_slice(cls, row: Row, name: str, value: str) -> Self:
        tally, answers = row.slices[name][value], replace(answers_of(row), slice=(name, value))
        return cls(tally["correct"], tally["total"], tally["unanswered"], tally["ci95"], answers)

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def upper_bound(self) -> float:
        """The accuracy if every unanswered item were right."""
        return (self.correct + self.unanswered) / self.total

    @property
    def text(self) -> str:
        return at_least(self.accuracy, self.unanswered)

    @property
    def summary(self) -> str:
        gaps = f", {self.unanswered:,} unanswered" if self.unanswered else ""
        return f"{self.correct:,} of {self.total:,}, 95% interval {span(self.ci95)}{gaps}"

    @property
    def cell(self) -> Cell:
        return Cell(self.text, self.accuracy, answers=self.answers)

    @property
    def interval_cell(self) -> Cell:
        return Cell(span(self.ci95), self.ci95[0])

    @property
    def cell_with_interval(self) -> Cell:
        return replace(self.cell, text=f"{self.text} ({span(self.ci95)})")


@dataclass(frozen=True)
class Difference:
    """One accuracy less another. Its 95% interval holds however unanswered items might go."""

    least: float  # with every unanswered item counted against it
    low: float
    high: float
    incomplete: bool

    @property
    def text(self) -> str:
        return ("≥" if self.incomplete else "") + points(self.least)

    def cell(self, answers: Answers | None = None) -> Cell:
        text = f"{self.text} ({points(self.low)} to {points(self.high)})"
        return Cell(text, self.least, answers=answers)


def answers_of(row: Row) -> Answers:
    return Answers(row.task, row.model)


def share_cell(row: Row, share: float) -> Cell:
    """For a score that unanswered items could only raise, such as pass@k."""
    return Cell(at_least(share, row.unanswered), share, answers=answers_of(row))


def cost_text(row: Row, cost: float) -> str:
    return ("≥" if row.unanswered else "") + dollars(cost)


def cost_cell(row: Row) -> Cell:
    if row.cost_usd is None:
        return Cell()
    return Cell(cost_text(row, row.cost_usd), row.cost_usd, answers=answers_of(row))
