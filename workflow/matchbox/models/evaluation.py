"""One model on one file of requests: serve what the store has, and buy the rest."""

import asyncio
import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from matchbox.config.model import Model, Retry
from matchbox.core.locks import lock
from matchbox.core.reply import Sample
from matchbox.core.request import Request, read_requests
from matchbox.models.credentials import read_credentials
from matchbox.models.failure import Failure, disk_failure
from matchbox.models.progress import Progress
from matchbox.models.shortfall import Shortfall
from matchbox.models.stop_notice import StopNotice
from matchbox.models.store.index import Index, ModelFolder
from matchbox.models.store.writer import Writer


class Evaluation:
    def __init__(
        self, model: Model, store: Path, task: str, requests: Path, repeats: int = 1, shard: int = 0
    ) -> None:
        self._model = model
        self._task = task
        part = f", shard {shard + 1} of {model.shards}" if model.shards > 1 else ""
        self._label = f"{model.name} on {task}{part}"
        self._requests = requests
        self._repeats = repeats
        self._shard = shard
        self._folder = ModelFolder(store, model.asked)
        self._places = {key: (offset, repeat) for key, offset, _, repeat in self._wanted()}
        self._index = Index(self._folder, self._places)
        self._failures: dict[str, Failure] = {}
        self._stopped: Failure | None = None

    def missing(self) -> list[str]:
        return [key for key in self._places if not self._index.find(key)]

    def spent_usd(self) -> float | None:
        """All that the store shows was paid for this endpoint, model and parameters."""
        if self._model.price is None:
            return None
        self._index.refresh()
        return self._index.billed.cost_usd(dict(self._model.price))

    def buy(self, retry: Retry, stops: StopNotice | None = None, most: int | None = None) -> None:
        """`stops` tells this model's other jobs, and hears from them, that calls are futile."""
        if not self.missing():
            return
        try:
            with self._lane():
                self._index.refresh()
                self._stopped = stops.heard() if stops else None
                if (keys := self.missing()) and not self._stopped:
                    # Shuffled, so that a run cut short has a fair sample of the items.
                    random.shuffle(keys)
                    self._buy(keys[:most], retry)
                    if stops and self._stopped:
                        stops.tell(self._stopped)
        except OSError as error:
            self._stopped = self._stopped or disk_failure(error)
        self._index.refresh()

    def samples(self) -> Iterator[Sample]:
        for key, _, request, repeat in self._wanted():
            if entry := self._index.find(key):
                yield Sample(request.id, repeat, entry.reply(), key=key)
            else:
                yield Sample(request.id, repeat, error=self._failure(key).cause, key=key)

    def shortfalls(self) -> list[Shortfall]:
        failures = (self._failure(key) for key, *_ in self._wanted() if not self._index.find(key))
        causes = Counter((failure.cause, failure.advice) for failure in failures)
        return [Shortfall(self._model.name, self._task, n, *why) for why, n in causes.items()]

    def _failure(self, key: str) -> Failure:
        failure = self._failures.get(key)
        if failure and (failure.kind == "item" or not self._stopped):
            return failure
        return self._stopped or Failure("item", "not asked yet")

    def _wanted(self) -> Iterator[tuple[str, int, Request, int]]:
        for offset, request in read_requests(self._requests):
            for repeat in range(self._repeats):
                key = self._folder.key(request, repeat)
                if int(key[:8], 16) % self._model.shards == self._shard:
                    yield key, offset, request, repeat

    @contextmanager
    def _lane(self) -> Iterator[None]:
        """A request's key picks its lane, and a lane has one job at a time.

        So no two jobs buy the same request, and a model's pace holds across its tasks.
        """
        path = self._folder.path / f"lane-{self._shard}.lock"
        try:
            held = lock(path, wait=False)
        except BlockingIOError:
            print(f"{self._label}: waiting for this model's other job", file=sys.stderr)
            held = lock(path, wait=True)
        with held:
            yield

    def _buy(self, keys: list[str], retry: Retry) -> None:
        credentials = read_credentials(self._model)
        if isinstance(credentials, Failure):
            self._stopped = credentials
            return
        from matchbox.models.transports.live import Buyer, Order  # the SDK takes a second to import

        def order(key: str) -> Order:
            offset, repeat = self._places[key]
            return Order(key, next(read_requests(self._requests, offset))[1], repeat)

        concurrency = len(range(self._shard, self._model.concurrency, self._model.shards))
        with closing(Writer(self._folder, self._shard, min(concurrency, len(keys)))) as writer:
            progress = Progress(self._label, len(keys))
            buyer = Buyer(self._model, retry, concurrency, writer, self.spent_usd, progress)
            asyncio.run(buyer.buy(map(order, keys), credentials))
        self._failures, self._stopped = buyer.failures, buyer.stopped
        if buyer.interrupted:
            raise KeyboardInterrupt
