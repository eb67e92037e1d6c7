"""Start the workflow from any directory."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matchbox.config.yaml_file import read_layer
from matchbox.core.bundle import BUNDLE
from matchbox.core.errors import ERROR_PREFIX, EXIT_INCOMPLETE, MatchboxError
from matchbox.core.files import Json
from matchbox.core.signals import on_stop_signal
from matchbox.pipeline.interruption import EXIT_INTERRUPTED, LAUNCHER_PID

if TYPE_CHECKING:
    import pandas as pd

    from matchbox.pipeline.plan import Plan

_LOG_LINES_SHOWN = 12


def run_snakemake(
    arguments: Sequence[str], environment: Mapping[str, str] | None = None, *, verbose: bool = False
) -> int:
    """The status is 0, or 3 if items are unanswered. Snakemake keeps its log in .snakemake/log."""
    snakefile = f"--snakefile={BUNDLE / 'Snakefile'}"
    command = [sys.executable, "-P", "-m", "snakemake", snakefile, "--cores=8", *arguments]
    variables = {**os.environ, **(environment or {}), LAUNCHER_PID: str(os.getpid())}
    signals: list[int] = []
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(command, env=variables, stderr=None if verbose else log)

        def pass_on(number: int) -> None:
            signals.append(number)
            process.terminate()

        with on_stop_signal(pass_on):
            status = process.wait()
        log.seek(0)
        lines = log.read().splitlines()
    if signals:
        signal.raise_signal(signals[0])
    if signals or status == EXIT_INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (0, EXIT_INCOMPLETE):
        raise MatchboxError(_cause(lines))
    return status


def _cause(log: Sequence[str]) -> str:
    if ours := [line.removeprefix(ERROR_PREFIX) for line in log if line.startswith(ERROR_PREFIX)]:
        return "\n".join(ours)
    if not log:
        return "the workflow stopped; its cause is printed above"
    return "\n".join(["Snakemake stopped:", *log[-_LOG_LINES_SHOWN:]])


def launch(
    overlays: Sequence[Path],
    overrides: Json,
    targets: Sequence[str] = (),
    environment: Mapping[str, str] | None = None,
) -> tuple["Plan", int]:
    # Checked first, so that a key pasted into the config reaches no file.
    plan = _plan(overlays, overrides)
    Path(".snakemake").mkdir(exist_ok=True)
    # In the working directory, where a cluster's jobs can read it too.
    with tempfile.NamedTemporaryFile("w", dir=".snakemake", suffix=".json") as file:
        json.dump(overrides, file, default=str)
        file.flush()
        arguments = [*targets, "--configfile", *map(str, overlays), file.name]
        return plan, run_snakemake(arguments, environment)


def launch_study(
    overlays: Sequence[Path], overrides: Json, environment: Mapping[str, str]
) -> tuple["Plan", int]:
    """A whole run, in which the checkpoints of earlier calls stand beside this call's."""
    from matchbox.pipeline.checkpoints import remember
    from matchbox.pipeline.configuration import load_config

    config = load_config(overlays, overrides)
    if any(model.revision for model in config.models):
        benchmarks = list(_plan(overlays, overrides).benchmarks)
        own = [model.model_dump(mode="json", exclude_unset=True) for model in config.models]
        earlier = remember(config.results, config.models, benchmarks)
        overrides = overrides | {"models": [*earlier, *own]}
    return launch(overlays, overrides, (), environment)


def _plan(overlays: Sequence[Path], overrides: Json) -> "Plan":
    # Imported here, as `matchbox run` needs none of it.
    from matchbox.pipeline.configuration import load_config
    from matchbox.pipeline.plan import Plan

    return Plan(load_config(overlays, overrides))


def prepare(overlays: Sequence[Path]) -> "Plan":
    """Do all that comes before the first call."""
    return launch(overlays, {}, ["requests"])[0]


def run(config: Mapping[str, Any] | str | os.PathLike[str] | None = None) -> "pd.DataFrame":
    """Run the workflow with `config`, a dict or a YAML file's path, laid over the defaults.

    It may also use the keys of EvalScope's `run_task`: `model`, `api_url`, `datasets` and so on.

    Returns one row for each task and model, with the score file's keys as columns. Failed calls
    raise nothing: they are in the `unanswered` column, and the next call retries them.
    """
    import pandas as pd

    from matchbox.pipeline.shorthand import expand

    if config is None or isinstance(config, Mapping):
        plan, _ = launch_study([], *expand(config or {}))
    elif "model" in (words := read_layer(Path(config)).values):
        plan, _ = launch_study([], *expand(words))
    else:
        plan, _ = launch_study([Path(config)], {}, {})
    rows = []
    for score in plan.scores():
        task = plan.tasks[score["provenance"]["task"]]
        first = {"task": task.name, "benchmark": task.benchmark, "regime": task.regime or None}
        rows.append(first | {"source": task.source, "model": None} | score)
    return pd.DataFrame(rows)
