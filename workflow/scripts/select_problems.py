"""Load ArXiv-Math's problems, and select those that models are asked."""

import sys
from dataclasses import asdict
from pathlib import Path

from matchbox.benchmarks.dataset.problems import keep_subsets, read_problems
from matchbox.benchmarks.dataset.sources import hub_files, local_files
from matchbox.core.files import Json, write_jsonl
from matchbox.core.selection import spread_evenly
from matchbox.graders.boxed import gold_problem
from matchbox.pipeline.stage import run_stage


def main(output: Path, settings: Json) -> None:
    source = settings["source"]
    files = hub_files(settings["extra_datasets"]) if source == "hub" else local_files(source)
    problems = keep_subsets(read_problems(files), settings["subsets"])
    problems = spread_evenly(problems, lambda problem: problem.subset, settings["limit"])
    for problem in problems:
        if cause := gold_problem(problem.answer):
            print(
                f"warning: the gold answer of {problem.id} cannot be parsed, so only the same "
                f"text will match it: {cause}",
                file=sys.stderr,
            )
    write_jsonl(output, map(asdict, problems))


if __name__ == "__main__":
    run_stage(main)
