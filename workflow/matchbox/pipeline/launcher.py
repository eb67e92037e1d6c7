"""Start the workflow from any directory."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matchbox.config.loading import load_config
from matchbox.core.bundle import BUNDLE
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json, read_json
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.shortfall import EXIT_INCOMPLETE

if TYPE_CHECKING:
    import pandas as pd


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    snakefile = f"--snakefile={BUNDLE / 'Snakefile'}"
    return [sys.executable, "-P", "-m", "snakemake", snakefile, "--cores=8", *arguments]


def launch(
    overlays: Sequence[Path], overrides: Json, arguments: Sequence[str] = ()
) -> tuple[Plan, int]:
    """Run the workflow. The status is 0, or 3 if items are unanswered."""
    # Checked first, so that a key pasted into the config reaches no file.
    plan = Plan(load_config(overlays, overrides))
    Path(".snakemake").mkdir(exist_ok=True)
    # In the working directory, where a cluster's jobs can read it too.
    with tempfile.NamedTemporaryFile("w", dir=".snakemake", suffix=".json") as file:
        json.dump(overrides, file, default=os.fspath)
        file.flush()
        files = ["--configfile", *map(str, overlays), file.name]
        status = _wait(subprocess.Popen(snakemake_command([*arguments, *files])))
    if status not in (0, EXIT_INCOMPLETE):
        raise MatchboxError("the workflow stopped; its cause is printed above")
    return plan, status


def _wait(process: subprocess.Popen[bytes]) -> int:
    try:
        return process.wait()
    except KeyboardInterrupt:
        # Its jobs got the signal too, and are storing the replies in flight.
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=15)
        process.terminate()
        raise


def read_scores(plan: Plan) -> list[Json]:
    return [
        read_json(plan.config.results / task / f"{name}.score.json")
        for task, rows in plan.rows.items()
        for name in rows
    ]


def run(config: Mapping[str, Any] | str | os.PathLike[str] | None = None) -> "pd.DataFrame":
    """Run the workflow with `config`, a dict or a YAML file's path, laid over the defaults.

    Returns one row for each task and model, with the score file's keys as columns. Failed calls
    raise nothing: they are in the `unanswered` column, and the next call retries them.
    """
    import pandas as pd

    if config is None or isinstance(config, Mapping):
        plan, _ = launch([], dict(config or {}))
    else:
        plan, _ = launch([Path(config)], {})
    rows = []
    for score in read_scores(plan):
        task = score["provenance"]["task"]
        benchmark, _, regime = task.partition("/")
        first = {"task": task, "benchmark": benchmark, "regime": regime or None}
        rows.append(first | {"source": score["provenance"]["source"], "model": None} | score)
    return pd.DataFrame(rows)
