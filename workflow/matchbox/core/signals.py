"""Ctrl-C, `kill` and a closed terminal."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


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
