"""How requests reach a model: for a stream of orders, each one's reply, failure or a wait.

A purchase goes in rounds. In each, the job takes its lane's lock, has the transport `collect` the
batches that hold its requests, and has it `send` those that the store still lacks and that wait in
no batch. Then it frees the lock, and pauses for as long as the transport says.

A transport spends through the round's `Account` alone. It reserves before anything leaves, and each
hold then ends in one of three ways:

- `account.settle(hold, reply_or_failure)`: the request's outcome;
- `account.release(hold)`: nothing was billed, and the next round offers the order again;
- neither, if the hold names a batch: it is still waiting. It keeps its money and its request from
  every other job, until a round of this job or of a later one collects it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from matchbox.core.files import Json
from matchbox.core.request import Request
from matchbox.models.store.ledger import Hold

if TYPE_CHECKING:
    from matchbox.models.account import Account


@dataclass(frozen=True)
class Order:
    key: str
    request: Request
    repeat: int
    params: Json  # laid over the model's own


class Transport(Protocol):
    def collect(self, batches: Mapping[str, Sequence[Hold]], account: "Account") -> None:
        """Settle what these batches have finished, without waiting for the rest.

        Each comes with all its open holds, other jobs' too. No job is in the midst of submitting
        it, but one may have died there. One with no holds is settled, but still has its ticket.
        """

    def send(self, orders: Iterator[Order], account: "Account") -> None:
        """Return when nothing more can be done at once. Orders may be left for the next round."""

    def pause_s(self) -> float | None:
        """How long until the next round, given that requests remain. None ends the job."""
