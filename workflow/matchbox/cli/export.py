"""`matchbox export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from matchbox.benchmarks.mathsticks.generation.export import export_puzzles
from matchbox.benchmarks.mathsticks.generation.sampling import pool_equations
from matchbox.benchmarks.mathsticks.puzzle_files import read_puzzles
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.release.download import release_root
from matchbox.benchmarks.mathsticks.settings import MathSticks, settings_of
from matchbox.cli.options import add_configfile, check_output
from matchbox.core.errors import MatchboxError
from matchbox.pipeline.configuration import load_config


def add_arguments(parser: ArgumentParser) -> None:
    add_configfile(parser)
    add = parser.add_argument
    add("--output", type=Path, required=True, metavar="FILE", help="the Parquet file to write")
    add("--count", type=int, metavar="N", help="default: every puzzle")
    add("--levels", type=int, nargs="+", choices=[1, 2, 3, 4], default=[1, 2, 3, 4])
    add("--regime", choices=["visual", "text", "read", "symbolic"], default="visual")
    add("--seed", type=int, default=0, help="picks the puzzles and their order; default: 0")
    add(
        "--release-dir",
        type=Path,
        metavar="DIR",
        help="a copy of the release, to skip its download",
    )
    add(
        "--allow-release-puzzles",
        action="store_true",
        help="do not leave out the release's 400 puzzles, and so do not download it",
    )


def main(options: Namespace) -> int:
    check_output(options.output)
    overrides = {"mathsticks": {"release_dir": options.release_dir}} if options.release_dir else {}
    config = load_config(options.configfile, overrides)
    # Others will evaluate on the default pool, whichever one this config uses.
    pools = {(sticks.seed, sticks.pool_per_level) for sticks in (settings_of(config), MathSticks())}
    held_out = {equation for pool in pools for equation in pool_equations(*pool)}
    if not options.allow_release_puzzles:
        try:
            bench = release_root(config) / release.POOL
        except MatchboxError as error:
            raise MatchboxError(
                f"the release is needed to leave out its puzzles: {error}, "
                "or pass --allow-release-puzzles"
            ) from None
        held_out |= {puzzle.problem for puzzle in read_puzzles(bench)}
    count = export_puzzles(
        options.output,
        options.count,
        seed=options.seed,
        levels=options.levels,
        regime=options.regime,
        exclude=held_out,
    )
    print(
        f"Wrote {count:,} puzzles to {options.output}, leaving out {len(held_out):,} test puzzles"
    )
    return 0
