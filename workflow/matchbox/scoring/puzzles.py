"""Score MathSticks puzzles."""

from collections.abc import Sequence
from functools import partial

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board_rule import grade_moves
from matchbox.benchmarks.mathsticks.release.published_rule import grade_published
from matchbox.benchmarks.mathsticks.transcription import grade_reading
from matchbox.core.files import Json
from matchbox.core.verdict import Verdict
from matchbox.scoring.predictions import Predictions
from matchbox.scoring.records import Item, score_records
from matchbox.scoring.score import summarise


def _grade(puzzle: Puzzle, rule: str, response: str) -> Verdict:
    if rule == "published":
        return grade_published(puzzle, response)
    grade = grade_reading if rule == "transcription" else grade_moves
    return grade(puzzle.problem, response)


def puzzle_items(puzzles: Sequence[Puzzle], rule: str) -> list[Item]:
    """`rule` is board, published or, for the `read` regime, transcription."""
    return [
        Item(puzzle.id, puzzle.to_record(), puzzle.slices(), partial(_grade, puzzle, rule))
        for puzzle in puzzles
    ]


def score_predictions(
    predictions: Predictions, rule: str, task: Json, row: Json
) -> tuple[list[Json], Json]:
    """The records and the score of answers made elsewhere, where we did not see what was shown."""
    shown = "release" if row["imported_from"] == "release" else "unknown"
    task = task | {"prompt": shown, "pictures": shown, "scoring": rule}
    task |= {"prompt_sha256": None, "pictures_sha256": None}
    row = row | {"params": predictions.params}
    items = puzzle_items(predictions.puzzles, rule)
    records = score_records(items, predictions.samples, predictions.repeats, row)
    return records, summarise(records, task, row, predictions.notes)
