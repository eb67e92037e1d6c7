"""Ctrl-C, `kill` and a closed terminal all mean: start no more calls, and keep what is paid for."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interruption:
    def __init__(self) -> None:
        self.happened = False
        self._ctrl_cs = 0

    @property
    def drops_calls(self) -> bool:
        """Only a second Ctrl-C does: one event can reach a job as several other signals."""
        return self._ctrl_cs > 1

    def hear(self, number: int, _frame: object = None) -> None:
        self.happened = True
        self._ctrl_cs += number == signal.SIGINT

    @contextmanager
    def listening(self) -> Iterator[None]:
        numbers = []
        if threading.current_thread() is threading.main_thread():  # no other gets signals
            numbers = [signal.SIGINT, signal.SIGTERM]
            if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
                numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, self.hear) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
