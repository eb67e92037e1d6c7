"""`matchbox eval`."""

import json
import os
import re
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.benchmarks.mathsticks.puzzle_task import puzzle_task
from matchbox.benchmarks.mathsticks.templates import choose_template
from matchbox.cli.options import add_configfile, check_output
from matchbox.config.model import KEY_VARIABLES
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, write_json, write_jsonl
from matchbox.core.request import write_requests
from matchbox.core.selection import spread_evenly
from matchbox.models.evaluation import Evaluation
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.launcher import launch, read_scores
from matchbox.pipeline.plan import describe_model
from matchbox.pipeline.shortfall import EXIT_INCOMPLETE, summary
from matchbox.report.tables.terminal import score_table
from matchbox.scoring.puzzles import puzzle_items
from matchbox.scoring.records import score_records
from matchbox.scoring.score import summarise


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    add = parser.add_argument
    add("--model", required=True, help="the API's id for the model")
    add("--api-url", metavar="URL", help="default: $BASE_URL, $OPENAI_BASE_URL, then OpenAI")
    add("--api-key", metavar="KEY", help="default: $API_KEY, $OPENAI_API_KEY, then none")
    add("--datasets", nargs="+", choices=["mathsticks", "arxivmath"], help="default: both")
    add("--limit", type=int, metavar="N", help="items per benchmark")
    add("--with-text", action="store_true", help="give the equation beside the picture")
    add("--params", "--generation-config", metavar="JSON", help="such as '{\"temperature\": 0.7}'")
    add("--concurrency", "--eval-batch-size", type=int, metavar="N", help="default: 16")
    add("--stream", action="store_true", help="stream the replies")
    add = parser.add_argument_group("on your own puzzle set, in place of --datasets").add_argument
    add("--input", type=Path, metavar="FILE", help="puzzles, in the release's form")
    add("--image-dir", type=Path, metavar="DIR", help="the folder that `image` is relative to")
    add("--output", type=Path, metavar="FILE", help="write the predictions here")


def main(options: Namespace) -> int:
    if options.api_key:
        os.environ[KEY_VARIABLES[0]] = options.api_key
    own_set = (options.input, options.image_dir, options.output)
    if any(own_set):
        if not all(own_set) or options.datasets:
            raise MatchboxError("give --input, --image-dir and --output together, or --datasets")
        return _evaluate_puzzle_set(options, load_config(options.configfile, _overrides(options)))
    plan, status = launch(options.configfile, _overrides(options), ["--quiet", "rules", "host"])
    print(score_table(read_scores(plan)))
    print(f"\nThe report is {plan.config.results / 'report.html'}")
    return status


def _overrides(options: Namespace) -> Json:
    try:
        params = json.loads(options.params or "{}")
    except ValueError as error:
        raise MatchboxError(f"--params is not valid JSON: {error}") from None
    model = {
        "name": re.sub(r"[^\w.+:@-]+", "-", options.model, flags=re.ASCII).lstrip("_.+:@-")[-100:],
        "model": options.model,
        "base_url": options.api_url,
        "params": params,
        "concurrency": options.concurrency,
        "stream": options.stream,
    }
    no_key = {} if any(map(os.getenv, KEY_VARIABLES)) else {"api_key_env": None}
    return _given(
        {
            "models": [_given(model) | no_key],
            "benchmarks": options.datasets,
            "limit": options.limit,
            "mathsticks": {"regimes": ["text"]} if options.with_text else None,
        }
    )


def _given(settings: Json) -> Json:
    return {key: value for key, value in settings.items() if value is not None}


def _evaluate_puzzle_set(options: Namespace, config: Config) -> int:
    check_output(options.output, options.input)
    (model,) = config.models
    regime, rule = "text" if options.with_text else "visual", config.mathsticks.scoring
    puzzles = spread_evenly(read_puzzles(options.input), lambda puzzle: puzzle.level, config.limit)
    requests, task = puzzle_task(
        puzzles, options.image_dir, regime, options.input.name, **choose_template(config, regime)
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_requests(path := Path(scratch, "requests.jsonl").resolve(), requests)
        evaluation = Evaluation(model, config.store, task["task"], path, config.repeats)
        evaluation.buy(config.retry)
        row = describe_model(model)
        items = puzzle_items(puzzles, rule)
        records = score_records(items, evaluation.samples(), config.repeats, row)
        shortfalls = evaluation.shortfalls()
    write = write_json if options.output.suffix.lower() == ".json" else write_jsonl
    write(options.output, records)
    print(score_table([summarise(records, task | {"scoring": rule}, row)]))
    print(f"\nScored by the {rule} rule. The predictions are in {options.output}")
    if shortfalls:
        print(summary(shortfalls), file=sys.stderr)
    return EXIT_INCOMPLETE if shortfalls else 0
