"""Take the puzzles of the release, or of a user's file, as the pool."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.benchmarks.mathsticks.sets.selection import Source
from matchbox.core.files import write_jsonl
from matchbox.pipeline.stage import run_stage


def main(source: Source, max_moves: int, output: Path) -> None:
    assert source.pool
    write_jsonl(output, (puzzle.to_record() for puzzle in read_puzzles(source.pool, max_moves)))


if __name__ == "__main__":
    run_stage(main)
