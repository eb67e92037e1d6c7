"""One job: run a conversation for each repeat of each item, over `generate`.

Only the places of unanswered items are kept in memory. Requests and replies stay on disk, and the
samples come from replaying every conversation from the store.
"""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from math import fsum
from pathlib import Path
from typing import NamedTuple

from matchbox.config.model import Model, Retry
from matchbox.core.files import digest
from matchbox.core.progress import Progress, Unanswered, warn
from matchbox.core.reply import Sample
from matchbox.core.request import Request, read_requests
from matchbox.core.signals import on_stop_signal
from matchbox.models.apis.endings import ONLY_REASONING
from matchbox.models.budget import note_name
from matchbox.models.cautions import cautions
from matchbox.models.conversation import Conversation, Transcript
from matchbox.models.credentials import Credentials, read_credentials
from matchbox.models.errors import Failure, disk_failure
from matchbox.models.generate import GLANCE_S, Buyer, NoAnswer, Session
from matchbox.models.status import NOT_ASKED, Status
from matchbox.models.store.answers import Lookup, Store
from matchbox.models.study import Job, Study

_REPLAYED_AT_ONCE = 64
_CHECKED_FOR_NEAR_MATCHES = 200


class _Place(NamedTuple):
    """Where to find one repeat of one item again."""

    task: str
    offset: int  # in the task's file of requests
    repeat: int


class _Gap(NamedTuple):
    """An item that is unanswered, and the turn at which it stands."""

    place: _Place
    key: str
    failure: Failure
    batch: str | None


