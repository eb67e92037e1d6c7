"""The one way to a model: `await session.generate(request)`, stored, budgeted and retried.

A request that the store has answered is served from it. Any other is claimed and reserved by the
budget, then called live or put into a batch, and its answer is stored before it is returned.

Where no answer can be had now, `generate` raises `NoAnswer`, which ends the conversation above it.
That loses nothing: run again, the conversation replays its stored turns and goes on. This is also
how batches work. Each pass over the items adds every item's next turn to one wave of batches.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from matchbox.config.model import Retry
from matchbox.core.files import Json, digest
from matchbox.core.locks import Lock
from matchbox.core.progress import say
from matchbox.core.reply import Reply
from matchbox.core.request import Request
from matchbox.models.budget import Budget, Wait
from matchbox.models.credentials import Credentials
from matchbox.models.errors import Failure, disk_failure
from matchbox.models.retry import Pacer, RetryPolicy
from matchbox.models.status import Status
from matchbox.models.store.answers import Lookup, Store
from matchbox.models.store.records import Hold, ToolResult
from matchbox.models.study import Job, Study

if TYPE_CHECKING:
    from matchbox.models.batch.runner import BatchRunner
    from matchbox.models.client import Client

# Items waiting to be retried hold no slot, so even at concurrency 1 they block no others.
MIN_ITEMS_AT_ONCE = 8
SYNC_EVERY_S = 1
GLANCE_S = 0.1
FROZEN = Failure(
    "fatal",
    "the model is frozen, and the store has no answer",
    "Remove `frozen` only if the endpoint still serves these weights.",
)
_DROPPED = Failure("transient", "interrupted", cut_off=True)
_WAITING_FOR_LOCK = "waiting for another job that asks this model the same way"


class NoAnswer(Exception):
    """The store has no answer to a request, and none can be bought now."""

    def __init__(self, key: str, failure: Failure, batch: str | None, *, is_final: bool) -> None:
        super().__init__(failure.cause)
        self.key = key
        self.failure = failure
        self.batch = batch  # the one that the request waits in
        self.is_final = is_final  # whether this job has given the request up


class Session:
    """The calls for one repeat of one item. With no `buyer`, it only replays the store."""

    def __init__(self, store: Store, status: Status, buyer: "Buyer | None" = None) -> None:
        self.lookups: list[Lookup] = []  # of each turn and tool result so far
        self._store = store
        self._status = status
        self._buyer = None if store.model.frozen else buyer

    async def generate(self, request: Request) -> Reply:
        """The reply to a request. Each `request.repeat` is a request of its own."""
        lookup = self._store.look_up(request)
        if self._buyer and not lookup.entry:
            await self._buyer.buy(request, lookup)
            lookup = self._store.look_up(request)
        self.lookups.append(lookup)
        if not lookup.entry:
            raise self._no_answer(lookup)
        return lookup.entry.reply()

    async def tool_result(self, name: str, run: Callable[[], Awaitable[Json | Failure]]) -> Json:
        """What `run` gave the first time that the conversation reached this point.

        `name` tells apart the calls that follow one reply. Two jobs may both run the tool, but
        they go on with the same result. A replay never runs it, and a Failure is not stored.
        """
        key = digest([*(each.entry.id for each in self.lookups if each.entry), name])
        lookup, status = self._store.look_up_tool_result(key), self._status
        if self._buyer and not (lookup.entry or status.stopped or status.has_given_up([key])):
            self._buyer.keep_tool_result(key, await run())
            lookup = self._store.look_up_tool_result(key)
        self.lookups.append(lookup)
        if not lookup.entry:
            raise self._no_answer(lookup)
        return lookup.entry.result()

    def _no_answer(self, lookup: Lookup) -> NoAnswer:
        keys, claim = list(lookup.keys), self._store.claim_on(lookup)
        batch = claim.batch if claim else None
        if self._store.model.frozen and not batch:
            return NoAnswer(lookup.key, FROZEN, None, is_final=True)
        failure = self._status.why_unanswered(keys, is_in_batch=bool(batch))
        return NoAnswer(lookup.key, failure, batch, is_final=self._status.has_given_up(keys))


class Buyer:
    """Buys one job's missing answers, live or in batches. It needs an event loop until `close`."""

    def __init__(
        self,
        store: Store,
        study: Study,
        job: Job,
        retry: Retry,
        credentials: Credentials,
        status: Status,
    ) -> None:
        model = store.model
        self.budget = Budget(store, study, job, status)
        self.concurrency = len(range(job.shard, model.concurrency, model.shards))
        self.items_at_once = max(self.concurrency, MIN_ITEMS_AT_ONCE)
        self._store = store
        self._model = model
        self._study = study
        self._job = job
        self._retry = retry
        self._credentials = credentials
        self._status = status
        self._policy = RetryPolicy(retry, self.items_at_once)
        rate = model.requests_per_minute
        self._pacer = Pacer(self.concurrency, rate and rate / model.shards)
        self._live_lock: Lock | None = None
        self._has_space = False
        self._buying: dict[str, asyncio.Event] = {}  # by key
        self._calling: set[asyncio.Task[object] | None] = set()
        self._no_pictures: Failure | None = None
        if not model.frozen:
            self.budget.writer.create(store.own, model.price)
            store.sources.record_address()

    @cached_property
    def client(self) -> "Client":
        from matchbox.models.client import Client  # a replay need not load the network's code

        return Client(self._model, self._credentials, self._retry.idle_timeout_s)

    @cached_property
    def batches(self) -> "BatchRunner":
        from matchbox.models.batch.runner import BatchRunner

        return BatchRunner(self._store, self.budget, self._status, self.client, self._retry)

    async def close(self) -> None:
        if "batches" in vars(self):
            self.batches.close()
        if self._status.stopped_by and self._status.stop_is_shared:
            self._study.tell_stop(self._model.name, self._status.stopped_by)
        self.release_live_lock()
        self.budget.close()
        if "client" in vars(self):
            await self.client.close()

    async def buy(self, request: Request, lookup: Lookup) -> None:
        """Get the answer into the store, or into a batch. If that fails, the status says why."""
        if other := self._buying.get(lookup.key):  # two items can ask the same
            await other.wait()
            return
        claim = self._store.claim_on(lookup)
        if (
            self._status.stopped
            or self._status.has_given_up(lookup.keys)
            or (claim and claim.batch)
        ):
            return
        if self._model.batch:
            await self.batches.add(request, lookup.key)
            return
        self._buying[lookup.key] = asyncio.Event()
        try:
            for attempt in range(1, self._retry.attempts + 1):
                wait_s = await self._attempt(request, lookup.key, attempt)
                if wait_s is None or self._status.stopped:
                    break
                await asyncio.sleep(wait_s)
        finally:
            self._buying.pop(lookup.key).set()

    def keep_tool_result(self, key: str, result: Json | Failure) -> None:
        """Store it, unless another job was first."""
        if isinstance(result, Failure):
            self._status.failed(key, result, final=True)
            if result.kind == "fatal":
                self._status.stop(result)
            return
        store, now = self._store, datetime.now(UTC).isoformat(timespec="milliseconds")
        try:
            with store.locks.ledger(store.own.asked["model"]):
                store.refresh()
                if not store.look_up_tool_result(key).entry:
                    line = ToolResult(id=os.urandom(16).hex(), key=key, time=now, result=result)
                    self.budget.writer.add(store.own, line)
                    self.budget.writer.publish()
                    store.refresh()
        except OSError as error:
            self._status.stop(disk_failure(error), shared=True)

    def release_live_lock(self) -> None:
        """Let the model's other jobs call it. The next call takes the lock again."""
        self.budget.writer.free_space()
        if self._live_lock:
            self._live_lock.close()
        self._live_lock, self._has_space = None, False

    def hear_of_stops(self) -> None:
        if failure := self._study.heard_stop(self._model.name):
            self._status.stop(failure)

    async def supervise(self, work: Iterable[Awaitable[None]], *, is_live: bool) -> None:
        """Run the work to its end while reporting progress, or cancel it when the job must stop.

        A live call in flight is paid for, so it is awaited. A batch's steps can be cut anywhere.
        """
        status = self._status
        tasks = list(map(asyncio.ensure_future, work))
        finished = asyncio.gather(*tasks, return_exceptions=True)
        syncing = asyncio.create_task(self._keep_synced())
        announced = False
        while not (await asyncio.wait([finished], timeout=GLANCE_S))[0]:
            status.report()
            if status.signals and self._calling and not announced:
                announced = True
                say(
                    f"{self._model.name}: waiting for the paid replies to {len(self._calling)} "
                    "calls in flight; Ctrl-C twice drops them"
                )
            if status.stopped if is_live else (status.signals or self.batches.is_out_of_time()):
                for task in tasks:
                    if task not in self._calling or status.drops_calls:
                        task.cancel()
        syncing.cancel()
        # Raised only now, so that the other calls, which are paid for, were stored.
        for ending in finished.result():
            if isinstance(ending, Exception):
                raise ending

    async def _attempt(self, request: Request, key: str, attempt: int) -> float | None:
        """One live call. Returns the wait before the next attempt, if there is to be one."""
        if self._no_pictures and request.pictures:
            self._status.failed(key, self._no_pictures, final=True)
            return None
        client, price = self.client, self._model.price
        async with self._slot(request) as (hold, started):
            if not hold:
                return None
            self._calling.add(asyncio.current_task())
            try:
                outcome = await client.send(request, self._model.params_for(hold.repeat))
            except BaseException:
                self.budget.settle(hold, _DROPPED, price)
                raise
            finally:
                self._calling.discard(asyncio.current_task())
            wait_s = None
            if isinstance(outcome, Failure):
                outcome, wait_s = self._after_failure(outcome, key, attempt, started)
            else:
                self._pacer.answered()
                self._policy.endpoint_works()
            self.budget.settle(hold, outcome, price, final=wait_s is None)
            self._store.refresh()
            return wait_s

    def _after_failure(
        self, failure: Failure, key: str, attempt: int, started: float
    ) -> tuple[Reply | Failure, float | None]:
        """What to store, and the wait before the next attempt."""
        if failure.reply and self._never_counts_tokens():
            failure = replace(failure, kind="empty")  # so a lack of counts is no sign of a glitch
        decision = self._policy.decide(key, attempt, failure)
        if failure.reply and (decision.keep or self._has_had_its_tries(key)):
            return failure.reply, None
        if decision.stop:
            self._status.stop(decision.stop, shared=True)
        elif failure.kind in ("throttled", "quota"):
            self._pacer.throttled(started, failure.retry_after_s)
        elif failure.kind == "no_pictures":
            self._no_pictures = failure
        return failure, decision.wait_s

    def _never_counts_tokens(self) -> bool:
        """Whether the store has answers from this model, and none of them has token counts."""
        bills = [self._store.ledger.bills[name] for name in self._store.same]
        return any(b.most_input for b in bills) and not any(b.output_tokens for b in bills)

    def _has_had_its_tries(self, key: str) -> bool:
        """Whether, in any run, it was billed for an empty reply or may have been for every try."""
        ledger = self._store.ledger
        unknown_bills = sum(hold.key == key for hold in ledger.cut_off.values())
        return key in ledger.came_empty or unknown_bills >= self._retry.attempts

    @asynccontextmanager
    async def _slot(self, request: Request) -> AsyncIterator[tuple[Hold | None, float]]:
        """Waits for the pace and the budget. Yields no hold if there is no call to make."""
        outcome: Hold | Wait = Wait.NEEDLESS

        def may_go() -> bool:
            nonlocal outcome
            if not self._status.stopped and not self._take_live_lock():
                self._status.waiting_for = _WAITING_FOR_LOCK
                return False
            (outcome,) = self.budget.reserve([request])
            if outcome is Wait.SHARE and not self._calling:
                self.release_live_lock()  # the job that it waits for may be one of this model's
            if isinstance(outcome, Hold) or outcome is Wait.NEEDLESS:
                self._status.waiting_for = None
                return True
            self._status.waiting_for = None if self._calling else outcome.value
            return False

        async with self._pacer.slot(may_go) as started:
            hold = outcome if isinstance(outcome, Hold) else None
            if hold and not self._set_space_aside():
                self.budget.end(hold)
                hold = None
            yield hold, started

    def _take_live_lock(self) -> bool:
        """Whether this job may call now. A model's jobs take turns, as they share its pace."""
        if not self._live_lock:
            with suppress(BlockingIOError):
                identity, shards = self._store.own.identity, self._model.shards
                self._live_lock = self._store.locks.turn(identity, self._job.shard, shards)
                self.hear_of_stops()
                return not self._pacer.take_over()
        return self._live_lock is not None

    def _set_space_aside(self) -> bool:
        if not self._has_space:
            # Named after the shard, so that the next job reuses what a killed one left.
            path = self._store.own.path / f"{self._job.shard}-of-{self._model.shards}.reserve"
            try:
                self.budget.writer.set_space_aside(path, self.concurrency)
                self._has_space = True
            except OSError as error:
                self._status.stop(disk_failure(error), shared=True)
        return self._has_space

    async def _keep_synced(self) -> None:
        try:
            while True:
                await asyncio.sleep(SYNC_EVERY_S)
                await asyncio.to_thread(self.budget.writer.sync)
        except OSError as error:
            self._status.stop(disk_failure(error), shared=True)
