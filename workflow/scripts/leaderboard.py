"""Rank one task's rows."""

from pathlib import Path

from matchbox.core.files import read_json, write_json, write_text
from matchbox.core.wording import METHOD
from matchbox.pipeline.stage import run_stage
from matchbox.report.published import Published
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.markdown import body, document
from matchbox.scoring.ranking import rank


def main(
    scores: list[Path], records: list[Path], published: Path, json: Path, markdown: Path
) -> None:
    figures = Published.read(published)
    rows = [score | {"provider": figures.provider(score)} for score in map(read_json, scores)]
    files = {path.stem: path for path in records}
    entries = rank(rows, lambda name: read_json(files[name]))
    write_json(json, entries)
    board = Leaderboard.from_json(entries, figures)
    write_text(markdown, document(board.title, body(board.table), METHOD))


if __name__ == "__main__":
    run_stage(main)
