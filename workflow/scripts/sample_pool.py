"""Draw the seeded pool from all generated puzzles."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.generation.sampling import sample_pool
from matchbox.core.files import Json, write_jsonl
from matchbox.pipeline.stage import run_stage


def main(puzzles: Path, output: Path, settings: Json) -> None:
    pool = sample_pool(puzzles, settings["seed"], settings["pool_per_level"])
    write_jsonl(output, (puzzle.to_record() for puzzle in pool))


if __name__ == "__main__":
    run_stage(main)
