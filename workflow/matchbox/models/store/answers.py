"""The one place that says which stored answer serves a request, and whether one is on its way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from matchbox.config.model import Model
from matchbox.config.public import public
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.request import Request
from matchbox.models.store.keys import Match, ModelFolder, Source, Sources, model_folders
from matchbox.models.store.ledger import Prices
from matchbox.models.store.read import Entry, Reader
from matchbox.models.store.records import Hold

# A folder's name, a key, and the id of the line that the folder has for it.
Finding = tuple[str, str, str | None]


@dataclass(frozen=True)
class Lookup:
    """What the store has for one request, or for one call of a tool."""

    key: str  # of the entry that serves, or else the key that a new one would get
    entry: Entry | None
    findings: tuple[Finding, ...]  # every place that was looked at, the entry's own folder first
    has_first_seed: bool = False  # a later repeat, which was bought with the seed of the first
    params: Json | None = None  # see Sample.params

    @property
    def keys(self) -> Iterator[str]:
        return (key for _, key, _ in self.findings)


class Store(Reader):
    """The store as one model entry sees it. `others` are the config's entries, for their prices."""

    def __init__(self, path: Path, model: Model, others: Sequence[Model] = ()) -> None:
        super().__init__(path)
        self.path = path
        self.model = model
        self.sources = Sources(path, model)
        self.own = self.sources.own
        self.serving = [Source(self.own, Match.OWN)]
        self.same = {self.own.name}  # the names of those that were asked with the same settings
        self._others = [other for other in others if other.name != model.name]
        self._met = {self.own.name}
        self._counts_everything = False
        self._other_params = cache(self._find_other_params)  # every lookup asks
        # An entry that leaves `seed_per_repeat` unset keeps the repeats that one seed gave it.
        takes_one_seed = model.own_seeds and model.seed_per_repeat is None
        self._seedings = (True, False) if takes_one_seed else (model.own_seeds,)
        self.follow(self.own, self._prices(self.own), index=True)
        self.refresh()

    @cached_property
    def other_entries(self) -> list[tuple[Model, Sources]]:
        entries = []
        for other in self._others:
            with suppress(MatchboxError):  # its own job reports that
                entries.append((other, Sources(self.path, other)))
        return entries

    def look_up(self, request: Request) -> Lookup:
        repeat = request.repeat or 0
        findings: list[Finding] = []
        for own_seed in self._seedings if repeat else self._seedings[:1]:
            keys = (
                (source, source.folder.key(request, repeat, own_seed)) for source in self.serving
            )
            if found := self._closest(keys, findings):
                entry, key, folder = found
                params = self._other_params(folder, repeat if own_seed else 0)
                return Lookup(key, entry, tuple(findings), own_seed != self._seedings[0], params)
        params = self._other_params(self.own, repeat if self._seedings[0] else 0)
        return Lookup(findings[0][1], None, tuple(findings), params=params)

    def look_up_tool_result(self, key: str) -> Lookup:
        findings: list[Finding] = []
        found = self._closest(((source, key) for source in self.serving), findings)
        return Lookup(key, found[0] if found else None, tuple(findings))

    def claim_on(self, lookup: Lookup) -> Hold | None:
        """The call, in a batch or in flight in any job, that may yet answer this request."""
        holds = (hold for key in lookup.keys for hold in self.ledger.holds_on(key))
        return next((h for h in holds if self.is_under_way(h) and self._may_answer(h)), None)

    def answers(self) -> Iterator[tuple[ModelFolder, Entry]]:
        """Every answer that serves the entry, or would if an earlier one were retired."""
        for source in self.serving:
            for entries in self.indexes[source.folder.name].answers():
                yield from ((source.folder, e) for e in entries if self._may_serve(source, e))

    def settled_tickets(self) -> dict[str, ModelFolder]:
        """The batches that hold no request, but that a killed job may have left to be tidied."""
        tickets = ((name, s.folder) for s in self.serving for name in s.folder.tickets())
        return {name: folder for name, folder in tickets if name not in self.ledger.in_batch}

    def count_everything(self) -> None:
        """Follow the money of every folder, as a budget must."""
        self._counts_everything = True
        self._met = set(self.folders)
        self.refresh(everything=True)

    def find_folders(self) -> None:
        prefix = "[!.]*" if self._counts_everything else self.own.prefix
        for folder in model_folders(self.path, prefix, known=self._met):
            self._met.add(folder.name)
            if source := self.sources.source(folder):
                self.serving = sorted([*self.serving, source], key=lambda s: s.match)
                self.same = {s.folder.name for s in self.serving if s.match <= Match.SAME}
            if source or self._counts_everything:
                self.follow(folder, self._prices(folder), index=bool(source))

    def _closest(
        self, keys: Iterator[tuple[Source, str]], findings: list[Finding]
    ) -> tuple[Entry, str, ModelFolder] | None:
        """The earliest entry among the folders that match best."""
        found: list[tuple[Match, Entry, str, ModelFolder]] = []
        for source, key in keys:
            entry = self.indexes[source.folder.name].find(key)
            findings.append((source.folder.name, key, entry.id if entry else None))
            if entry and self._may_serve(source, entry):
                found.append((source.match, entry, key, source.folder))
                if source.match is Match.OWN:
                    break
        return min(found, key=lambda each: each[:3])[1:] if found else None

    def _find_other_params(self, folder: ModelFolder, seed_offset: int) -> Json | None:
        """Those of an answer in this folder, fit for results. None if they are the entry's own."""
        if folder.name == self.own.name and not seed_offset:
            return None
        params = folder.asked["params"] | self.model.params_for(seed_offset)
        shown: Json = public(folder.asked | {"params": params})["params"]
        return None if shown == public(self.own.asked)["params"] else shown

    def _may_serve(self, source: Source, entry: Entry) -> bool:
        if source.match is not Match.OTHER_LIMIT or entry.ending is None:
            return True
        limit = self.model.token_limit or float("inf")
        if self.model.keep_finished:
            return entry.finished and (source.has_limit or entry.output_tokens <= limit)
        # Format 1 had budgets with no limit, and adding one must not cost a user those answers.
        # They serve all or none, as drawing only the long ones again would favour short replies.
        return entry.is_format_1 and self.indexes[source.folder.name].longest_of_format_1 <= limit

    def _may_answer(self, hold: Hold) -> bool:
        return hold.folder in self.same or self.model.keep_finished or hold.entry is None

    def _prices(self, folder: ModelFolder) -> Prices:
        ours = [(self.model, self.sources)]
        return Prices.of(folder, ours + self.other_entries if self._counts_everything else ours)


def has_answers(path: Path, model: Model) -> bool:
    """Whether the store has any answer for the entry, or a batch that will bring one."""
    store = Store(path, model)
    return bool(store.ledger.in_batch) or any(store.answers())
