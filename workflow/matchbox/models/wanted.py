"""One shard's requests, known by their keys and found again without holding their text."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matchbox.config.model import Model
from matchbox.core.request import Request, read_requests
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.lanes import Lane
from matchbox.models.store.sameness import plainest
from matchbox.models.transports.interface import Order

_READ_AHEAD = 64


class Place(NamedTuple):
    key: str
    task: str
    id: str
    repeat: int
    offset: int  # in the task's file of requests


class Wanted:
    def __init__(
        self, model: Model, folder: ModelFolder, lane: Lane, files: Mapping[str, Path], repeats: int
    ) -> None:
        self._model = model
        self._files = files
        self.places: list[Place] = []
        own_seed = model.seed_per_repeat
        plain = ModelFolder(folder.path.parent, plainest(folder.asked))
        is_plain = plain.path == folder.path
        for task, path in files.items():
            for offset, request in read_requests(path):
                for repeat in range(repeats):
                    key = folder.key(request, repeat, own_seed)
                    # A request is in the same lane for every spelling of the settings.
                    if (key if is_plain else plain.key(request, repeat, own_seed)) in lane:
                        self.places.append(Place(key, task, request.id, repeat, offset))
        self.by_key = {place.key: place for place in self.places}  # items can ask the same

    def requests(self) -> Iterator[tuple[str, Request, int]]:
        return ((key, self._request(place), place.repeat) for key, place in self.by_key.items())

    def orders(self, keys: Sequence[str]) -> Iterator[Order]:
        # Read some at a time: one by one between calls, they take five times the CPU.
        for start in range(0, len(keys), _READ_AHEAD):
            yield from list(map(self._order, keys[start : start + _READ_AHEAD]))

    def _order(self, key: str) -> Order:
        place, model = self.by_key[key], self._model
        params = {"seed": model.parameters["seed"] + place.repeat} if model.seed_per_repeat else {}
        return Order(key, self._request(place), place.repeat, params)

    def _request(self, place: Place) -> Request:
        return next(read_requests(self._files[place.task], place.offset))[1]
