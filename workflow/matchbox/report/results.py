"""Everything that the report is made from, read from a run's results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchbox.benchmarks.mathsticks.release.audit_tables import audit_tables
from matchbox.core.files import Json, read_json
from matchbox.core.table import Table
from matchbox.report.published import Published
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.row import Row


@dataclass(frozen=True)
class Results:
    folder: Path
    boards: Sequence[Leaderboard]
    records: dict[tuple[str, str], list[Json]]  # by task and row
    audit: Sequence[Table]

    @classmethod
    def read(cls, folder: Path, tasks: Sequence[str], audited: bool, published: Published) -> Self:
        boards = [
            Leaderboard.from_json(read_json(folder / task / "leaderboard.json"), published)
            for task in tasks
        ]
        records = {
            (board.task, row.model): read_json(folder / board.task / f"{row.model}.json")
            for board in boards
            for row in board.rows
        }
        audit = audit_tables(read_json(folder / "mathsticks" / "audit.json")) if audited else []
        return cls(folder, boards, records, audit)

    def rows(self) -> Iterator[tuple[Row, list[Json]]]:
        for board in self.boards:
            yield from ((row, self.records[board.task, row.model]) for row in board.rows)

    def picture(self, record: Json) -> bytes:
        return Path(self.folder, "mathsticks", "image", record["image"]).read_bytes()
