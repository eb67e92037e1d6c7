"""`matchbox init`."""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.core.bundle import BUNDLE

STARTER_FILES = (
    "config/config.yaml",
    "config/published.yaml",
    "config/README.md",
    "profiles/slurm/config.yaml",
    "data/examples",
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, nargs="?", default=Path(), help="default: the current one")


def main(options: Namespace) -> int:
    for name in STARTER_FILES:
        path, original = options.directory / name, BUNDLE / name
        if path.exists():
            print(f"kept {path}")
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if original.is_dir():
            shutil.copytree(original, path, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(original, path)
        print(f"wrote {path}")
    print("Add a model to config/config.yaml, then try `matchbox estimate`, `check` and `run`.")
    return 0
