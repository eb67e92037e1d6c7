"""What a run and its jobs tell each other outside the rules' inputs, outputs and params.

Changing any of it makes nothing stale. Progress and failures are files in work/run/, which every
node of a cluster sees. The models' settings may be private, and results/ is shared, so each
Snakemake process hands them to its own jobs in a temporary folder that only its user can read.
"""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, plain, read_json, typed, write_json
from matchbox.core.progress import Progress, Unanswered

if TYPE_CHECKING:
    from matchbox.config.model import Model, Retry
    from matchbox.config.schema import Config

_SETTINGS_FOLDER = "MATCHBOX_SETTINGS"
# An evaluate job: the entry's name, the benchmark and the shard.
Job = tuple[str, str, int]


@dataclass(frozen=True)
class JobProgress:
    model: str
    benchmark: str
    shard: int
    progress: Progress


class RunState:
    def __init__(self, work: Path) -> None:
        self.folder = work / "run"
        self.notes = self.folder / "notes"  # that jobs leave each other

    def begin(
        self, models: Sequence["Model"], retry: "Retry", budget_usd: float | None = None
    ) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.hand_over(models, retry, budget_usd)

    def close_round(self) -> None:
        """What was spent still counts for the run. What is unanswered will be told again."""
        shutil.rmtree(self.folder / "unanswered", ignore_errors=True)
        with suppress(FileNotFoundError):
            (self.folder / "progress").rename(self.folder / f"progress-{uuid.uuid4().hex}")

    def forget_settings(self) -> None:
        """For a process that ends without Python's cleaning up."""
        _private_folder().cleanup()

    def hand_over(
        self, models: Sequence["Model"], retry: "Retry", budget_usd: float | None
    ) -> None:
        """Pace, keys and budgets reach the jobs here and not as params, so they rerun nothing."""
        os.environ[_SETTINGS_FOLDER] = _private_folder().name
        entries = {
            model.name: model.model_dump(mode="json", exclude_unset=True, exclude={"when"})
            for model in models
        }
        settings = {"models": entries, "retry": dict(retry), "budget_usd": budget_usd}
        write_json(self._settings_file(), settings)

    def record_config(self, config: "Config") -> None:
        write_json(self.folder / "config.json", _fingerprint(config))

    def check_config(self, config: "Config") -> None:
        """A cluster's job reads the config anew, and its answers would be mislabelled."""
        path = self.folder / "config.json"
        if path.exists() and read_json(path) != _fingerprint(config):
            raise MatchboxError("the config was edited while this job was queued; run again")

    def settings(self, name: str) -> tuple["Model", "Retry"]:
        from matchbox.config.model import Model, Retry  # here, as a score job needs no pydantic

        return Model(**self._settings["models"][name]), Retry(**self._settings["retry"])

    def models(self) -> list["Model"]:
        """Every entry that can cost money, the judge included."""
        return [self.settings(name)[0] for name in self._settings["models"]]

    def budget_usd(self) -> float | None:
        """The whole study's."""
        budget_usd: float | None = self._settings["budget_usd"]
        return budget_usd

    def announce(self, jobs: Iterable[Job]) -> None:
        write_json(self.folder / "jobs.json", sorted(jobs))

    def jobs(self) -> list[Job]:
        """The evaluate jobs of this run, over which the study's budget is spread."""
        path = self.folder / "jobs.json"
        return typed(list[Job], read_json(path)) if path.exists() else []

    def report_progress(self, job: JobProgress) -> None:
        name = digest([job.model, job.benchmark, job.shard])[:16]
        with suppress(OSError):  # a full disk must not cost answers
            write_json(self.folder / "progress" / name, plain(job))

    def progress(self, *, every_round: bool = False) -> list[JobProgress]:
        reports = self._reports("progress*" if every_round else "progress")
        return [typed(JobProgress, found) for found in reports]

    def report_unanswered(self, unanswered: Sequence[Unanswered]) -> None:
        if unanswered:
            write_json(self.folder / "unanswered" / uuid.uuid4().hex, plain(unanswered))

    def unanswered(self) -> list[Unanswered]:
        return [gap for job in self._reports("unanswered") for gap in typed(list[Unanswered], job)]

    def _reports(self, kind: str) -> Iterator[object]:
        return map(read_json, sorted(self.folder.glob(f"{kind}/[!.]*")))

    def _settings_file(self) -> Path:
        """One Snakefile may use matchbox for several studies."""
        return Path(os.getenv(_SETTINGS_FOLDER, ""), digest(str(self.folder.resolve()))[:16])

    @cached_property
    def _settings(self) -> Any:
        if not self._settings_file().is_file():
            raise MatchboxError("the run that started this job has ended; run the workflow again")
        return read_json(self._settings_file())


def _fingerprint(config: "Config") -> str:
    """Prices are left out, since `price: auto` holds the day."""
    prices: Any = {"models": {"__all__": {"price"}}, "judge": {"price"}}
    return digest(config.model_dump(mode="json", exclude_unset=True, exclude=prices))


@cache
def _private_folder() -> TemporaryDirectory[str]:
    """It is removed when this process ends."""
    return TemporaryDirectory(prefix="matchbox-")
