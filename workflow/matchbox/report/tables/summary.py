"""The summary: models by tasks, with a mean."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from matchbox.core.files import Json, plain, read_json, typed, write_json
from matchbox.core.table import Answers, Cell, Table, columns_of
from matchbox.core.wording import counted, percent, rounded
from matchbox.report.tables import notes
from matchbox.report.tables.leaderboard import MODEL, Leaderboard
from matchbox.report.tables.results import Line, Results
from matchbox.scoring.mean import Mean
from matchbox.scoring.ranking import Row, is_model

_FILE = "summary.json"
_METHOD = (
    "The mean weighs every task the same. Its 95% interval allows for tasks that share items, "
    "and for missing answers. Overlapping intervals are no test of a difference."
)
_NO_MEAN = "A row has a mean only if it took every task."


@dataclass(frozen=True)
class SummaryTask:
    name: str
    part_of_set: str | None
    is_sample: bool  # the few problems that come with matchbox, and not the real set

    @property
    def remarks(self) -> str:
        return ", ".join(filter(None, ["sample" * self.is_sample, self.part_of_set]))


@dataclass(frozen=True)
class Accuracy:
    value: float
    upper_bound: float  # if every missing answer were right

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(row.accuracy, row.accuracy_bounds[1])


@dataclass(frozen=True)
class SummaryRow:
    model: str
    kind: str
    marks: tuple[str, ...]
    accuracies: dict[str, Accuracy]  # by task
    mean: Mean | None


@dataclass(frozen=True)
class Summary:
    tasks: Sequence[SummaryTask]
    rows: Sequence[SummaryRow]

    @classmethod
    def of(cls, results: Results) -> Self | None:
        """None with fewer than two tasks."""
        boards = [board for board in results.boards if not results.tasks[board.task].diagnostic]
        # A task that only baselines or people took must not cost every model its mean.
        boards = [board for board in boards if any(r.is_model for r in board.rows)] or boards
        if len(boards) < 2:
            return None
        tasks = [
            SummaryTask(b.task, b.fullest.part_of_set, b.fullest.provenance["source"] == "sample")
            for b in boards
        ]
        lines = results.by_model(board.task for board in boards).values()
        return cls(tasks, sorted((_row(line, boards, results) for line in lines), key=_order))

    @classmethod
    def read(cls, results: Path) -> Self | None:
        path = results / _FILE
        return typed(cls, read_json(path)) if path.is_file() else None

    def write(self, results: Path) -> Path:
        write_json(results / _FILE, plain(self))
        return results / _FILE

    def is_of(self, rows: Iterable[Row]) -> bool:
        tasks = {task.name for task in self.tasks}
        own = {(t, row.model): found for row in self.rows for t, found in row.accuracies.items()}
        return own == {(r.task, r.model): Accuracy.of(r) for r in rows if r.task in tasks}

    @property
    def table(self) -> Table:
        return self._table(percent, MODEL, "Mean")

    @property
    def fractions(self) -> Table:
        """For a paper, with the headings and the units of summary.csv."""
        return self._table(lambda share: rounded(share, 3), "model", "mean")

    def _table(self, shown: Callable[[float], str], model: str, mean: str) -> Table:
        def cell(found: Accuracy | Mean | None, answers: Answers) -> Cell:
            if found is None:
                return Cell("–")
            text = "≥" * (found.upper_bound > found.value) + shown(found.value)
            return Cell(text, found.value, answers=answers)

        def line(row: SummaryRow) -> Iterator[tuple[str, Cell]]:
            yield model, Cell(row.model, tags=row.marks)
            for task in self.tasks:
                heading = _column(task.name) + f" ({task.remarks})" * bool(task.remarks)
                yield heading, cell(row.accuracies.get(task.name), Answers(task.name, row.model))
            yield mean, cell(row.mean, of_all := Answers(None, row.model))
            ends = row.mean.ci95 if row.mean else ()
            text = " to ".join(map(shown, ends))
            yield "95% interval", Cell(text, ends[0], answers=of_all) if ends else Cell("–")

        found = [accuracy for row in self.rows for accuracy in row.accuracies.values()]
        applies = {
            _METHOD: True,
            _NO_MEAN: any(row.mean is None for row in self.rows),
            notes.BOUNDS: any(accuracy.upper_bound > accuracy.value for accuracy in found),
        }
        introduction = f"Each row's accuracy on {counted(len(self.tasks), 'task')}, and their mean."
        table = Table("Summary", introduction, columns_of([dict(line(row)) for row in self.rows]))
        return replace(table, notes=[note for note in applies if applies[note]])

    @property
    def csv_lines(self) -> list[Json]:
        return [dict(self._csv_line(row)) for row in self.rows]

    def _csv_line(self, row: SummaryRow) -> Iterator[tuple[str, object]]:
        yield "model", row.model
        for task in self.tasks:
            found = row.accuracies.get(task.name)
            yield _column(task.name), found and found.value
        yield "mean", row.mean and row.mean.value
        ends = row.mean.ci95 if row.mean else (None, None)
        yield from zip(("mean_ci95_low", "mean_ci95_high"), ends, strict=True)
        yield "mean_upper_bound", row.mean and row.mean.upper_bound
        yield "marks", "; ".join(row.marks)
        yield "part_of_set", "; ".join(f"{t.name}: {t.remarks}" for t in self.tasks if t.remarks)


def _column(task: str) -> str:
    """Keeps a data set named `mean` from taking that column's place."""
    name = task.lower()
    taken = name in ("model", "mean", "marks", "part_of_set") or name.startswith("mean_")
    return f"task {task}" if taken else task


def _row(line: Line, boards: Sequence[Leaderboard], results: Results) -> SummaryRow:
    rows = list(line.rows.values())
    same_tasks = all(
        board.task in line.rows and line.rows[board.task].items == board.fullest.items
        for board in boards
    )
    return SummaryRow(
        line.name.text,
        rows[0].kind,
        (*line.name.tags, *_unread(rows)),
        {row.task: Accuracy.of(row) for row in rows},
        Mean.of([results.item_scores(row) for row in rows]) if same_tasks else None,
    )


def _unread(rows: Sequence[Row]) -> Iterator[str]:
    """The summary has no column for outcomes, so a score that is mostly about form says so."""
    for outcome, words in (("no_answer", "no answer"), ("truncated", "cut off")):
        if tasks := [row.task for row in rows if 2 * row.outcomes[outcome] > row.total]:
            yield f"mostly {words} in {', '.join(tasks)}"


def _order(row: SummaryRow) -> tuple[bool, float, str]:
    return not is_model(row.kind), -row.mean.value if row.mean else 1, row.model
