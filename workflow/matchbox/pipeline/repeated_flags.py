"""Of a flag that is given twice, Snakemake silently keeps the last."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from matchbox.core.errors import MatchboxError


def all_configfiles(arguments: Sequence[str], kept: Sequence[Path], start: Path) -> list[Path]:
    """`kept` are those that Snakemake found, and `start` is where its command was typed."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", action="append", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="append", default=[])
    given = parser.parse_known_args(arguments)[0]
    if len(given.config) > 1:
        raise MatchboxError("give --config once, with all of its key=value pairs after it")
    return [*(start / name for names in given.configfile[:-1] for name in names), *kept]
