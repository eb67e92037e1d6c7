"""A batch that the store still waits for, as `matchbox batches` handles it outside any run."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from matchbox.config.model import Model, Retry
from matchbox.config.public import public_url
from matchbox.core.errors import MatchboxError
from matchbox.core.wording import counted, one_line
from matchbox.models.batch.runner import BatchRunner, service_for
from matchbox.models.batch.service import Search, Ticket
from matchbox.models.batch.state import Batch, read_ticket
from matchbox.models.budget import Budget
from matchbox.models.client import CallError, Client
from matchbox.models.credentials import Credentials, read_credentials
from matchbox.models.errors import Failure
from matchbox.models.status import Status
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import ModelFolder, Sources, model_folders
from matchbox.models.store.ledger import Prices
from matchbox.models.study import Job, Study


@dataclass(frozen=True)
class OpenBatch:
    """Each action says what came of it, or raises MatchboxError."""

    folder: ModelFolder
    ticket: Ticket
    entries: tuple[str, ...]  # the config's models that its answers serve
    caller: Model | None  # one of those, or else any that has the same endpoint
    retry: Retry
    models: Sequence[Model]  # all that the config has

    @property
    def id(self) -> str:
        return self.ticket.batch_id or self.ticket.name

    def state(self) -> str:
        return asyncio.run(self._ask(cancel=False))

    def cancel(self) -> str:
        return asyncio.run(self._ask(cancel=True))

    def collect(self) -> str:
        return asyncio.run(self._collect())

    async def _collect(self) -> str:
        model, credentials = self._access()
        name, status = self.ticket.name, Status()
        store = Store(self.folder.path.parent, model.model_copy(update={"budget_usd": None}))
        if self.folder.name not in store.folders:
            store.follow(self.folder, Prices.of(self.folder, []), index=True)
        try:
            held = store.locks.batch(name)
        except BlockingIOError:
            raise MatchboxError("a run is busy with this batch; try again later") from None
        client = Client(model, credentials, self.retry.idle_timeout_s)
        try:
            with held, closing(Budget(store, Study(), Job(model.name), status)) as budget:
                store.refresh()
                keys = [hold.key for hold in store.ledger.in_batch.get(name, {}).values()]
                await BatchRunner(store, budget, status, client, self.retry).look_at(
                    name, self.folder
                )
        finally:
            await client.close()
        if not self.folder.ticket(name).exists():
            stored = sum(bool(store.indexes[self.folder.name].find(key)) for key in keys)
            return f"{counted(stored, 'answer')} stored"
        for failure in status.failures.values():
            raise MatchboxError(f"{failure.cause}. {failure.advice}")
        return "not ended yet"

    async def _ask(self, *, cancel: bool) -> str:
        model, credentials = self._access()
        client = Client(model, credentials, self.retry.idle_timeout_s)
        path = self.folder.ticket(self.ticket.name)
        batch = Batch(service_for(model, client), self.retry, path, self.ticket)
        try:
            if isinstance(found := await batch.find(), Search):
                if cancel:
                    raise MatchboxError(f"not cancelled: {found.value}")
                return f"unconfirmed: {found.value}"
            status = await batch.status(found)
            if cancel and not status.ended:
                await batch.cancel(found)
                status = await batch.status(found)
        except CallError as error:
            raise MatchboxError(str(error)) from None
        finally:
            await client.close()
        return f"{one_line(credentials.redact(status.word), 40)}, {status.answered:,} answered"

    def _access(self) -> tuple[Model, Credentials]:
        if not self.caller:
            raise MatchboxError(
                f"the config has no model at {public_url(self.folder.asked['endpoint'])}"
            )
        if isinstance(credentials := read_credentials(self.caller, self.models), Failure):
            raise MatchboxError(f"{credentials.cause}. {credentials.advice}")
        return self.caller, credentials


def open_batches(store: Path, models: Sequence[Model], retry: Retry) -> Iterator[OpenBatch]:
    entries = [(model, Sources(store, model)) for model in models]
    for folder in model_folders(store):
        for name in folder.tickets():
            if ticket := read_ticket(folder.ticket(name)):
                near = [
                    m
                    for m, s in entries
                    if m.api == folder.asked["api"] and s.has_endpoint_of(folder)
                ]
                same = [
                    m
                    for m, s in entries
                    if s.asks_the_same(folder) or (m.keep_finished and s.source(folder))
                ]
                names = tuple(dict.fromkeys(model.name for model in same))
                caller = next(iter(same + near), None)
                yield OpenBatch(folder, ticket, names, caller, retry, models)


def collect_dropped(store: Path, models: Sequence[Model], *, may_call: bool) -> Iterator[str]:
    """Collects the batches that no entry asks for any more, whose paid results would expire.

    Yields how each stands. Only confirmed ones are looked at: another project's key may be needed
    to find the rest.
    """
    for batch in open_batches(store, models, Retry(attempts=1)):
        if batch.entries or not (batch.ticket.batch_id and batch.caller) or batch.caller.frozen:
            continue
        state = "not collected yet"
        try:
            state = batch.collect() if may_call else state
        except MatchboxError as error:
            state = str(error)
        if batch.folder.ticket(batch.ticket.name).exists():
            state = f"{state.rstrip('.')}. Run `matchbox batches collect` before its results expire"
        yield f"{one_line(batch.id)} was sent under settings that no entry has now: {state}"
