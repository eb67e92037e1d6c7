"""Write one regime's requests, and the description of what they ask."""

from pathlib import Path

from matchbox.files import Json, read_jsonl, sha256, write_json
from matchbox.models.request import write_requests
from matchbox.puzzle_task import puzzle_task
from matchbox.stage import run_stage
from matchbox.sticks import release
from matchbox.sticks.puzzle import Puzzle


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
