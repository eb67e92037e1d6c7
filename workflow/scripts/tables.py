"""Write what covers every task but the page: the leaderboard, its plot and the per-item table."""

from pathlib import Path

from matchbox.benchmarks.interface import Comparison
from matchbox.core.files import write_text
from matchbox.core.task import Task
from matchbox.pipeline.stage import run_stage
from matchbox.report.paper.plots import accuracy_svg
from matchbox.report.results import Results
from matchbox.report.tables.item_table import item_lines, item_schema, write_csv, write_parquet
from matchbox.report.tables.overview import overview


def main(
    folder: Path,
    tasks: list[Task],
    comparisons: list[Comparison],
    appendices: list[Path],
    columns: list[tuple[str, str]],
) -> None:
    results = Results.read(folder, tasks, comparisons, appendices)
    write_text(folder / "leaderboard.md", overview(results))
    write_text(folder / "leaderboard.svg", accuracy_svg(results.boards))
    schema = item_schema(dict(columns))
    lines = [line for row, records in results.rows() for line in item_lines(schema, row, records)]
    write_csv(folder / "items.csv", schema, lines)
    write_parquet(folder / "items.parquet", schema, lines)


if __name__ == "__main__":
    run_stage(main)
