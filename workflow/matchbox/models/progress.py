"""A long job's progress, as whole lines: parallel jobs would overwrite each other's bars."""

from dataclasses import dataclass, field
from datetime import timedelta
from time import monotonic


@dataclass
class Progress:
    label: str
    total: int
    done: int = 0
    failed: int = 0
    started: float = field(default_factory=monotonic)

    def line(self, spent_usd: float | None) -> str:
        parts = [f"{self.done}/{self.total} done", f"{self.failed} failed"]
        if spent_usd is not None:
            parts.append(f"${spent_usd:.2f} spent")
        settled = self.done + self.failed
        if 0 < settled < self.total:
            left_s = (monotonic() - self.started) / settled * (self.total - settled)
            parts.append(f"{timedelta(seconds=round(left_s))} left")
        return f"{self.label}: {', '.join(parts)}"
