"""What each folder of a store holds, for people to read."""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import fsum

from matchbox.config.secrets import masked
from matchbox.core.wording import counted, dollars, one_line
from matchbox.models.store.index import Index
from matchbox.models.store.keys import ModelFolder
from matchbox.models.store.ledger import Ledger
from matchbox.models.store.sameness import settings

_IN_THE_TITLE = ("endpoint", "model")


class Inventory:
    def __init__(self, folder: ModelFolder, price: Mapping[str, float] | None) -> None:
        self._folder = folder
        self._asked = masked(folder.asked)
        self._index = index = Index(folder, ledger=Ledger(price))
        self._ledger = index.ledger
        self._answers = [e for e in index.entries() if e is index.find(e.key)]
        self.count = len(self._answers)
        is_known = price or self._ledger.spent_usd or not self._ledger.largest
        self.spent_usd = self._ledger.spent_usd if is_known else None

    def title(self) -> str:
        return one_line(f"{self._asked['model']} at {self._asked['endpoint']}")

    def rows(self) -> Iterator[tuple[str, str]]:
        shown = (pair for pair in settings(self._asked) if pair[0] not in _IN_THE_TITLE)
        yield "settings", ", ".join(one_line(f"{name}: {value}", 120) for name, value in shown)
        yield "answers", "; ".join(self._counts())
        yield "spend", "; ".join(self._spend())
        if days := sorted({one_line(entry.time[:10]) for entry in self._answers if entry.time}):
            yield "dates", days[0] if len(days) == 1 else f"{days[0]} to {days[-1]}"
        yield "folder", self._folder.path.name

    def _counts(self) -> Iterator[str]:
        endings = Counter(entry.ending for entry in self._answers if entry.ending != "complete")
        notable = ", ".join(f"{count:,} {ending}" for ending, count in sorted(endings.items()))
        yield f"{self.count:,} ({notable})" if notable else f"{self.count:,}"
        if self._index.retired:
            yield f"{len(self._index.retired):,} set aside"
        if waiting := sum(hold.batch is not None for hold in self._ledger.holds.values()):
            yield f"{waiting:,} waiting in batches"

    def _spend(self) -> Iterator[str]:
        ledger, billed = self._ledger, self._ledger.billed
        tokens = f"{billed.input_tokens:,} input and {billed.output_tokens:,} output tokens"
        if self.spent_usd is None:
            yield f"{tokens}, with no `price`"
        else:
            yield f"{dollars(self.spent_usd)} for {tokens}"
        holds = [*ledger.holds.values(), *ledger.cut_off.values()]
        in_batches = [hold for hold in ledger.holds.values() if hold.batch]
        unconfirmed = [hold for hold in holds if not hold.batch or hold.id in ledger.cut_off]
        for group, what in ((unconfirmed, "cut off or in flight"), (in_batches, "in batches")):
            if group:
                usd = fsum(map(ledger.worst_usd, group))
                calls = f"{counted(len(group), 'call')} {what}"
                yield f"{dollars(usd)} reserved for {calls}" if usd else calls
