"""Score one model's or baseline's replies on ArXiv-Math."""

from functools import partial
from pathlib import Path

from matchbox.scoring.score import summarise

from matchbox.core.files import Json, read_json, read_jsonl, write_json
from matchbox.core.reply import read_samples
from matchbox.graders.boxed import grade_boxed, same_answer
from matchbox.pipeline.stage import run_stage
from matchbox.scoring.records import Item, score_records


def main(
    problems: Path, task: Path, replies: list[Path], records: Path, score: Path, settings: Json
) -> None:
    items = [
        Item(item["id"], item, {"subset": item["subset"]}, partial(grade_boxed, item["answer"]))
        for item in read_jsonl(problems)
    ]
    scored = score_records(items, read_samples(replies), settings["repeats"], settings["row"])
    write_json(records, scored)
    description = read_json(task) | {"scoring": "equivalence"}
    write_json(score, summarise(scored, description, settings["row"], same_answer=same_answer))


if __name__ == "__main__":
    run_stage(main)
