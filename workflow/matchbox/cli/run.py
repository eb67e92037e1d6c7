"""`matchbox run`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from matchbox.config.yaml_file import read_layer
from matchbox.pipeline.launcher import snakemake_command


def main(options: Namespace) -> NoReturn:
    # Snakemake reads overlays before the workflow does, and names no line when YAML is broken.
    parser = ArgumentParser(prog="matchbox run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="+", default=[])
    for path in parser.parse_known_args(options.arguments)[0].configfile:
        read_layer(path)
    command = snakemake_command(options.arguments)
    os.execv(command[0], command)
