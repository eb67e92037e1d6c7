"""Copy the selected puzzles' pictures from their source, and draw those that it lacks."""

import sys
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.pictures.gathering import gather_pictures
from matchbox.benchmarks.mathsticks.puzzle_files import embedded_pictures
from matchbox.benchmarks.mathsticks.sets.source import Source
from matchbox.core.errors import MatchboxError
from matchbox.core.files import read_jsonl
from matchbox.core.wording import counted
from matchbox.pipeline.receipts import Footprint
from matchbox.pipeline.stage import run_stage


def main(subset: Path, source: Source, output: Path) -> Footprint:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(subset)]
    ids, folders = {puzzle.id for puzzle in puzzles}, source.picture_folders
    embedded = dict(embedded_pictures(source.pool, ids)) if source.pool else {}
    gathered = gather_pictures(puzzles, output, folders, embedded)
    if folders and gathered.drawn:
        lacks = f"{source.name} lacks {len(gathered.drawn):,} of {counted(len(ids), 'picture')}"
        example = f"such as {gathered.drawn[0].image} in {' or '.join(map(str, folders))}"
        # Our artwork among the release's would change its scores.
        if source.kind == "release":
            raise MatchboxError(f"this copy of the {lacks}, {example}")
        print(f"note: {lacks}, {example}; matchbox drew them", file=sys.stderr)
    return Footprint(read=gathered.looked_at)


if __name__ == "__main__":
    run_stage(main)
