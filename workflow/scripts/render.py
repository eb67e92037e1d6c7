"""Give the selected puzzles their pictures in one style."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.pictures.gathering import gather_pictures
from matchbox.benchmarks.mathsticks.sets.selection import Source
from matchbox.core.files import read_jsonl
from matchbox.pipeline.stage import JobResult, run_stage


def main(subset: Path, source: Source, style: str, output: Path) -> JobResult:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(subset)]
    return JobResult(read=gather_pictures(puzzles, source, style, output))


if __name__ == "__main__":
    run_stage(main)
