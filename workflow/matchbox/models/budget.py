"""Whether a call may start, and the record of what it cost. docs/budgets.md has the reasoning.

Before a call, `Budget.reserve` writes a hold to the store's ledger under a lock. The hold claims
the request, so that no other job buys it, and reserves the most that it can cost. Afterwards,
`Budget.settle` writes the answer, which replaces the reserve with the bill.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from math import fsum
from pathlib import Path
from time import monotonic

from matchbox.config.model import Model
from matchbox.config.price import Price
from matchbox.core.files import digest, read_json, write_json
from matchbox.core.reply import Rate, Reply, Usage
from matchbox.core.request import Request
from matchbox.core.wording import dollars
from matchbox.models.apis.endings import is_only_reasoning
from matchbox.models.errors import Failure, disk_failure
from matchbox.models.pricing import cost_usd
from matchbox.models.reserve import UNKNOWN_PICTURE_TOKENS, Reserves, pixels
from matchbox.models.status import Status
from matchbox.models.store import records
from matchbox.models.store.answers import Store
from matchbox.models.store.keys import Sources
from matchbox.models.store.ledger import Payer, Shape, shape_of
from matchbox.models.store.records import Hold
from matchbox.models.store.write import Writer
from matchbox.models.study import Job, Study

# How long a job that has had its share waits for a sign of life from those that have not.
# It then stops, and pipeline/rounds.py brings it back if they leave money.
SHARE_WAIT_S = 5
_ROUNDING_USD = 1e-9
_NAMES = "names"  # the store's folder for `note_name`
_SHARE_IS_SPENT = Failure(
    "fatal",
    "this row has had its share of the study's budget",
    "Raise the top-level `budget_usd`. `matchbox estimate` says what is left, and what is needed.",
)


class Wait(Enum):
    """Why a request got no hold."""

    NEEDLESS = "it is answered or in a batch, or the job has stopped"
    CLAIMED = "waiting for another job that asks the same"
    FIRST_BILL = "waiting for a first call to show what such requests cost"
    MONEY = "waiting for calls under way to free a part of the budget"
    SHARE = "waiting for the other rows to take their share of the budget"


@dataclass(frozen=True)
class _Ceiling:
    usd: float
    payers: Collection[Payer]
    name: str
    key: str  # how to name it in the config


class Budget:
    """One job's way to spend. It is used even where no budget is set, to claim requests."""

    def __init__(self, store: Store, study: Study, job: Job, status: Status) -> None:
        self.writer = Writer(store.path)
        self.awaited: set[str] = set()  # the batches that this job will collect
        self._store = store
        self._ledger = store.ledger
        self._model = model = store.model
        self._study = study
        self._job = job
        self._status = status
        self._variant = _variant(model)
        self._reserves = Reserves(store)
        self._is_limited = model.budget_usd is not None or study.budget_usd is not None
        self._own_payers: tuple[int, set[Payer]] = (0, set())
        # The judge's jobs and `check` are not among the run's, and are held to no share.
        sharers = study.jobs if job in study.jobs else ()
        self._others_at_work = [other for other in sharers if other[:2] != job[:2]]
        self._last_activity = (0.0, monotonic())
        if self._is_limited:
            store.count_everything()

    def reserve(self, requests: Sequence[Request], batch: str | None = None) -> list[Hold | Wait]:
        """For each request, its hold or the reason that it cannot go now.

        If the money will never suffice, this stops the job.
        """
        try:
            model_id = None if self._is_limited else self._store.own.asked["model"]
            with self._store.locks.ledger(model_id):
                self._store.refresh()
                outcomes = list(self._reserve_each(requests, batch))
                self.writer.publish()
        except OSError as error:
            self._status.stop(disk_failure(error), shared=True)
            return [Wait.NEEDLESS] * len(requests)
        return outcomes

    def settle(
        self, hold: Hold, outcome: Reply | Failure, price: Price | None, *, final: bool = True
    ) -> None:
        """Store a call's outcome, at the `price` that it was made at.

        A failure that is not `final` leaves the request to be sent again.
        """
        status, usage = self._status, outcome.usage
        usd = cost_usd(usage, price)
        call = records.call_fields(hold, hold.usd if usd is None else usd)
        line: records.Line | None = None
        if isinstance(outcome, Reply):
            status.only_reasoning += is_only_reasoning(outcome)
            line = records.Answer(**call, reply=outcome)
        else:
            status.failed(hold.key, outcome, final=final)
            if usage:
                line = records.Charge(**call, usage=usage, empty=outcome.kind == "empty")
        if line:
            self._add_paid(hold, line)
        cut_off = not usage and (isinstance(outcome, Reply) or outcome.cut_off)
        status.spent_usd += usd or 0
        if cut_off or (usage and usd is None):
            status.unconfirmed_usd += self._ledger.held_usd(hold)
        if not usage:
            self.end(hold, cut_off=cut_off)
        self._check_disk()

    def end(self, hold: Hold, *, cut_off: bool = False) -> None:
        """The call has no bill. Its reserve is freed, unless it was `cut_off`."""
        self._ledger.end(hold.id, cut_off=cut_off)
        line = records.CutOff(id=hold.id) if cut_off else records.Released(id=hold.id)
        with suppress(OSError):  # the hold then stays, which errs on the safe side
            self.writer.add(self._store.folders[hold.folder], line)
        self._check_disk()

    def close(self) -> None:
        self.writer.close()
        self._check_disk()

    def _reserve_each(
        self, requests: Sequence[Request], batch: str | None
    ) -> Iterator[Hold | Wait]:
        refusal = None  # once the money is short, the later requests are not looked at
        for request in requests:
            outcome = refusal or self._reserve(request, batch)
            if outcome in (Wait.MONEY, Wait.SHARE):
                refusal = outcome
            yield outcome

    def _reserve(self, request: Request, batch: str | None) -> Hold | Wait:
        store, lookup = self._store, self._store.look_up(request)
        if self._status.stopped or lookup.entry:
            return Wait.NEEDLESS
        if claim := store.claim_on(lookup):
            return Wait.NEEDLESS if claim.batch else Wait.CLAIMED
        rate: Rate = "batch" if batch else "standard"
        pictures = request.pictures
        shape = len(pictures), sum(map(pixels, pictures)).bit_length() if self._is_limited else 0
        known_input = self._reserves.known_input(shape)
        if self._is_limited and known_input is None and self._is_learning(shape, batch):
            return Wait.FIRST_BILL
        usage, usd = self._worst(request, rate, shape)
        if self._is_limited and (wait := self._lacks_money(usd or 0, batch)):
            return wait
        if self._is_limited and pictures and usage and not known_input:
            # Reserve for the dearest pictures or, once nothing else is under way, all that is left.
            dearest, dearest_usd = self._reserves.worst(
                request, rate, shape, UNKNOWN_PICTURE_TOKENS
            )
            if not (short := self._shortest(dearest_usd or 0)):
                usage, usd = dearest, dearest_usd
            elif any(self._under_way(short.payers, batch)):
                return Wait.MONEY
            else:
                usd = min(each.usd - self._used_usd(each.payers) for each in self._ceilings())
        hold = Hold(
            id=os.urandom(16).hex(),
            key=lookup.key,
            item=request.id,
            repeat=request.repeat or 0,
            pictures=shape[0],
            pixel_bits=shape[1],
            tools=bool(request.tools),
            entry=self._model.name,
            variant=self._variant,
            benchmark=self._job.benchmark,
            usd=usd,
            usage=usage,
            job=self.writer.job,
            batch=batch,
            folder=store.own.name,
        )
        self.writer.add(store.own, hold)
        self._ledger.hold(hold)
        if batch:
            self.awaited.add(batch)
        return hold

    def _worst(
        self, request: Request, rate: Rate, shape: Shape
    ) -> tuple[Usage | None, float | None]:
        if self._model.token_limit:
            return self._reserves.worst(request, rate, shape)
        dearest_usd = max(self._ledger.bills[name].most_usd for name in self._store.same)
        return None, dearest_usd if self._is_limited else None

    def _is_learning(self, shape: Shape, batch: str | None) -> bool:
        holds = (hold for group in self._groups(batch) for hold in reversed(group.values()))
        return any(hold.folder in self._store.same and shape_of(hold) == shape for hold in holds)

    # Whether there is money for it

    def _lacks_money(self, usd: float, batch: str | None) -> Wait | None:
        if short := self._shortest(usd):
            if any(self._under_way(short.payers, batch)):
                return Wait.MONEY
            if short.payers is self._ledger.balances:
                self._study.tell_shortfall(self._job, usd, at_share=False)
            self._status.stop(self._spent(short, usd))  # another job's calls may be cheaper
            return Wait.NEEDLESS
        if not usd or self._study.budget_usd is None or not self._others_at_work:
            return None
        used_usd = self._used_usd(self._ledger.balances)
        spare_usd = self._study.budget_usd - used_usd - usd + _ROUNDING_USD
        if self._owed_usd() > spare_usd:  # only now is it worth asking which jobs have ended
            self._others_at_work = [j for j in self._others_at_work if not self._study.has_ended(j)]
        if self._owed_usd() <= spare_usd:
            return None
        if used_usd != self._last_activity[0] or any(self._under_way(self._ledger.balances, batch)):
            self._last_activity = used_usd, monotonic()
        if monotonic() - self._last_activity[1] < SHARE_WAIT_S:
            return Wait.SHARE
        self._study.tell_shortfall(self._job, usd, at_share=True)
        self._status.stop(_SHARE_IS_SPENT)
        return Wait.NEEDLESS

    def _owed_usd(self) -> float:
        """What it takes to give each other row's benchmark as much as ours has had."""
        entries = [(self._model, self._store.sources), *self._store.other_entries]
        folders = {model.name: sources.own.name for model, sources in entries}
        costly = {m.name for m, _ in entries if m.price and not (m.frozen or m.price.is_free)}
        had: dict[tuple[str | None, str], float] = defaultdict(float)
        for payer in self._ledger.balances:
            if payer.folder == folders.get(payer.entry or ""):
                # A share with no benchmark, as the judge's is, covers all that its entry bought.
                for benchmark in {payer.benchmark, ""}:
                    had[payer.entry, benchmark] += self._ledger.used_usd(payer)
        others = {(job.entry, job.benchmark) for job in self._others_at_work if job.entry in costly}
        return fsum(max(had[self._job[:2]] - had[other], 0) for other in others)

    def _shortest(self, usd: float) -> _Ceiling | None:
        """The first budget that has less than `usd` left. A free call needs none."""
        ceilings = self._ceilings() if usd else ()
        return next(
            (c for c in ceilings if self._used_usd(c.payers) + usd > c.usd + _ROUNDING_USD), None
        )

    def _ceilings(self) -> Iterator[_Ceiling]:
        if (usd := self._model.budget_usd) is not None:
            if self._own_payers[0] != len(self._ledger.balances):
                self._own_payers = len(self._ledger.balances), payers_of(self._store)
            yield _Ceiling(usd, self._own_payers[1], "the budget", "`budget_usd`")
        if (usd := self._study.budget_usd) is not None:
            yield _Ceiling(
                usd, self._ledger.balances, "the study's budget", "the top-level `budget_usd`"
            )

    def _used_usd(self, payers: Collection[Payer]) -> float:
        return fsum(map(self._ledger.used_usd, payers))

    def _groups(self, batch: str | None) -> Iterator[dict[str, Hold]]:
        """The holds that are worth waiting for. Those of a batch are, only to another batch."""
        ledger, living = self._ledger, self._store.living
        yield from (ledger.in_job.get(job, {}) for job in {*living, self.writer.job})
        for name, holds in ledger.in_batch.items() if batch else ():
            if name in self.awaited or next(iter(holds.values())).job in living:
                yield holds

    def _under_way(self, payers: Collection[Payer], batch: str | None) -> Iterator[bool]:
        holds = (hold for group in self._groups(batch) for hold in group.values())
        return (Payer.of(hold.folder, hold) in payers for hold in holds)

    def _spent(self, ceiling: _Ceiling, next_usd: float) -> Failure:
        ledger = self._ledger
        billed_usd = fsum(ledger.balances[payer].billed_usd for payer in ceiling.payers)
        waiting = (hold for holds in ledger.in_batch.values() for hold in holds.values())
        in_batches_usd = fsum(
            ledger.held_usd(hold)
            for hold in waiting
            if Payer.of(hold.folder, hold) in ceiling.payers
        )
        cut_off_usd = self._used_usd(ceiling.payers) - billed_usd - in_batches_usd
        amounts = {
            "is billed": billed_usd,
            "is reserved for calls that were cut off": cut_off_usd,
            "is reserved for batches": in_batches_usd,
            "is the most that the next call can cost": next_usd,
        }
        shown = [f"{dollars(usd)} {what}" for what, usd in amounts.items() if usd > _ROUNDING_USD]
        advice = f"Raise {ceiling.key} to go on from here. So far {'; '.join(shown)}."
        return Failure("fatal", f"{ceiling.name} of ${ceiling.usd:g} is spent", advice)

    # Writing

    def _add_paid(self, hold: Hold, line: records.Line) -> None:
        try:
            self.writer.add(self._store.folders[hold.folder], line)
        except OSError as error:
            self._status.stop(failure := disk_failure(error), shared=True)
            if hold.batch:
                raise  # so that the batch's results are kept, to be collected again
            if isinstance(line, records.Answer):
                lost = Failure(
                    "item", f"the reply came but was lost: {error.strerror}", failure.advice
                )
                self._status.failed(hold.key, lost, final=True)

    def _check_disk(self) -> None:
        if error := self.writer.disk_error:
            self._status.stop(disk_failure(error), shared=True)


