"""`matchbox review`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.cli.options import add_configfile, check_output
from matchbox.core.errors import MatchboxError
from matchbox.core.wording import counted
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.scoring.records import read_records
from matchbox.scoring.review import add_doubts, doubts

DEFAULT = Path("data/overrides.csv")


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE",
        help=f"a CSV file, whose lines are kept; default: the config's `overrides`, or {DEFAULT}",
    )


def main(options: Namespace) -> int:
    config = load_config(options.configfile)
    output = options.output or config.overrides or DEFAULT
    check_output(output)
    plan = Plan(config.model_copy(update={"overrides": None}))  # the file may not be there yet
    files = [
        (task, path) for task in plan.tasks.values() for path in plan.row_files(task.name, ".json")
    ]
    if missing := [path for _, path in files if not path.is_file()]:
        raise MatchboxError(f"{missing[0]} is not there yet; run the workflow first")
    found = doubts((task, read_records(path)) for task, path in files)
    added = add_doubts(output, found)
    print(f"Added {counted(added, 'answer')} to {output}, of {len(found)} in doubt.")
    if added:
        named = "" if output == config.overrides else f", set `overrides: {output}`"
        print(f"Put true or false under `correct`{named}, and run again.")
    return 0
