"""Draw the selected puzzles."""

from pathlib import Path

from matchbox.files import read_jsonl
from matchbox.stage import run_stage
from matchbox.sticks.drawing import render_png


def main(subset: Path, output: Path) -> None:
    for record in read_jsonl(subset):
        picture = output / record["image"]
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(render_png(record["problem"]))


if __name__ == "__main__":
    run_stage(main)
