"""The tests' one fork server: Python keeps a single one, so every helper shares its imports."""

import multiprocessing

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "pytest",
        "matchbox.models.batch.runner",
        "matchbox.models.evaluation",
        "matchbox.pipeline.plan",
    ]
)
