"""Score a file of answers that was made elsewhere."""

import sys
from pathlib import Path

from matchbox.scoring.puzzles import score_predictions

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.core.files import Json, read_json, read_jsonl, write_json
from matchbox.pipeline.stage import run_stage
from matchbox.scoring.imports import read_predictions


def main(
    subset: Path, task: Path, answers: Path, records: Path, score: Path, settings: Json
) -> None:
    puzzles = [Puzzle.from_record(record) for record in read_jsonl(subset)]
    predictions = read_predictions(answers, puzzles)
    scored, summary = score_predictions(
        predictions, settings["scoring"], read_json(task), settings["row"]
    )
    write_json(records, scored)
    write_json(score, summary)
    for note in predictions.notes:
        print(f"{settings['row']['name']}: {note}", file=sys.stderr)


if __name__ == "__main__":
    run_stage(main)
