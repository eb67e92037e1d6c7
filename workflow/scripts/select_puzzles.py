"""Select the puzzles that models are asked."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.release.contents import draw_subset
from matchbox.core.files import read_jsonl, write_jsonl
from matchbox.core.selection import spread_evenly
from matchbox.pipeline.stage import run_stage


def main(
    pool: Path, output: Path, source: str, seed: int, asked_per_level: int | None, limit: int | None
) -> None:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(pool)]
    if source == "release" and asked_per_level:
        puzzles = draw_subset(puzzles, seed, asked_per_level)
    levels = [[p for p in puzzles if p.level == level][:asked_per_level] for level in (1, 2, 3, 4)]
    kept = {puzzle.id for level in levels for puzzle in level}
    subset = spread_evenly([p for p in puzzles if p.id in kept], lambda p: p.level, limit)
    if source in ("generated", "release"):
        subset.sort(key=lambda puzzle: (puzzle.level, puzzle.id))
    write_jsonl(output, (puzzle.to_record() for puzzle in subset))


if __name__ == "__main__":
    run_stage(main)
