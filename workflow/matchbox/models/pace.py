"""When the next call may start."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from time import monotonic

_RECOVERY_PER_REPLY = 0.25
_ASK_AGAIN_S = 0.05


class Pacer:
    """Holds calls to a concurrency and a rate. A 429 halves the concurrency; replies restore it."""

    def __init__(self, concurrency: int, per_minute: float | None) -> None:
        self.window: float = concurrency
        self._concurrency = concurrency
        self._interval = 60 / per_minute if per_minute else 0
        # The model's previous task may have sent its last call a moment ago.
        self._not_before = monotonic() + self._interval
        self._halved_at = 0.0
        self._in_flight = 0
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self, may_go: Callable[[], bool] = lambda: True) -> AsyncIterator[float]:
        """Yields the time at which the call starts: as soon as `may_go` has said yes."""
        async with self._turn:
            while True:
                if (early_s := self._not_before - monotonic()) > 0:
                    await asyncio.sleep(early_s)
                elif self._in_flight < int(self.window) and may_go():
                    break
                else:
                    self._freed.clear()
                    # What `may_go` waits for can also come from another process.
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_ASK_AGAIN_S):
                            await self._freed.wait()
            self._in_flight += 1
            self._not_before = monotonic() + self._interval
        try:
            yield monotonic()
        finally:
            self._in_flight -= 1
            self._freed.set()

    def answered(self) -> None:
        self.window = min(self.window + _RECOVERY_PER_REPLY, self._concurrency)

    def throttled(self, started: float, retry_after_s: float | None) -> None:
        # Calls that left together are refused together, and that is one signal.
        if started > self._halved_at:
            self.window = max(self.window / 2, 1)
            self._halved_at = monotonic()
        self._not_before = max(self._not_before, monotonic() + (retry_after_s or 0))
