"""A table of plain text, which the page, the Markdown and the terminal each render and escape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from matchbox.core.wording import one_line

ANY = "any"


@dataclass(frozen=True)
class Answers:
    """Which answers a number stands for: those that meet every condition that is set."""

    task: str | None  # None stands for the summary's tasks
    model: str
    slice: tuple[str, str] | None = None  # its name and value
    outcome: str | None = None
    verdict_by: str | None = None
    diagnosis: str | None = None  # its kind, or ANY
    confusion: str | None = None
    correct_by_try: int | None = None  # counted from 1, in a row with feedback
    used: Literal["a tool", "a reprompt"] | None = None
    unjudged: bool = False
    correct_by_rules: bool = False
    before: str | None = None  # items dated in a month before this one, which is YYYY-MM
    after: str | None = None
    around: str | None = None  # those before this month beside those after it
    against: tuple[str, str] | None = None  # a task and a model: the items on which the two differ


@dataclass(frozen=True)
class Items:
    """Which items a number stands for: those that meet every condition that is set."""

    task: str
    ids: tuple[str, ...] = ()
    model: str | None = None  # whose answers to them are meant
    solved_by: Literal["any", "vote"] | None = None  # any of the model's repeats, or their vote
    slice: tuple[str, str] | None = None


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # what a number sorts by
    tags: tuple[str, ...] = ()
    answers: Answers | None = None
    items: Items | None = None

    @property
    def plain(self) -> str:
        return one_line(self.text) + (f" ({', '.join(self.tags)})" if self.tags else "")


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Cell]

    @property
    def numeric(self) -> bool:
        return any(cell.value is not None for cell in self.cells)


@dataclass(frozen=True)
class Table:
    title: str
    introduction: str
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    finding: str = ""
    scope: str = (
        ""  # such as "40 of 200 items", if it covers a part of a set; every format shows it
    )

    @property
    def scope_sentence(self) -> str:
        return f"Scored on {self.scope}." if self.scope else ""

    @property
    def lines(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


@dataclass(frozen=True)
class Appendix:
    """A benchmark's own tables, for the end of the report."""

    name: str
    title: str
    link: str  # its Markdown file, from the results folder
    tables: Sequence[Table]


def columns_of(lines: Sequence[dict[str, Cell]]) -> list[Column]:
    """Lines name their cells. A cell that a line lacks is blank."""
    names = dict.fromkeys(name for line in lines for name in line)
    return [Column(name, [line.get(name, Cell()) for line in lines]) for name in names]


def count_cell(count: int, answers: Answers | None = None) -> Cell:
    return Cell(f"{count:,}", count, answers=answers if count else None)
