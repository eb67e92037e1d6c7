"""Each model's progress, as one line."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from time import monotonic

from matchbox.core.progress import Progress
from matchbox.core.wording import dollars, one_line
from matchbox.pipeline.run_state import JobProgress

_LONGEST_CAUSE = 100


class Meter:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._first_seen: dict[str, tuple[float, int]] = {}

    def lines(self, jobs: Sequence[JobProgress]) -> dict[str, str]:
        """By model and benchmark, with shards added up."""
        groups: dict[str, list[Progress]] = {}
        for job in sorted(jobs, key=lambda job: (job.model, job.benchmark, job.shard)):
            groups.setdefault(f"{job.model} on {job.benchmark}", []).append(job.progress)
        return {label: self._line(label, shards) for label, shards in groups.items()}

    def _line(self, label: str, shards: Sequence[Progress]) -> str:
        total, done, failed = (
            sum(getattr(shard, count) for shard in shards) for count in ("total", "done", "failed")
        )
        parts = [f"{done}/{total} done", f"{failed} failed"]
        if spent := [shard.spent_usd for shard in shards if shard.spent_usd is not None]:
            parts.append(f"{dollars(sum(spent))} spent")
        since, settled_then = self._first_seen.setdefault(label, (self._clock(), done + failed))
        if settled_then < done + failed < total:
            pace_s = (self._clock() - since) / (done + failed - settled_then)
            parts.append(f"{timedelta(seconds=round(pace_s * (total - done - failed)))} left")
        why = max(shards, key=lambda shard: (shard.failed, bool(shard.why))).why
        return f"{label}: {', '.join(parts)}" + (
            f" ({one_line(why, _LONGEST_CAUSE)})" if why else ""
        )
