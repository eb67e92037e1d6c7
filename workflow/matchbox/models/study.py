"""What a job knows of the study around it: the other entries, its budget and the run's jobs."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from matchbox.config.model import Model
from matchbox.core.files import digest, read_json, write_json
from matchbox.models.errors import Failure

if TYPE_CHECKING:
    from matchbox.config.schema import Config


class Job(NamedTuple):
    """One shard of one entry's requests for one benchmark."""

    entry: str
    benchmark: str = ""
    shard: int = 0


@dataclass(frozen=True)
class Study:
    budget_usd: float | None = None
    models: tuple[Model, ...] = ()  # every entry that can cost money
    jobs: tuple[Job, ...] = ()  # those that this run executes, over which the budget is spread
    folder: Path | None = None  # where those jobs leave each other notes; empty as the run begins

    @classmethod
    def of(cls, config: "Config") -> Self:
        """For a command that makes calls outside a run."""
        return cls(config.budget_usd, tuple(config.api_models))

    def tell_stop(self, entry: str, failure: Failure) -> None:
        """Let the entry's other jobs know that calls are futile."""
        self._write(["stopped", entry], {"cause": failure.cause, "advice": failure.advice})

    def heard_stop(self, entry: str) -> Failure | None:
        note = self._note(["stopped", entry])
        return Failure("fatal", **read_json(note)) if note and note.exists() else None

    def tell_end(self, job: Job) -> None:
        """The others may have what the job left, unless it only stopped at its share."""
        note = self._note(["short", *job])
        if not (note and note.exists() and read_json(note)["at_share"]):
            self._write(["ended", *job], {})

    def has_ended(self, job: Job) -> bool:
        note = self._note(["ended", *job])
        return note is not None and note.exists()

    def tell_shortfall(self, job: Job, usd: float, *, at_share: bool) -> None:
        """The job stops for the study's budget, at a call that needs so much."""
        self._write(["short", *job], {"job": job, "usd": usd, "at_share": at_share})

    def shortfalls(self) -> dict[Job, float]:
        notes = map(read_json, self.folder.glob("short-*") if self.folder else ())
        return {Job(*note["job"]): note["usd"] for note in notes}

    def reopen_short_jobs(self) -> None:
        """They will run again, so the others must leave them their shares."""
        for job in self.shortfalls():
            for note in filter(None, (self._note([kind, *job]) for kind in ("short", "ended"))):
                note.unlink(missing_ok=True)

    def _note(self, about: list[object]) -> Path | None:
        return self.folder / f"{about[0]}-{digest(about)[:16]}" if self.folder else None

    def _write(self, about: list[object], content: object) -> None:
        if note := self._note(about):
            with suppress(OSError):  # a full disk must not cost answers
                write_json(note, content)
