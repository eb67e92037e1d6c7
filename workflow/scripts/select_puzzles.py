"""Select the puzzles that models are asked."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.sets.selection import Criteria, Source, subset_of
from matchbox.core.files import read_jsonl, write_json, write_jsonl
from matchbox.pipeline.stage import run_stage


def main(
    pool: Path,
    output: Path,
    size: Path,
    source: Source,
    criteria: Criteria,
    seed: int,
    asked_per_level: int | None,
    limit: int | None,
) -> None:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(pool)]
    subset = subset_of(puzzles, source.kind, criteria, seed, asked_per_level, limit)
    write_jsonl(output, (puzzle.to_record() for puzzle in subset.puzzles))
    write_json(size, {"set_size": subset.set_size})


if __name__ == "__main__":
    run_stage(main)
