"""Copy the release's own pictures of the selected puzzles."""

import shutil
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.puzzle_files import find_picture
from matchbox.core.files import read_jsonl
from matchbox.pipeline.receipts import Footprint
from matchbox.pipeline.stage import run_stage


def main(subset: Path, pictures: Path, output: Path) -> Footprint:
    puzzles = map(Puzzle.from_record, read_jsonl(subset))
    copies = {output / puzzle.image: find_picture(puzzle, pictures) for puzzle in puzzles}
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    return Footprint(read=list(copies.values()))


if __name__ == "__main__":
    run_stage(main)
