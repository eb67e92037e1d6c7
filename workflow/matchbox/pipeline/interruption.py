"""Make `kill` and a closed terminal do what Ctrl-C does."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

LAUNCHER_PID = "MATCHBOX_LAUNCHER_PID"
EXIT_INTERRUPTED = 130


@contextmanager
def on_stop_signal(handler: Callable[[int], None]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays ignored."""
    earlier = {}
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) not in (signal.SIG_IGN, None):
            with suppress(ValueError):  # only the main thread gets signals
                earlier[number] = signal.signal(number, lambda got, _: handler(got))
    try:
        yield
    finally:
        for number, former in earlier.items():
            signal.signal(number, former)


def stop_scripts(folder: str) -> None:
    """Ask the jobs on this machine to stop. An evaluate job first stores its calls in flight."""
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(word.startswith(folder) for word in process.cmdline()[:3]):
                process.terminate()
