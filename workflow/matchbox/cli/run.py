"""`matchbox run`."""

from argparse import ArgumentParser, Namespace

from matchbox.cli.options import add_configfile
from matchbox.config.yaml_file import read_layer
from matchbox.pipeline.launcher import run_snakemake


def add_arguments(parser: ArgumentParser) -> None:
    parser.allow_abbrev = False  # or --config would be taken for --configfile
    parser.set_defaults(passed_on=[])
    parser.usage = "%(prog)s [--configfile FILE ...] [--verbose] [Snakemake's arguments]"
    add_configfile(parser)
    parser.add_argument("--verbose", action="store_true", help="show Snakemake's own log")
    parser.epilog = (
        "Other arguments go to Snakemake: -n shows what is stale and runs nothing, "
        "--config limit=8 sets one key, --cores N replaces the default of 8, and "
        "--profile profiles/slurm uses a cluster. "
        "The exit status is 0 when complete, 3 if items are unanswered, and 1 for a mistake."
    )


def main(options: Namespace) -> int:
    # Snakemake reads overlays before the workflow does, and names no line when YAML is broken.
    for path in options.configfile:
        read_layer(path)
    overlays = [f"--configfile={path}" for path in options.configfile]
    return run_snakemake([*overlays, *options.passed_on], verbose=options.verbose)