def used_usd(path: Path, models: Sequence[Model]) -> tuple[float, dict[str, float]]:
    """What counts against the study's budget, and against each entry's that has one."""
    if not models:
        return 0, {}
    store = Store(path, models[0], models)
    store.count_everything()
    used = store.ledger.used_usd
    limited = (model for model in models if model.budget_usd is not None)
    by_entry = {model.name: fsum(map(used, payers_of(store, model))) for model in limited}
    return fsum(map(used, store.ledger.balances)), by_entry


def payers_of(store: Store, model: Model | None = None) -> set[Payer]:
    """The spend that counts against an entry's own budget, once the store counts everything."""
    model, payers = model or store.model, store.ledger.balances
    others = {m.name: s for m, s in [(store.model, store.sources), *store.other_entries]}
    sources = others.pop(model.name, None) or Sources(store.path, model)
    same = {name for name, folder in store.folders.items() if sources.asks_the_same(folder)}
    uses = {(payer.entry, payer.folder, payer.variant) for payer in payers if payer.entry}
    uses |= {(model.name, folder, _variant(model)) for folder in {*same, sources.own.name}}
    uses |= set(_noted_uses(store.path))
    # An entry that asked the very same, and has left the config, is this one under an old name.
    names, found = set[str](), {model.name}
    while found != names:
        names = found
        asked = {(folder, variant) for name, folder, variant in uses if name in names}
        found = {name for name, folder, variant in uses if (folder, variant) in asked} - {*others}

    def was_asked_by_it(name: str) -> bool:
        """For lines that name no entry: this model id, unless the settings are another entry's."""
        folder = store.folders[name]
        return name in same or (
            folder.asked["model"] == model.asked["model"]
            and not any(other.asks_the_same(folder) for other in others.values())
        )

    return {p for p in payers if (p.entry in names if p.entry else was_asked_by_it(p.folder))}


def note_name(store: Store) -> None:
    """Record which settings an entry with a budget has, so that the budget follows a new name.

    The ledger says so too, but only where the entry has bought something with those settings.
    """
    model = store.model
    for folder in store.same if model.budget_usd is not None and not model.frozen else ():
        use = [model.name, folder, _variant(model)]
        with suppress(OSError):  # a store that cannot be written buys nothing
            if not (path := store.path / _NAMES / f"{digest(use)[:16]}.json").exists():
                write_json(path, use)


def _noted_uses(store: Path) -> Iterator[tuple[str, str, str]]:
    for path in (store / _NAMES).glob("[!.]*.json"):
        with suppress(OSError, *records.DAMAGE):
            name, folder, variant = map(str, read_json(path))
            yield name, folder, variant


def _variant(model: Model) -> str:
    """A hash of the entry's keys that change its requests, but not its folder."""
    if model.conversation_settings:
        return digest([model.prompts, model.conversation_settings])[:8]
    return digest(model.prompts)[:8] if model.prompts else ""
