"""Write report.html."""

from pathlib import Path

from matchbox.benchmarks.interface import Comparison
from matchbox.core.files import write_text
from matchbox.core.task import Task
from matchbox.pipeline.stage import run_stage
from matchbox.report.html.page import page
from matchbox.report.results import Results


def main(
    folder: Path, tasks: list[Task], comparisons: list[Comparison], appendices: list[Path]
) -> None:
    write_text(folder / "report.html", page(Results.read(folder, tasks, comparisons, appendices)))


if __name__ == "__main__":
    run_stage(main)
