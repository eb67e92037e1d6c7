"""Copy the release's own pictures of the selected puzzles."""

import shutil
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.puzzle_sets import find_picture
from matchbox.core.files import read_jsonl
from matchbox.pipeline.stage import run_stage


def main(subset: Path, pictures: Path, output: Path) -> None:
    for puzzle in map(Puzzle.from_record, read_jsonl(subset)):
        copy = output / puzzle.image
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(find_picture(puzzle, pictures), copy)


if __name__ == "__main__":
    run_stage(main)
