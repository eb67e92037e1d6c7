"""Run Snakemake in a process of its own, forked from one that has done its slow imports."""

import atexit
import os
import runpy
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from forks import FORKS


def run_snakemake(arguments, folder, environment, timeout_s):
    """Its exit status, and all that it printed."""
    with NamedTemporaryFile() as output:
        process = FORKS.Process(target=main, args=(arguments, folder, environment, output.name))
        process.start()
        process.join(timeout_s)
        status = process.exitcode
        process.kill()
        return status, Path(output.name).read_text()


def main(arguments, folder, environment, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with Path(output).open("a") as file:
        for descriptor in (1, 2):
            os.dup2(file.fileno(), descriptor)
    sys.argv = ["snakemake", *arguments]
    try:
        runpy.run_module("snakemake", run_name="__main__")
    finally:
        atexit._run_exitfuncs()  # multiprocessing would leave without the run's summary
