"""Show what the jobs say and how far they are. It goes by files, so it also serves a cluster."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

from matchbox.core.errors import ERROR_PREFIX
from matchbox.pipeline.run_state import RunState
from matchbox.pipeline.terminal.meter import Meter
from matchbox.pipeline.terminal.screen import choose_screen

_EVERY_S = 0.25
# What Python prints when Ctrl-C finds a job that is still starting.
_TRACE = re.compile(
    r"\s|Traceback|Fatal Python|Python runtime|\w*(Interrupt|Error)|During|The above|$"
)


class Watcher:
    def __init__(self, state: RunState, logs: Path, on_tick: Callable[[], None]) -> None:
        self.errors: list[str] = []
        self.interrupted = False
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
                failed = line.startswith(ERROR_PREFIX)
                self.errors += [line] if failed else []
                # The run ends on its errors, so they are shown early only if that may take long.
                if not failed or any(j.progress.done < j.progress.total for j in jobs):
                    self._screen.say(line)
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
