"""`matchbox score`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.benchmarks.mathsticks.items import as_item
from matchbox.benchmarks.mathsticks.puzzle_files import puzzles_in_predictions, read_puzzles
from matchbox.cli.options import check_output
from matchbox.core.files import write_json
from matchbox.core.task import Description, Task
from matchbox.report.tables.terminal import score_table
from matchbox.scoring.provenance import Entrant, Setup
from matchbox.scoring.scorer import Scorer


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--pred", type=Path, required=True, metavar="FILE", help="JSON or JSONL predictions")
    add("--label", type=Path, metavar="FILE", help="the puzzles; default: those in --pred")
    add("--output", type=Path, metavar="FILE", help="write the score here, as JSON")
    add("--rule", choices=["published", "board"], default="published", help="default: published")


def main(options: Namespace) -> int:
    if options.output:
        check_output(options.output, options.pred, options.label)
    puzzles = read_puzzles(options.label) if options.label else puzzles_in_predictions(options.pred)
    items, source = list(map(as_item, puzzles)), (options.label or options.pred).name
    entrant = Entrant("", "imported", imported_from=options.pred.name)
    scores = {}
    for rule in ("published", "board"):
        task = Task("mathsticks", "mathsticks", "MathSticks", source, rule, "level")
        scorer = Scorer(task, items, Setup.of(task, items, Description("")))
        scores[rule] = scorer.of_file(entrant, options.pred).score()
    if options.output:
        write_json(options.output, scores[options.rule])
    print(score_table([scores[options.rule]]), end="\n\n")
    for rule, score in scores.items():
        shown = " (the table above)" if rule == options.rule else ""
        print(f"{rule} rule: {score['correct']}/{score['total']}, {score['accuracy']:.1%}{shown}")
    for note in scores[options.rule]["notes"]:
        print(f"note: {note}")
    return 0
