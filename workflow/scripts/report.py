"""Write what covers every task: the leaderboard and its plot, the page and the per-item table."""

from pathlib import Path

from matchbox.core.files import Json, write_text
from matchbox.pipeline.stage import run_stage
from matchbox.report.html.page import page
from matchbox.report.paper.plots import accuracy_svg
from matchbox.report.published import Published
from matchbox.report.results import Results
from matchbox.report.tables.item_table import item_lines, write_csv, write_parquet
from matchbox.report.tables.overview import overview


def main(folder: Path, published: Path, settings: Json) -> None:
    figures = Published.read(published)
    results = Results.read(folder, settings["tasks"], settings["audited"], figures)
    write_text(folder / "leaderboard.md", overview(results))
    write_text(folder / "leaderboard.svg", accuracy_svg(results.boards))
    write_text(folder / "report.html", page(results))
    lines = [line for row, records in results.rows() for line in item_lines(row, records)]
    write_csv(folder / "items.csv", lines)
    write_parquet(folder / "items.parquet", lines)


if __name__ == "__main__":
    run_stage(main)
