"""What the store shows was billed, what is reserved, and for whom."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matchbox.config.model import Model
from matchbox.config.price import Price
from matchbox.core.files import read_json
from matchbox.core.reply import Usage
from matchbox.models.pricing import cost_usd
from matchbox.models.store.keys import ModelFolder, Sources
from matchbox.models.store.records import PRICE, Call, Hold

# Requests of one shape have as many pictures, of about the same size.
Shape = tuple[int | None, int]


def shape_of(call: Call) -> Shape:
    return call.pictures, call.pixel_bits


class Payer(NamedTuple):
    """All that a budget needs to tell whether a call counts against it."""

    folder: str
    entry: str | None
    variant: str
    benchmark: str

    @classmethod
    def of(cls, folder: str, call: Call) -> "Payer":
        return cls(folder, call.entry, call.variant, call.benchmark)


@dataclass
class Balance:
    billed_usd: float = 0
    held_usd: float = 0  # for calls that are in flight, in a batch or cut off
    unbounded: int = 0  # holds with no token limit or no price, which `held_usd` leaves out


@dataclass(frozen=True)
class Prices:
    """What one folder's calls are priced at."""

    present: Price | None = None  # of the config's entry that asks the same
    fallback: Price | None = None  # for a line that does not say what it cost

    @classmethod
    def of(cls, folder: ModelFolder, entries: Sequence[tuple[Model, Sources]]) -> "Prices":
        model_id = folder.asked["model"]
        priced = [(m.price, s) for m, s in entries if m.price and s.own.asked["model"] == model_id]
        present = next((price for price, s in priced if s.asks_the_same(folder)), None)
        similar = next((price for price, s in priced if s.has_endpoint_of(folder)), None)
        return cls(present, stored_price(folder) or present or similar)

    def usd(self, usage: Usage | None, recorded: float | None) -> float | None:
        """A lower price today refunds nothing, but a higher one may correct a mistake."""
        then = cost_usd(usage, self.fallback) if recorded is None else recorded
        if not self.present or (self.present.listed_as and then is not None):
            return then  # a listed price already goes by the day of the call
        return max(
            (u for u in (then, cost_usd(usage, self.present)) if u is not None), default=None
        )


def stored_price(folder: ModelFolder) -> Price | None:
    try:
        return Price.model_validate(read_json(folder.path / PRICE))
    except (OSError, ValueError):
        return None


@dataclass
class Bills:
    """What one folder's bills add up to, and what they teach about the next call's."""

    prices: Prices
    input_tokens: int = 0
    output_tokens: int = 0
    unpriced: int = 0
    most_usd: float = 0
    most_output: int = 0
    most_input: dict[Shape, int] = field(default_factory=dict)  # 0 if replies gave no usage
    dearest_reported: Usage | None = None  # by the token, of those whose cost the endpoint gave
    tiers: set[str] = field(default_factory=set)  # those served, other than the standard one

    def add(self, call: Call, usage: Usage, usd: float | None) -> None:
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens
        self.unpriced += usd is None
        self.most_usd = max(self.most_usd, usd or 0)
        self.most_output = max(self.most_output, usage.output_tokens)
        if usage.tier:
            self.tiers.add(usage.tier)
        shape = shape_of(call)
        self.most_input[shape] = max(self.most_input.get(shape, 0), usage.input_tokens)
        if _reported_per_token(usage) > _reported_per_token(self.dearest_reported):
            self.dearest_reported = usage


def _reported_per_token(usage: Usage | None) -> float:
    if not (usage and usage.reported_usd):
        return 0
    return usage.reported_usd / max(usage.input_tokens + usage.output_tokens, 1)


class Ledger:
    """Takes lines in any order, and any number of times: each id counts once."""

    def __init__(self) -> None:
        self.balances: dict[Payer, Balance] = defaultdict(Balance)
        self.bills: dict[str, Bills] = {}  # by folder
        self.cut_off: dict[str, Hold] = {}
        # Open holds, by id: those of each batch, and the live calls of each job, dead or alive.
        self.in_batch: dict[str, dict[str, Hold]] = {}
        self.in_job: dict[int, dict[str, Hold]] = {}
        self.came_empty: set[str] = set()  # the keys that were billed for an empty reply
        self._open: dict[str, Hold] = {}
        self._by_key: dict[str, tuple[Hold, ...]] = {}
        self._billed: set[str] = set()
        self._was_cut_off: dict[str, bool] = {}  # of each hold that ended with no bill

    def holds_on(self, key: str) -> tuple[Hold, ...]:
        return self._by_key.get(key, ())

    def used_usd(self, payer: Payer) -> float:
        """All that was billed or may yet be. A call with no bound counts as the dearest so far."""
        balance = self.balances[payer]
        unbounded_usd = balance.unbounded * self.bills[payer.folder].most_usd
        return balance.billed_usd + balance.held_usd + unbounded_usd

    def held_usd(self, hold: Hold) -> float:
        usd = self._bound_usd(hold)
        return self.bills[hold.folder].most_usd if usd is None else usd

    def hold(self, hold: Hold) -> None:
        id = hold.id
        is_settled = id in self._billed or self._was_cut_off.get(id) is False
        if is_settled or id in self._open or id in self.cut_off:
            return
        self._count(hold, 1)
        if id in self._was_cut_off:
            self.cut_off[id] = hold
            return
        self._open[id] = hold
        self._by_key[hold.key] = (*self.holds_on(hold.key), hold)
        if hold.batch:
            self.in_batch.setdefault(hold.batch, {})[id] = hold
        else:
            self.in_job.setdefault(hold.job, {})[id] = hold

    def end(self, id: str, *, cut_off: bool) -> None:
        """The call gave no bill: either there is none, or it was cut off and stays reserved."""
        self._was_cut_off.setdefault(id, cut_off)
        if hold := self._close(id):
            if cut_off:
                self.cut_off[id] = hold
            else:
                self._count(hold, -1)

    def bill(self, folder: str, call: Call, usage: Usage) -> None:
        if call.id in self._billed:
            return
        self._billed.add(call.id)
        if hold := self._close(call.id) or self.cut_off.pop(call.id, None):
            self._count(hold, -1)
        bills = self.bills[folder]
        bills.add(call, usage, usd := bills.prices.usd(usage, call.usd))
        self.balances[Payer.of(folder, call)].billed_usd += usd or 0

    def _close(self, id: str) -> Hold | None:
        if not (hold := self._open.pop(id, None)):
            return None
        if others := tuple(each for each in self._by_key.pop(hold.key) if each is not hold):
            self._by_key[hold.key] = others
        if not hold.batch:
            del self.in_job[hold.job][id]
        elif len(self.in_batch[hold.batch]) > 1:
            del self.in_batch[hold.batch][id]
        else:
            del self.in_batch[hold.batch]
        return hold

    def _bound_usd(self, hold: Hold) -> float | None:
        return self.bills[hold.folder].prices.usd(hold.usage, hold.usd)

    def _count(self, hold: Hold, sign: int) -> None:
        balance, usd = self.balances[Payer.of(hold.folder, hold)], self._bound_usd(hold)
        balance.held_usd += sign * (usd or 0)
        balance.unbounded += sign * (usd is None)
