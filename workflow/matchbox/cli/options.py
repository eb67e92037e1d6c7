"""Options that several commands share."""

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from matchbox.core.errors import MatchboxError


def check_output(output: Path, *inputs: Path | None) -> None:
    if output.is_dir():
        raise MatchboxError(f"{output} is a folder; name a file to write")
    if output.resolve() in [path.resolve() for path in inputs if path]:
        raise MatchboxError(f"{output} is also an input; name another file to write")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise MatchboxError(f"{output} cannot be written: {folder} is not a writable folder")


def add_configfile(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--configfile",
        "--configfiles",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="YAML to lay over config/config.yaml; later files win",
    )


@contextmanager
def scratch_results() -> Iterator[Path]:
    """For a command that hands over one file, and must leave the project's results as they are."""
    Path(".snakemake").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=".snakemake", prefix="results-") as folder:
        yield Path(".snakemake", Path(folder).name)
