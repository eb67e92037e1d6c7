"""Take the release's puzzles as the pool."""

from pathlib import Path

from matchbox.files import write_jsonl
from matchbox.stage import run_stage
from matchbox.sticks.puzzle_sets import read_puzzles


def main(bench: Path, output: Path) -> None:
    write_jsonl(output, (puzzle.to_record() for puzzle in read_puzzles(bench)))


if __name__ == "__main__":
    run_stage(main)
