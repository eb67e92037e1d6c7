"""What the store holds for one model entry, in its own folder or under another spelling."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchbox.config.model import Model
from matchbox.core.request import Request
from matchbox.models.store.index import Entry, Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.ledger import Hold, Ledger
from matchbox.models.store.sameness import differences

# Each of the entry's own keys, with its request and repeat.
Requests = Callable[[], Iterable[tuple[str, Request, int]]]
_SET_ON_PURPOSE = {"revision", "system"}
_NEAR = 2  # differences; renaming one parameter makes two


@dataclass(frozen=True)
class _Neighbour:
    index: Index
    keys: dict[str, str]  # its key for each of ours

    def find(self, key: str) -> Entry | None:
        return self.index.find(self.keys[key])


class Stock:
    def __init__(self, model: Model, own: Index, requests: Requests) -> None:
        self.folder = own.folder
        self.ledger = own.ledger  # of all the folders that ask the same thing
        self._model = model
        self._requests = requests
        self._seen: set[Path] = set()
        self._twins: list[_Neighbour] = []
        self._lower_limits: list[_Neighbour] = []
        self._own = own
        self._meet_neighbours()

    def find(self, key: str) -> Entry | None:
        if entry := self._own.find(key):
            return entry
        twins = (entry for twin in self._twins if (entry := twin.find(key)))
        lower = (e for folder in self._lower_limits if (e := folder.find(key)) and e.finished)
        return min(twins, default=None) or min(lower, default=None)

    def in_batches(self, keys: Iterable[str]) -> dict[str, Hold]:
        """Those of the keys that wait in a batch, whoever submitted it."""
        holds = {hold.key: hold for hold in self.ledger.holds.values() if hold.batch}
        return {
            key: holds[spelling]
            for key in (keys if holds else ())
            for spelling in (key, *(twin.keys[key] for twin in self._twins))
            if spelling in holds
        }

    def refresh(self) -> None:
        self._own.refresh()
        for neighbour in (*self._twins, *self._lower_limits):
            neighbour.index.refresh()
        self._meet_neighbours()

    def near_match(self, keys: Sequence[str]) -> ModelFolder | None:
        """The likest folder that has answered some of these requests, under other settings."""
        for folder in self._near_folders():
            neighbour = self._read(folder, Ledger())
            if any(map(neighbour.find, keys)):
                return folder
        return None

    def _near_folders(self) -> Iterator[ModelFolder]:
        apart = [(differences(self.folder.asked, f.asked), f) for f in self.folder.neighbours()]
        for names, folder in sorted(apart, key=lambda pair: len(pair[0])):
            is_near = len(names) <= _NEAR and not names.keys() & _SET_ON_PURPOSE
            if is_near and not folder.can_serve(self.folder, self._model.keep_finished):
                yield folder

    def _meet_neighbours(self) -> None:
        for folder in self.folder.neighbours(self._seen):
            self._seen.add(folder.path)
            if folder.is_twin_of(self.folder):
                self._twins.append(self._read(folder, self.ledger))
            elif folder.can_serve(self.folder, self._model.keep_finished):
                self._lower_limits.append(self._read(folder, Ledger()))

    def _read(self, folder: ModelFolder, ledger: Ledger) -> _Neighbour:
        own_seed = self._model.seed_per_repeat
        keys = {key: folder.key(request, n, own_seed) for key, request, n in self._requests()}
        return _Neighbour(Index(folder, set(keys.values()), ledger), keys)
