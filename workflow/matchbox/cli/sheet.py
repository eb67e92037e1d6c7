"""`matchbox sheet`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.benchmarks.mathsticks import planning
from matchbox.benchmarks.mathsticks.sheet.page import write_sheet
from matchbox.cli.options import add_configfile, check_output
from matchbox.core.errors import MatchboxError
from matchbox.core.wording import counted
from matchbox.pipeline.configuration import load_config


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="FILE", help="the page to write, as HTML")
    add(
        "--task",
        help="such as mathsticks-hard or mathsticks/visual-dark; default: the config's first",
    )


def main(options: Namespace) -> int:
    config = load_config(options.configfile)
    names = [info.name for info in planning.available_benchmarks(config)]
    first = next((name for name in config.benchmarks or () if name in names), names[0])
    name, _, way = (options.task or first).partition("/")
    if name not in names:
        raise MatchboxError(f"--task should start with {' or '.join(names)}")
    benchmark = planning.plan(name, config, with_imports=False)
    tasks = {planned.task.name: planned for planned in benchmark.planned_tasks}
    if way and options.task not in tasks:
        raise MatchboxError(
            f"the config has no task {options.task}, only {', '.join(tasks)}; "
            "add its regime to mathsticks.regimes, or its style to mathsticks.styles"
        )
    planned = tasks.get(options.task) or min(tasks.values(), key=lambda p: p.task.diagnostic)
    check_output(options.output, *options.configfile, *benchmark.sources)
    count = write_sheet(
        options.output, planned, benchmark.stages["settings"], benchmark.stages["source"]
    )
    print(
        f"Wrote {counted(count, 'puzzle')} of {planned.task.name} to {options.output}. "
        f"Put the files that people save in a folder, and list it under {name}.import_results."
    )
    return 0
