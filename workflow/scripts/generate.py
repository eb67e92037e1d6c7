"""Enumerate every puzzle with its solutions."""

from pathlib import Path

from matchbox.stage import run_stage
from matchbox.sticks.enumeration import write_puzzles


def main(output: Path) -> None:
    write_puzzles(output)


if __name__ == "__main__":
    run_stage(main)
