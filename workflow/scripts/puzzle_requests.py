"""Write one regime's requests, and the description of what they ask."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.puzzle_task import puzzle_task
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.core.files import Json, read_jsonl, sha256, write_json
from matchbox.core.request import write_requests
from matchbox.pipeline.stage import run_stage


def main(subset: Path, pictures: Path, requests: Path, task: Path, settings: Json) -> None:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(subset)]
    asked, description = puzzle_task(
        puzzles, pictures, *(settings[key] for key in ("regime", "source", "prompt", "template"))
    )
    write_requests(requests, asked)
    is_public_subset = sha256(subset.read_bytes()) == release.SHA256[release.SUBSET]
    write_json(task, description | {"release_subset": is_public_subset})


if __name__ == "__main__":
    run_stage(main)
