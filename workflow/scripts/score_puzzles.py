"""Score one model's or baseline's replies in one regime."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.core.files import Json, read_json, read_jsonl, write_json
from matchbox.core.reply import read_samples
from matchbox.pipeline.stage import run_stage
from matchbox.scoring.puzzles import puzzle_items
from matchbox.scoring.records import score_records
from matchbox.scoring.score import summarise


def main(
    subset: Path, task: Path, replies: list[Path], records: Path, score: Path, settings: Json
) -> None:
    rule, row = settings["scoring"], settings["row"]
    items = puzzle_items([Puzzle.from_record(record) for record in read_jsonl(subset)], rule)
    scored = score_records(items, read_samples(replies), settings["repeats"], row)
    write_json(records, scored)
    write_json(score, summarise(scored, read_json(task) | {"scoring": rule}, row))


if __name__ == "__main__":
    run_stage(main)
