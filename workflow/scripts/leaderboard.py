"""Rank one task's rows."""

from dataclasses import replace
from pathlib import Path

from matchbox.core.files import read_json, write_json, write_text
from matchbox.core.wording import METHOD
from matchbox.pipeline.stage import run_stage
from matchbox.report.tables.details import group_tables
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.markdown import body, document, section
from matchbox.scoring.ranking import rank
from matchbox.scoring.records import read_records


def main(scores: list[Path], records: list[Path], json: Path, markdown: Path) -> None:
    files = {path.stem: path for path in records}
    entries = rank(list(map(read_json, scores)), lambda name: read_records(files[name]))
    write_json(json, entries)
    board = Leaderboard.from_json(entries)
    groups = [section(replace(table, notes=())) for table in group_tables(board)]
    write_text(markdown, document(board.title, body(board.table), METHOD, *groups))


if __name__ == "__main__":
    run_stage(main)
