"""Select the puzzles that models are asked."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.release.contents import draw_subset
from matchbox.core.files import read_jsonl, write_jsonl
from matchbox.core.selection import spread_evenly
from matchbox.pipeline.stage import run_stage


def main(
    pool: Path, output: Path, source: str, seed: int, per_level: int, limit: int | None
) -> None:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(pool)]
    if source == "release":
        puzzles = draw_subset(puzzles, seed, per_level)
    size = min(per_level * 4, limit or len(puzzles))
    subset = spread_evenly(puzzles, lambda puzzle: puzzle.level, size)
    subset.sort(key=lambda puzzle: (puzzle.level, puzzle.id))
    write_jsonl(output, (puzzle.to_record() for puzzle in subset))


if __name__ == "__main__":
    run_stage(main)
