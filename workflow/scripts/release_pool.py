"""Take the release's puzzles as the pool."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.core.files import write_jsonl
from matchbox.pipeline.stage import run_stage


def main(bench: Path, output: Path) -> None:
    write_jsonl(output, (puzzle.to_record() for puzzle in read_puzzles(bench)))


if __name__ == "__main__":
    run_stage(main)
