"""Write ArXiv-Math's requests, and the description of what they ask."""

from pathlib import Path

from matchbox.scoring.task import describe_task

from matchbox.benchmarks.dataset.problems import PROMPT, Problem
from matchbox.core.files import Json, read_jsonl, write_json
from matchbox.core.request import Request, write_requests
from matchbox.pipeline.stage import run_stage


def main(problems: Path, requests: Path, task: Path, settings: Json) -> None:
    items = list(read_jsonl(problems))
    asked = [Request(item["id"], Problem(**item).prompt) for item in items]
    write_requests(requests, asked)
    source = Path(settings["source"]).name
    write_json(task, describe_task("arxivmath", source, items, asked, "standard", PROMPT))


if __name__ == "__main__":
    run_stage(main)