class Evaluation:
    """One entry's answers to some requests: `buy` fills the store, and `samples` reads it."""

    def __init__(
        self,
        model: Model,
        store: Path,
        requests: Mapping[str, Path],
        repeats: int = 1,
        shard: int = 0,
        *,
        benchmark: str = "",
        study: Study | None = None,
        conversation: Conversation | None = None,
    ) -> None:
        """`requests` names each task's file."""
        self._study = study or Study()
        self.store = Store(store, model, self._study.models)
        self._model = model
        self._requests = requests
        self._repeats = repeats
        self._job = Job(model.name, benchmark, shard)
        self._conversation = conversation or Conversation(model)
        self._status = Status()
        self._known_gaps: list[_Gap] | None = None
        self._needs_money_later = False

    def samples(self, record: Callable[[Lookup], None] = lambda lookup: None) -> Iterator[Sample]:
        """Each repeat of each item, in order and with no call. `record` gets every lookup."""
        gaps, items = [], self._items()
        while some := list(islice(items, _REPLAYED_AT_ONCE)):
            for sample, gap, lookups in asyncio.run(self._replay(some)):
                gaps += [gap] if gap else []
                for lookup in lookups:
                    record(lookup)
                yield sample
        self._known_gaps = gaps

    def missing(self) -> list[str]:
        """The keys of the requests at which the unanswered items stand."""
        return list(dict.fromkeys(gap.key for gap in self._gaps()))

    def to_buy(self) -> list[str]:
        """What is missing, less what waits in a batch or may not be asked."""
        gaps = () if self._model.frozen else self._gaps()
        return list(dict.fromkeys(gap.key for gap in gaps if not gap.batch))

    def unanswered(self) -> list[Unanswered]:
        causes = Counter((g.place.task, g.failure.cause, g.failure.advice) for g in self._gaps())
        return [Unanswered(self._model.name, task, n, *why) for (task, *why), n in causes.items()]

    def spent_usd(self) -> float | None:
        """All that the store shows was billed for this endpoint, model and parameters."""
        self.store.refresh(everything=True)
        balances = self.store.ledger.balances.items()
        billed = (each.billed_usd for payer, each in balances if payer.folder in self.store.same)
        return fsum(billed) if self._model.price else None

    def buy(
        self,
        retry: Retry,
        most: int | None = None,
        report: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
        """Answer the items that the store cannot, or at `most` so many of them."""
        try:
            self.store.sources.record_address()
            note_name(self.store)
            gaps = [gap for gap in self._gaps() if gap.batch or not self._model.frozen]
            if gaps or (self.store.settled_tickets() and not self._model.frozen):
                self._known_gaps = None
                random.shuffle(gaps)  # so that a run cut short has a fair sample of the items
                self._buy(gaps[:most], retry, report)
        finally:
            if not self._needs_money_later:
                self._study.tell_end(self._job)

    def _buy(self, gaps: list[_Gap], retry: Retry, report: Callable[[Progress], None]) -> None:
        model = self._model
        self._status = status = Status(len(gaps), bool(model.price), report)
        credentials = read_credentials(model, self._study.models)
        if isinstance(credentials, Failure):
            status.stop(credentials, shared=True)
            return
        if not all(gap.batch for gap in gaps):  # a batch that is paid for is collected regardless
            asyncio.run(self._conversation.check())
        new = (self._request(gap.place) for gap in gaps if not gap.batch)
        if self._job.shard == 0 and (some := list(islice(new, _CHECKED_FOR_NEAR_MATCHES))):
            for caution in cautions(self.store, self._repeats, some):
                warn(f"{model.name}: {caution}")
        with on_stop_signal(status.signals.append):
            try:
                asyncio.run(self._work_through(gaps, retry, credentials))
            except OSError as error:
                status.stop(disk_failure(error))
        self.store.refresh(everything=True)
        status.waiting_for = None
        status.report(now=True)
        if status.only_reasoning:
            warn(f"{model.name}: {ONLY_REASONING}")
        if status.signals:
            raise KeyboardInterrupt

    async def _work_through(self, gaps: list[_Gap], retry: Retry, credentials: Credentials) -> None:
        """Live calls take one pass over the items, and one after each batch that they wait for.

        Batches take one for each wave.
        """
        status, in_batches = self._status, self._model.batch
        buyer = Buyer(self.store, self._study, self._job, retry, credentials, status)
        try:
            buyer.budget.awaited |= {gap.batch for gap in gaps if gap.batch}
            places = [gap.place for gap in gaps]
            gaps.clear()
            while True:
                if buyer.budget.awaited or self.store.settled_tickets():
                    await buyer.supervise([buyer.batches.collect()], is_live=False)
                buyer.hear_of_stops()
                if not in_batches:
                    places = await self._pass(places, buyer)
                    if places and await self._wait_for_shared_batch(buyer):
                        continue
                    return
                if buyer.batches.begin_wave():
                    places = await self._pass(places, buyer)
                    await buyer.supervise([buyer.batches.end_wave()], is_live=False)
                if status.stopped or not places:
                    return
                if (pause_s := buyer.batches.pause_s(self._model.batch_wait_s)) is None:
                    # A later run will go on from here, so the other rows must leave it its share.
                    has_postponed = status.postponed is not NOT_ASKED
                    self._needs_money_later = self._model.has_later_turns or has_postponed
                    return
                await self._pause(pause_s)
        finally:
            await buyer.close()

    async def _pass(self, places: Sequence[_Place], buyer: Buyer) -> list[_Place]:
        """Take each item as far as it can go now. Returns those that may go further later."""
        status, queue, left = self._status, iter(places), []

        async def work() -> None:
            for place in queue:
                session, request = Session(self.store, status, buyer), self._request(place)
                try:
                    await self._conversation.run(session, place.task, request, Transcript())
                    status.done += 1
                except NoAnswer as gap:
                    if gap.is_final:
                        status.causes[gap.failure.cause] += 1
                    else:
                        left.append(place)
                        buyer.budget.awaited |= {gap.batch} if gap.batch else set()
                if status.stopped:
                    return
                await asyncio.sleep(0)  # items that need no call would never let the others run

        workers = [work() for _ in range(min(buyer.items_at_once, len(places)))]
        await buyer.supervise(workers, is_live=not self._model.batch)
        return left

    async def _wait_for_shared_batch(self, buyer: Buyer) -> bool:
        """Whether a batch that held a live row's requests has ended.

        The row waits as long as the rows that submitted them do in this run, and no longer.
        """
        buyer.release_live_lock()
        awaited, in_batch = set(buyer.budget.awaited), self.store.ledger.in_batch
        self.store.refresh()
        senders = {hold.entry for name in awaited for hold in in_batch.get(name, {}).values()}
        senders &= {job.entry for job in self._study.jobs}
        waits = [m.batch_wait_s for m in self._study.models if m.batch and m.name in senders]
        wait_s = None if None in waits else max(filter(None, waits), default=0)
        while awaited and not self._status.stopped:
            if not awaited <= buyer.budget.awaited & in_batch.keys():
                return True
            if not waits or (pause_s := buyer.batches.pause_s(wait_s)) is None:
                break
            await self._pause(pause_s)
            await buyer.supervise([buyer.batches.collect()], is_live=False)
        return False

    async def _pause(self, seconds: float) -> None:
        clock = asyncio.get_running_loop().time
        until = clock() + seconds
        while not self._status.stopped and (left_s := until - clock()) > 0:
            self._status.report()
            await asyncio.sleep(min(left_s, GLANCE_S))

    async def _replay(
        self, items: list[tuple[_Place, Request]]
    ) -> list[tuple[Sample, _Gap | None, list[Lookup]]]:
        replayed: list[tuple[Sample, _Gap | None, list[Lookup]]] = []
        is_plain = not self._model.conversation_settings
        for place, request in items:
            session, transcript = Session(self.store, self._status), Transcript()
            id, repeat, task = request.id, place.repeat, place.task
            gap = None
            try:
                reply = await self._conversation.run(session, task, request, transcript)
            except NoAnswer as none:
                sample = Sample(id, repeat, error=none.failure.cause, key=none.key, task=task)
                gap = _Gap(place, none.key, none.failure, none.batch)
            else:
                has_first_seed = any(lookup.has_first_seed for lookup in session.lookups)
                is_copy = repeat > 0 and (has_first_seed or self._model.repeats_may_be_copies)
                key = session.lookups[-1].key
                sample = Sample(id, repeat, reply, key=key, task=task, may_be_copy=is_copy)
            if (params := session.lookups[-1].params) is not None:
                sample = replace(sample, params=params)
            if not is_plain:
                entries = tuple(transcript.entries)
                sample = replace(sample, transcript=entries, out_of_turns=transcript.out_of_turns)
            replayed.append((sample, gap, session.lookups))
        return replayed

    def _gaps(self) -> list[_Gap]:
        if self._known_gaps is None:
            for _ in self.samples():
                pass
        return self._known_gaps or []

    def _items(self) -> Iterator[tuple[_Place, Request]]:
        """This shard's. All of an item's repeats and turns are in one shard."""
        shard, shards = self._job.shard, self._model.shards
        for task, path in self._requests.items():
            for offset, request in read_requests(path):
                if shards > 1 and int(digest([task, request.id])[:8], 16) % shards != shard:
                    continue
                opening = self._conversation.opening(request)
                for repeat in range(self._repeats):
                    if request.repeat in (None, repeat):
                        yield _Place(task, offset, repeat), replace(opening, repeat=repeat)

    def _request(self, place: _Place) -> Request:
        _, request = next(read_requests(self._requests[place.task], place.offset))
        return replace(self._conversation.opening(request), repeat=place.repeat)
