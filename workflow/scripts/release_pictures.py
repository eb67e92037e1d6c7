"""Copy the release's own pictures of the selected puzzles."""

import shutil
from pathlib import Path

from matchbox.files import read_jsonl
from matchbox.stage import run_stage
from matchbox.sticks.puzzle import Puzzle
from matchbox.sticks.puzzle_sets import find_picture


def main(subset: Path, pictures: Path, output: Path) -> None:
    for puzzle in map(Puzzle.from_record, read_jsonl(subset)):
        copy = output / puzzle.image
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(find_picture(puzzle, pictures), copy)


if __name__ == "__main__":
    run_stage(main)
