"""Draw the seeded pool from all generated puzzles."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.generation.sampling import sample_pool
from matchbox.core.files import write_jsonl
from matchbox.pipeline.stage import run_stage


def main(puzzles: Path, output: Path, seed: int, pool_per_level: int) -> None:
    pool = sample_pool(puzzles, seed, pool_per_level)
    write_jsonl(output, (puzzle.to_record() for puzzle in pool))


if __name__ == "__main__":
    run_stage(main)
