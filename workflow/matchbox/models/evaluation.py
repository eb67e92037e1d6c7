"""One model on some tasks' requests: serve what the store has, and buy the rest."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path

from matchbox.config.model import Model, Retry
from matchbox.core.progress import Progress, Shortfall
from matchbox.core.reply import Sample
from matchbox.core.request import Request, read_requests
from matchbox.models.apis.endings import ONLY_REASONING
from matchbox.models.budget import Budget
from matchbox.models.cautions import cautions
from matchbox.models.credentials import read_credentials
from matchbox.models.failure import Failure
from matchbox.models.notices import warn
from matchbox.models.purchase import Purchase
from matchbox.models.stop_notice import StopNotice
from matchbox.models.store.index import Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.lanes import Lane
from matchbox.models.store.ledger import Ledger
from matchbox.models.store.sameness import plainest
from matchbox.models.store.stock import Stock
from matchbox.models.tally import Tally
from matchbox.models.transports.choice import open_transport
from matchbox.models.transports.interface import Order

_FROZEN = Failure(
    "fatal",
    "the model is frozen, and the store has no answer",
    "Remove `frozen` only if the endpoint still serves these weights.",
)
_IN_A_BATCH = Failure("item", "waiting in a batch", "Run again later to collect it.")
_NOT_ASKED = Failure("item", "not asked yet")
_ABOUT_THE_REQUEST = ("item", "no_pictures", "silent")


class Evaluation:
    def __init__(
        self,
        model: Model,
        store: Path,
        requests: Mapping[str, Path],
        repeats: int = 1,
        shard: int = 0,
    ) -> None:
        self._model = model
        self._requests = requests
        self._repeats = repeats
        self._shard = shard
        self._price = dict(model.price) if model.price else None
        self._folder = ModelFolder(store, model.asked)
        self._plainest = ModelFolder(store, plainest(model.asked))
        self._lane = Lane(self._folder, shard, model.shards)
        self._places = {key: (task, at, n) for key, task, at, _, n in self._wanted()}
        self._stock = Stock(
            model,
            Index(self._folder, self._places, Ledger(self._price)),
            lambda: ((key, request, n) for key, _, _, request, n in self._wanted()),
        )
        self._tally = Tally([])

    def missing(self) -> list[str]:
        return [key for key in self._places if not self._stock.find(key)]

    def spent_usd(self) -> float | None:
        """All that the store shows was billed for this endpoint, model and parameters."""
        self._stock.refresh()
        return self._stock.ledger.spent_usd if self._price else None

    def buy(
        self,
        retry: Retry,
        stops: StopNotice | None = None,
        most: int | None = None,
        report: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
        """`stops` tells this model's other jobs, and hears from them, that calls are futile."""
        model = self._model
        keys = self.missing()
        if model.frozen or not (keys or self._folder.tickets()):
            return
        random.shuffle(keys)  # so that a run cut short has a fair sample of the items
        self._tally = tally = Tally(
            keys[:most], len(self._places) - len(keys), bool(self._price), report
        )
        credentials = read_credentials(model)
        if isinstance(credentials, Failure):
            tally.stop(credentials, shared=False)
            return
        if keys and self._shard == 0:
            for caution in cautions(model, self._repeats, self._stock, keys):
                warn(f"{model.name}: {caution}")
        concurrency = len(range(self._shard, model.concurrency, model.shards))
        transport = cache(partial(open_transport, model, retry, credentials, concurrency))
        Purchase(
            self._stock,
            self._lane,
            Budget(model, self._stock.ledger),
            tally,
            stops,
            self._order,
            sender=partial(transport, batch=model.batch),
            collector=partial(transport, batch=True),
        ).run()
        if tally.only_reasoning:
            warn(f"{model.name}: {ONLY_REASONING}")
        if tally.signals:
            raise KeyboardInterrupt

    def samples(self) -> Iterator[Sample]:
        failures = self._failures()
        for key, task, _, request, repeat in self._wanted():
            if entry := self._stock.find(key):
                yield Sample(request.id, repeat, entry.reply(), key=entry.key, task=task)
            else:
                yield Sample(request.id, repeat, error=failures[key].cause, key=key, task=task)

    def shortfalls(self) -> list[Shortfall]:
        if not (failures := self._failures()):
            return []
        gaps = ((task, failures[key]) for key, task, *_ in self._wanted() if key in failures)
        causes = Counter((task, failure.cause, failure.advice) for task, failure in gaps)
        return [Shortfall(self._model.name, task, n, *why) for (task, *why), n in causes.items()]

    def _failures(self) -> dict[str, Failure]:
        waiting = self._stock.in_batches(missing := self.missing())
        stopped = _FROZEN if self._model.frozen else self._tally.stopped

        def failure(key: str) -> Failure:
            own = self._tally.failures.get(key)
            if key in waiting and not self._tally.stop_is_shared:
                return own if own and key in self._tally.given_up else _IN_A_BATCH
            if own and (own.kind in _ABOUT_THE_REQUEST or not stopped):
                return own
            return stopped or _NOT_ASKED

        return {key: failure(key) for key in missing}

    def _wanted(self) -> Iterator[tuple[str, str, int, Request, int]]:
        own_seed = self._model.seed_per_repeat
        is_plain = self._plainest.path == self._folder.path
        for task, path in self._requests.items():
            for offset, request in read_requests(path):
                for repeat in range(self._repeats):
                    key = self._folder.key(request, repeat, own_seed)
                    # A request is in the same lane for every spelling of the settings.
                    place = key if is_plain else self._plainest.key(request, repeat, own_seed)
                    if place in self._lane:
                        yield key, task, offset, request, repeat

    def _order(self, key: str) -> Order:
        task, offset, repeat = self._places[key]
        _, request = next(read_requests(self._requests[task], offset))
        seed = self._folder.asked["params"].get("seed")
        params = {"seed": seed + repeat} if self._model.seed_per_repeat else {}
        return Order(key, request, repeat, params)
