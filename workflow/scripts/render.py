"""Draw the selected puzzles."""

from pathlib import Path

from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.core.files import read_jsonl
from matchbox.pipeline.stage import run_stage


def main(subset: Path, output: Path) -> None:
    for record in read_jsonl(subset):
        picture = output / record["image"]
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(render_png(record["problem"]))


if __name__ == "__main__":
    run_stage(main)
