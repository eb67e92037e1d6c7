"""The tests' one fork server: Python keeps a single one, so every helper shares its imports."""

import multiprocessing

FORKS = multiprocessing.get_context("forkserver")
# Nothing of matchbox, so that a test may run an edited copy of it.
FORKS.set_forkserver_preload(
    ["pytest", "snakemake.cli", "snakemake.workflow", "pandas", "pydantic", "openai"]
)
