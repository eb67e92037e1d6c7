"""What the store shows was billed, and what may yet be."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from matchbox.core.reply import Usage
from matchbox.models.store.keys import ModelFolder


@dataclass(frozen=True, slots=True)
class Hold:
    """Money reserved for one call. It is written before the call starts, and outlives its job."""

    id: str  # the record of the call's answer or charge takes the same id, which settles it
    key: str
    item: str
    repeat: int
    pictures: int
    worst: Usage | None  # None if there was neither a token limit nor a reply to go by
    job: int
    batch: str | None  # None for a live call
    folder: ModelFolder


class Ledger:
    """Takes records in any order, and any number of times: each id counts once."""

    def __init__(self, price: Mapping[str, float] | None = None) -> None:
        self.billed = Usage()
        self.spent_usd = 0.0  # with no price, only what endpoints reported
        self.holds: dict[str, Hold] = {}  # calls that are under way, or whose job died
        self.cut_off: dict[str, Hold] = {}  # calls whose bill will never be known
        self.largest: Usage | None = None  # the most input, and the most output, of any call
        self.largest_input: dict[int, int] = {}  # by the request's number of pictures
        self.price = price
        self._markup = 1.0  # the most by which a reported cost passed the price
        self._dearest_usd = 0.0  # of the calls with a reported cost that the price puts at nothing
        self._billed_ids: set[str] = set()
        self._was_cut_off: dict[str, bool] = {}  # of each hold that ended with no bill
        self._held_usd = 0.0
        self._blind_holds = 0

    @property
    def held_usd(self) -> float:
        """All that may be billed besides `spent_usd`."""
        return self._held_usd + (self._blind_holds and self._blind_holds * self._largest_usd())

    def cost_usd(self, usage: Usage | None) -> float:
        if usage is None:
            return 0
        return usage.cost_usd(self.price) if self.price else usage.reported_usd or 0

    def worst_usd(self, hold: Hold) -> float:
        return self.cost_usd(hold.worst) if hold.worst else self._largest_usd()

    def marked_up(self, usage: Usage) -> Usage:
        """With the most that the endpoint may report for it, if that has passed the price."""
        if not self.price or (self._markup == 1 and not self._dearest_usd):
            return usage
        most_usd = max(usage.listed_usd(self.price) * self._markup, self._dearest_usd)
        return replace(usage, reported_usd=most_usd)

    def has_seen(self, id: str) -> bool:
        """Whether the hold with this id would tell nothing new."""
        is_settled = id in self._billed_ids or self._was_cut_off.get(id) is False
        return is_settled or id in self.holds or id in self.cut_off

    def hold(self, hold: Hold) -> None:
        if not self.has_seen(hold.id):
            (self.cut_off if self._was_cut_off.get(hold.id) else self.holds)[hold.id] = hold
            self._count(hold, 1)

    def end(self, id: str, *, cut_off: bool) -> None:
        """The call gave no bill: either there is none, or it was cut off and stays reserved."""
        self._was_cut_off.setdefault(id, cut_off)
        if hold := self.holds.pop(id, None):
            if cut_off:
                self.cut_off[id] = hold
            else:
                self._count(hold, -1)

    def bill(self, id: str, usage: Usage, pictures: int | None) -> None:
        if id in self._billed_ids:
            return
        self._billed_ids.add(id)
        if hold := self.holds.pop(id, None) or self.cut_off.pop(id, None):
            self._count(hold, -1)
        self.billed += usage
        self.spent_usd += self.cost_usd(usage)
        most = self.largest or Usage()
        if usage.input_tokens > most.input_tokens or usage.output_tokens > most.output_tokens:
            self.largest = Usage(
                max(most.input_tokens, usage.input_tokens),
                max(most.output_tokens, usage.output_tokens),
            )
        if pictures is not None:
            most_input = self.largest_input.get(pictures, 0)
            self.largest_input[pictures] = max(most_input, usage.input_tokens)
        if usage.reported_usd and self.price:
            if listed_usd := usage.listed_usd(self.price):
                self._markup = max(self._markup, usage.reported_usd / listed_usd)
            else:
                self._dearest_usd = max(self._dearest_usd, usage.reported_usd)

    def _largest_usd(self) -> float:
        return self.cost_usd(self.largest and self.marked_up(self.largest))

    def _count(self, hold: Hold, sign: int) -> None:
        self._held_usd += sign * self.cost_usd(hold.worst)
        self._blind_holds += sign * (hold.worst is None)
