"""What a run and its evaluate jobs tell each other behind Snakemake's back.

These files are no rule's input or output, so changing them makes nothing stale by itself.
"""

import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

from matchbox.config.model import Model, Retry
from matchbox.config.schema import Config
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, read_json, write_json, write_text
from matchbox.core.locks import lock
from matchbox.models.stop_notice import StopNotice
from matchbox.pipeline.shortfall import Shortfall


class RunState:
    def __init__(self, work: Path) -> None:
        self._work = work
        self._this_run = work / "run"
        self._retries = work / "retries"
        self._lock: BinaryIO | None = None

    def begin(self, config: Config) -> None:
        try:
            self._lock = lock(self._work / "lock", wait=False)
        except BlockingIOError:
            raise MatchboxError(
                f"another run is already writing to {config.results}; wait for it, or stop it"
            ) from None
        shutil.rmtree(self._this_run, ignore_errors=True)
        for model in config.models:
            settings = {"model": model.model_dump(exclude_unset=True), "retry": dict(config.retry)}
            write_json(self._this_run / f"{model.name}.json", settings)

    def settings(self, name: str) -> tuple[Model, Retry]:
        """Pace, keys and budget travel here rather than as params, so that they rerun nothing."""
        path = self._this_run / f"{name}.json"
        if not path.is_file():
            raise MatchboxError("this workflow needs its onstart hook: leave out --no-hooks")
        settings = read_json(path)
        return Model(**settings["model"]), Retry(**settings["retry"])

    def stops(self, name: str) -> StopNotice:
        return StopNotice(self._this_run / "stops" / name)

    def retry_counts(self) -> dict[str, str]:
        """By `job_id`. A count is a param of its job, so raising it makes that job stale."""
        return {path.name: path.read_text() for path in self._retries.glob("[!.]*")}

    def report(self, job: str, shortfalls: Sequence[Shortfall]) -> None:
        if shortfalls:
            count = self._retries / job
            write_text(count, str(int(count.read_text()) + 1 if count.exists() else 1))
            write_json(self._this_run / "shortfalls" / job, list(map(asdict, shortfalls)))

    def shortfalls(self) -> list[Shortfall]:
        paths = sorted(self._this_run.glob("shortfalls/[!.]*"))
        return [Shortfall(**fields) for path in paths for fields in read_json(path)]


def job_id(task: str, name: str, shard: int) -> str:
    return digest([task, name, shard])[:16]
