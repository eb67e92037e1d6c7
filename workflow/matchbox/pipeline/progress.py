"""Show what the jobs say and how far they are. It goes by files, so it also serves a cluster."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from matchbox.core.errors import ERROR_PREFIX
from matchbox.core.progress import Progress
from matchbox.core.wording import dollars, one_line
from matchbox.pipeline.run_state import JobProgress, RunState

_EVERY_S = 0.25
# What Python prints when Ctrl-C finds a job that is still starting.
_TRACE = re.compile(
    r"\s|Traceback|Fatal Python|Python runtime|\w*(Interrupt|Error)|During|The above|$"
)


class Watcher:
    """Follows the jobs' logs and progress files in a thread, until it is stopped."""

    def __init__(self, state: RunState, logs: Path, on_tick: Callable[[], None]) -> None:
        self.errors: list[str] = []
        self.interrupted = False
        self._errors_shown = 0
        self._state, self._logs, self._on_tick = state, logs, on_tick
        self._earlier = dict(self._log_versions())
        self._read_up_to: dict[str, int] = {}
        self._said: set[str] = set()
        self._screen, self._meter = choose_screen(), Meter()
        self._stopping = Event()
        self._thread = Thread(target=self._watch, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._look(last=True)

    def _watch(self) -> None:
        while not self._stopping.wait(_EVERY_S):
            self._on_tick()
            self._look()

    def _look(self, *, last: bool = False) -> None:
        with suppress(OSError):
            jobs = self._state.progress()
            for line in self._new_lines():
                if line.startswith(ERROR_PREFIX):
                    self.errors.append(line)
                else:
                    self._screen.say(line)
            # The run ends on its errors, so they are shown early only once that may take long.
            if not last and any(job.progress.done < job.progress.total for job in jobs):
                for line in self.errors[self._errors_shown :]:
                    self._screen.say(line)
                self._errors_shown = len(self.errors)
            self._screen.show(self._meter.lines(jobs), last=last)

    def _log_versions(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for folder, _, names in os.walk(self._logs):
            for path in (Path(folder, name) for name in names):
                with suppress(OSError):  # Snakemake removes a log as its job starts
                    found = path.stat()
                    yield str(path), (found.st_ctime_ns, found.st_size)

    def _new_lines(self) -> Iterator[str]:
        """Jobs that share a cause say the same thing, which is shown once."""
        for name, version in self._log_versions():
            start = self._read_up_to.get(name, 0)
            if version != self._earlier.get(name) and version[1] > start:
                with Path(name).open("rb") as log:
                    log.seek(start)
                    text, newline, _ = log.read().rpartition(b"\n")
                self._read_up_to[name] = start + len(text + newline)
                for line in text.decode(errors="replace").splitlines():
                    if line not in self._said and not (self.interrupted and _TRACE.match(line)):
                        self._said.add(line)
                        yield line


_LONGEST_CAUSE = 100


class Meter:
    """Words each model's progress as one line."""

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


_PLAIN_EVERY_S = 10


def say(text: str) -> None:
    with suppress(OSError):  # the terminal may be closed, and the run must still end in good order
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


class PlainScreen:
    """Prints the lines that changed, every few seconds."""

    def __init__(self) -> None:
        self._shown: dict[str, str] = {}
        self._shown_at = monotonic()

    def say(self, text: str) -> None:
        say(text)

    def show(self, lines: dict[str, str], *, last: bool = False) -> None:
        if last or monotonic() - self._shown_at >= _PLAIN_EVERY_S:
            for label, line in lines.items():
                if self._shown.get(label) != line:
                    say(line)
            self._shown, self._shown_at = lines, monotonic()


class LiveScreen:
    """Redraws the lines in place, on a terminal."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.live import Live

        console = Console(markup=False, highlight=False, emoji=False)
        self._live = Live(console=console, auto_refresh=False, redirect_stderr=False)
        self._live.start()

    def say(self, text: str) -> None:
        with suppress(OSError):
            self._live.console.print(text, soft_wrap=True)

    def show(self, lines: dict[str, str], *, last: bool = False) -> None:
        from rich.text import Text

        with suppress(OSError):
            shown = lines.values() if last else [*lines.values(), "Working. Ctrl-C stops safely."]
            self._live.update(Text("\n".join(shown)), refresh=True)
            if last:
                self._live.stop()


def choose_screen() -> PlainScreen | LiveScreen:
    """Snakemake's own log, on stderr, would tear a display that redraws."""
    return LiveScreen() if sys.stdout.isatty() and not sys.stderr.isatty() else PlainScreen()
