"""Everything that the report is made from, read from a run's results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchbox.benchmarks.interface import Comparison
from matchbox.core.files import read_json, typed
from matchbox.core.table import Appendix
from matchbox.core.task import Task
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.records import Record, read_records
from matchbox.scoring.row import Row


@dataclass(frozen=True)
class RecordFiles:
    """A row's records by its task and name. Each access reads the file: they may not all fit."""

    folder: Path

    def __getitem__(self, row: tuple[str, str]) -> list[Record]:
        task, model = row
        return read_records(self.folder / task / f"{model}.json")


@dataclass(frozen=True)
class Results:
    tasks: dict[str, Task]
    boards: Sequence[Leaderboard]
    records: RecordFiles
    comparisons: Sequence[Comparison]
    appendices: Sequence[Appendix]

    @classmethod
    def read(
        cls,
        folder: Path,
        tasks: Sequence[Task],
        comparisons: Sequence[Comparison],
        appendices: Sequence[Path],
    ) -> Self:
        boards = [
            Leaderboard.from_json(read_json(folder / task.name / "leaderboard.json"))
            for task in tasks
        ]
        extras = [typed(Appendix, read_json(path)) for path in appendices]
        by_name = {task.name: task for task in tasks}
        return cls(by_name, boards, RecordFiles(folder), comparisons, extras)

    @property
    def credits(self) -> list[str]:
        credits = (board.rows[0].provenance["credit"] for board in self.boards)
        return list(dict.fromkeys(filter(None, credits)))

    def rows(self) -> Iterator[tuple[Row, list[Record]]]:
        for board in self.boards:
            yield from ((row, self.records[board.task, row.model]) for row in board.rows)
