"""Send a model its missing requests, and store each answer as it arrives."""

import asyncio
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from matchbox.config.model import Model, Retry
from matchbox.core.progress import Progress
from matchbox.core.reply import Reply
from matchbox.core.request import Request
from matchbox.models.credentials import Credentials
from matchbox.models.failure import Failure, disk_failure
from matchbox.models.pace import Pacer
from matchbox.models.retry import RetryPolicy
from matchbox.models.store.writer import Writer
from matchbox.models.transports.client import Client

INTERRUPT_GRACE_S = 10
# Items waiting to be retried hold no slot, so even at concurrency 1 they block no others.
MIN_ITEMS_AT_ONCE = 8


@dataclass(frozen=True)
class Order:
    key: str
    request: Request
    repeat: int


class Buyer:
    def __init__(
        self,
        model: Model,
        retry: Retry,
        concurrency: int,
        writer: Writer,
        spent_usd: Callable[[], float | None],
        total: int,
        report: Callable[[Progress], None],
    ) -> None:
        self.failures: dict[str, Failure] = {}
        self.stopped: Failure | None = None
        self.interrupted = False
        self._model = model
        self._retry = retry
        self._writer = writer
        self._spent_usd = spent_usd
        self._progress = Progress(total)
        self._report = report
        self._items_at_once = max(concurrency, MIN_ITEMS_AT_ONCE)
        self._policy = RetryPolicy(retry, self._items_at_once)
        rate = model.requests_per_minute
        self._pacer = Pacer(concurrency, rate and rate / model.shards)
        self._workers: list[asyncio.Task[None]] = []
        self._calling: set[asyncio.Task[None] | None] = set()

    async def buy(self, orders: Iterator[Order], credentials: Credentials) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(RuntimeError):  # only the main thread gets signals
                asyncio.get_running_loop().add_signal_handler(number, self._interrupt)
        client = Client(self._model, credentials, self._retry.idle_timeout_s)
        ticker = asyncio.create_task(self._tick())
        self._workers = [
            asyncio.create_task(self._work(orders, client)) for _ in range(self._items_at_once)
        ]
        endings = await asyncio.gather(*self._workers, return_exceptions=True)
        ticker.cancel()
        await client.close()
        self._report(self._progress)
        # Raised only now, so that the other calls, which are paid for, were stored.
        for ending in endings:
            if isinstance(ending, Exception):
                raise ending

    async def _work(self, orders: Iterator[Order], client: Client) -> None:
        for order in orders:
            for attempt in range(1, self._retry.attempts + 1):
                wait_s = await self._attempt(order, attempt, client)
                if wait_s is None or self.stopped:
                    break
                await asyncio.sleep(wait_s)
            if failure := self.failures.get(order.key):
                failed = self._progress.failed + 1
                self._progress = replace(self._progress, failed=failed, why=failure.cause)
            if self.stopped:
                return

    async def _attempt(self, order: Order, attempt: int, client: Client) -> float | None:
        """Returns the wait before the next attempt, if there is to be one."""
        async with self._pacer.slot() as started:
            self._check_budget()
            if self.stopped:
                return None
            self._calling.add(asyncio.current_task())
            try:
                result = await client.send(order.request)
            finally:
                self._calling.discard(asyncio.current_task())
            if not self._store(order, result):
                return None
            if isinstance(result, Reply):
                self._answered(order, result)
                return None
            return self._failed(order, attempt, result, started)

    def _store(self, order: Order, result: Reply | Failure) -> bool:
        stored = False
        with suppress(OSError):
            if isinstance(result, Reply):
                self._writer.add_answer(order.key, order.request.id, order.repeat, result)
            elif result.usage:
                self._writer.add_charge(order.key, result.usage)
            stored = True
        if error := self._writer.disk_error:
            self._stop(disk_failure(error))
            if not stored:
                cause = f"the reply came but was lost: {error.strerror}"
                self.failures[order.key] = Failure("item", cause, disk_failure(error).advice)
        return stored

    def _answered(self, order: Order, reply: Reply) -> None:
        self.failures.pop(order.key, None)
        self._progress = replace(self._progress, done=self._progress.done + 1)
        self._pacer.answered()
        self._policy.endpoint_works()
        if self._model.budget_usd is not None and reply.usage is None:
            cause = "the endpoint reports no token usage, so the budget cannot be kept"
            self._stop(Failure("fatal", cause, "Remove `budget_usd`, or turn `stream` off."))

    def _failed(self, order: Order, attempt: int, failure: Failure, started: float) -> float | None:
        self.failures[order.key] = failure
        decision = self._policy.decide(order.key, attempt, failure)
        if decision.stop:
            self._stop(decision.stop)
        elif failure.kind in ("throttled", "quota"):
            self._pacer.throttled(started, failure.retry_after_s)
        return decision.wait_s

    def _check_budget(self) -> None:
        budget = self._model.budget_usd
        if budget is not None and (self._spent_usd() or 0) >= budget - 1e-12:
            cause = f"the budget of ${budget:g} is spent"
            self._stop(Failure("fatal", cause, "Raise `budget_usd` to go on from here."))

    def _stop(self, failure: Failure) -> None:
        """Start no more calls, and let those in flight finish."""
        if not self.stopped:
            self.stopped = failure
            for worker in self._workers:
                if worker not in self._calling and worker is not asyncio.current_task():
                    worker.cancel()

    def _interrupt(self) -> None:
        grace_s = 0 if self.interrupted else INTERRUPT_GRACE_S
        self.interrupted = True
        self._stop(Failure("fatal", "interrupted"))
        if grace_s and self._calling:
            self._say(
                f"{self._model.name}: waiting up to {grace_s} s for {len(self._calling)} "
                "paid replies; Ctrl-C again drops them"
            )
        for worker in self._workers:
            asyncio.get_running_loop().call_later(grace_s, worker.cancel)

    async def _tick(self) -> None:
        while True:
            self._report(self._progress)
            await asyncio.sleep(1)
            await asyncio.to_thread(self._writer.sync)

    @staticmethod
    def _say(line: str) -> None:
        with suppress(OSError):  # a log on a full disk must not cost answers
            print(line, file=sys.stderr, flush=True)
