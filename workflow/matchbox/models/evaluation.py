"""One model on some tasks' requests: serve what the store has, and buy the rest."""

import asyncio
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from matchbox.config.model import Model, Retry
from matchbox.core.locks import lock
from matchbox.core.progress import Progress, Shortfall
from matchbox.core.reply import Sample
from matchbox.core.request import Request, read_requests
from matchbox.models.credentials import read_credentials
from matchbox.models.failure import Failure, disk_failure
from matchbox.models.stop_notice import StopNotice
from matchbox.models.store.index import Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.writer import Writer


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
        self._folder = ModelFolder(store, model.asked)
        self._places = {key: (task, at, n) for key, task, at, _, n in self._wanted()}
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

    def buy(
        self,
        retry: Retry,
        stops: StopNotice | None = None,
        most: int | None = None,
        report: Callable[[Progress], None] = lambda progress: None,
    ) -> None:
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
                    self._buy(keys[:most], retry, report)
                    if stops and self._stopped:
                        stops.tell(self._stopped)
        except OSError as error:
            self._stopped = self._stopped or disk_failure(error)
        self._index.refresh()

    def samples(self) -> Iterator[Sample]:
        for key, task, _, request, repeat in self._wanted():
            if entry := self._index.find(key):
                yield Sample(request.id, repeat, entry.reply(), key=key, task=task)
            else:
                yield Sample(request.id, repeat, error=self._failure(key).cause, key=key, task=task)

    def shortfalls(self) -> list[Shortfall]:
        gaps = (
            (t, self._failure(key)) for key, t, *_ in self._wanted() if not self._index.find(key)
        )
        causes = Counter((task, failure.cause, failure.advice) for task, failure in gaps)
        return [Shortfall(self._model.name, task, n, *why) for (task, *why), n in causes.items()]

    def _failure(self, key: str) -> Failure:
        failure = self._failures.get(key)
        if failure and (failure.kind == "item" or not self._stopped):
            return failure
        return self._stopped or Failure("item", "not asked yet")

    def _wanted(self) -> Iterator[tuple[str, str, int, Request, int]]:
        for task, path in self._requests.items():
            for offset, request in read_requests(path):
                for repeat in range(self._repeats):
                    key = self._folder.key(request, repeat)
                    if int(key[:8], 16) % self._model.shards == self._shard:
                        yield key, task, offset, request, repeat

    @contextmanager
    def _lane(self) -> Iterator[None]:
        """A request's key picks its lane, and a lane has one job at a time.

        So no two jobs buy the same request, and a model's pace holds across its tasks.
        """
        path = self._folder.path / f"lane-{self._shard}.lock"
        try:
            held = lock(path, wait=False)
        except BlockingIOError:
            print(f"{self._model.name}: waiting for this model's other job", file=sys.stderr)
            held = lock(path, wait=True)
        with held:
            yield

    def _buy(self, keys: list[str], retry: Retry, report: Callable[[Progress], None]) -> None:
        credentials = read_credentials(self._model)
        if isinstance(credentials, Failure):
            self._stopped = credentials
            return
        from matchbox.models.transports.live import Buyer, Order  # the SDK takes a second to import

        def order(key: str) -> Order:
            task, offset, repeat = self._places[key]
            return Order(key, next(read_requests(self._requests[task], offset))[1], repeat)

        concurrency = len(range(self._shard, self._model.concurrency, self._model.shards))
        with closing(Writer(self._folder, self._shard, min(concurrency, len(keys)))) as writer:
            buyer = Buyer(
                self._model, retry, concurrency, writer, self.spent_usd, len(keys), report
            )
            asyncio.run(buyer.buy(map(order, keys), credentials))
        self._failures, self._stopped = buyer.failures, buyer.stopped
        if buyer.interrupted:
            raise KeyboardInterrupt
