"""`matchbox score`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.benchmarks.mathsticks.puzzle_sets import read_puzzles
from matchbox.cli.options import check_output
from matchbox.core.files import write_json
from matchbox.report.tables.terminal import score_table
from matchbox.scoring.predictions import read_predictions
from matchbox.scoring.puzzles import score_predictions
from matchbox.scoring.task import describe_task


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--pred", type=Path, required=True, metavar="FILE", help="JSON or JSONL predictions")
    add("--label", type=Path, metavar="FILE", help="the puzzles; default: those in --pred")
    add("--output", type=Path, metavar="FILE", help="write the score here, as JSON")
    add("--rule", choices=["published", "board"], default="published", help="default: published")


def main(options: Namespace) -> int:
    if options.output:
        check_output(options.output, options.pred, options.label)
    predictions = read_predictions(options.pred, options.label and read_puzzles(options.label))
    items = [puzzle.to_record() for puzzle in predictions.puzzles]
    task = describe_task("mathsticks", (options.label or options.pred).name, items)
    name = predictions.model or options.pred.stem
    row = {"name": name, "kind": "imported", "imported_from": options.pred.name}
    scores = {
        rule: score_predictions(predictions, rule, task, row)[1] for rule in ("published", "board")
    }
    if options.output:
        write_json(options.output, scores[options.rule])
    print(score_table([scores[options.rule]]), end="\n\n")
    for rule, score in scores.items():
        shown = " (the table above)" if rule == options.rule else ""
        print(f"{rule} rule: {score['correct']}/{score['total']}, {score['accuracy']:.1%}{shown}")
    for note in predictions.notes:
        print(f"note: {note}")
    return 0
