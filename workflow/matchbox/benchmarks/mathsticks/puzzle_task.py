"""Turn puzzles into one regime's requests."""

from collections.abc import Sequence
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.prompts import fill
from matchbox.benchmarks.mathsticks.puzzle_sets import find_picture
from matchbox.core.files import Json
from matchbox.core.request import Request
from matchbox.scoring.task import describe_task


def puzzle_task(
    puzzles: Sequence[Puzzle], pictures: Path, regime: str, source: str, prompt: str, template: str
) -> tuple[list[Request], Json]:
    """The requests, and the description of what they ask."""

    def request(puzzle: Puzzle) -> Request:
        text = fill(template, puzzle.problem) if regime in ("text", "symbolic") else template
        if regime == "symbolic":
            return Request(puzzle.id, text)
        return Request.with_image(puzzle.id, text, find_picture(puzzle, pictures))

    requests = list(map(request, puzzles))
    items = [puzzle.to_record() for puzzle in puzzles]
    return requests, describe_task(
        f"mathsticks/{regime}", source, items, requests, prompt, template
    )
