"""What the requests that the store lacks will cost. It makes no call."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import exp, sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Self

from matchbox.config.model import Model
from matchbox.config.price import Price
from matchbox.core.reply import Rate, Sample, Usage
from matchbox.core.request import Request, read_requests
from matchbox.core.wording import counted, dollars
from matchbox.models.evaluation import Evaluation
from matchbox.models.pricing import cost_usd, listed_usd, worst_usd
from matchbox.models.store.answers import Lookup

ASSUMED_OUTPUT_TOKENS = 4000
ASSUMED_PICTURE_TOKENS = 1000
CHARACTERS_PER_TOKEN = 4
MOST_ANSWERS_TO_GO_BY = 5000  # for each task
# How many times too high or too low a figure may be, with no spread to go by.
ASSUMPTION_DOUBT = 8
ONE_ITEM_DOUBT = 4
LARGEST_DOUBT = 20


@dataclass(frozen=True)
class Range:
    """An amount that is not known exactly: dollars, a number of calls or a share."""

    likely: float = 0
    low: float = 0
    high: float = 0

    @classmethod
    def exactly(cls, amount: float) -> Self:
        return cls(amount, amount, amount)

    @classmethod
    def of_share(cls, hits: int, tries: int, assumed: float = 0.5) -> Self:
        """Agresti and Coull's 95% interval. With no tries, any share is possible."""
        if not tries:
            return cls(assumed, 0, 1)
        middle = (hits + 2) / (tries + 4)
        margin = 2 * sqrt(middle * (1 - middle) / (tries + 4))
        return cls(hits / tries, max(middle - margin, 0), min(middle + margin, 1))

    def __add__(self, other: "Range") -> "Range":
        return Range(self.likely + other.likely, self.low + other.low, self.high + other.high)

    def __mul__(self, factor: "Range | float") -> "Range":
        other = factor if isinstance(factor, Range) else Range.exactly(factor)
        return Range(self.likely * other.likely, self.low * other.low, self.high * other.high)

    @property
    def in_dollars(self) -> str:
        return f"{dollars(self.likely)} ({dollars(self.low)} to {dollars(self.high)})"


@dataclass(frozen=True)
class Calls:
    """What is known of one kind of call, such as the second turns of one model on one task."""

    model: Model
    stored: Sequence[Sequence[Usage]]  # by item
    assumed_input: float = 0  # tokens, where none is stored

    def then(self) -> "Calls":
        """The turn after these, which is sent their replies too."""
        stored = [
            [Usage(u.input_tokens + u.output_tokens, u.output_tokens) for u in repeats]
            for repeats in self.stored
        ]
        return Calls(self.model, stored, self.assumed_input + assumed_output(self.model))

    def cost(self, count: Range, price: Price, rate: Rate) -> Range:
        limit = self.model.token_limit
        if not count.high:
            return Range()
        if self.stored:
            return measured_cost(self.stored, max(count.likely, 1), price, limit, rate) * count
        input_tokens, output_tokens = self.assumed_input, assumed_output(self.model)
        most = limit or output_tokens * ASSUMPTION_DOUBT
        ends = (
            (input_tokens, output_tokens),
            (input_tokens / 2, output_tokens / ASSUMPTION_DOUBT),
            (input_tokens * 2, most),
        )
        return Range(*(_usd(Usage(round(i), round(o)), price, rate) for i, o in ends)) * count

    def reserve_usd(self, price: Price) -> float:
        """About what a budget sets aside for one. It counts a token for each byte of text."""
        inputs = (usage.input_tokens for repeats in self.stored for usage in repeats)
        input_tokens = round(max(inputs, default=self.assumed_input) * CHARACTERS_PER_TOKEN)
        return worst_usd(input_tokens, self.model.token_limit or 0, price, self.model.rate)


@dataclass(frozen=True)
class Estimate:
    """For one entry on one task."""

    model: str
    task: str
    requests: int  # that the store lacks now
    calls: Range  # with those that depend on replies to come
    stored_answers: int  # that it goes by; with none, it is an assumption
    basis: str
    cost: Range | None = None  # None: the model has no price
    in_batch_usd: float | None = None
    reserve_usd: float = 0  # of the dearest call
    shared: int = 0  # further requests, which are counted under an earlier row or task
    shared_cost: Range = Range()

    @classmethod
    def of(
        cls, model: Model, task: str, requests: int, kinds: Sequence[tuple[Calls, Range]]
    ) -> Self:
        """`kinds` has each kind of call, with how many of them are to come."""
        answers = sum(map(len, kinds[0][0].stored))
        assumption = f"assuming {assumed_output(model):,} output tokens"
        calls = sum((count for _, count in kinds), Range())
        basis = _going_by(answers) if answers else assumption
        found = cls(model.name, task, requests, calls, answers, basis)
        if (price := model.price) is None:
            return found

        def cost_at(rate: Rate) -> Range:
            return sum((kind.cost(count, price, rate) for kind, count in kinds), Range())

        with suppress(_UnpricedError):
            reserves = (kind.reserve_usd(price) for kind, count in kinds if count.high)
            found = replace(found, cost=cost_at(model.rate), reserve_usd=max(reserves, default=0))
            found = replace(found, in_batch_usd=cost_at("batch").likely)
        return found


class _Conversations:
    """One entry's conversations on one task, as far as the store has them."""

    def __init__(self, model: Model) -> None:
        self.open: dict[str, int] = {}  # by the key at which one stands, the turns that it has had
        self._model = model
        self._usages: dict[int, dict[str, list[Usage]]] = defaultdict(lambda: defaultdict(list))
        self._taken = 0
        # First turns, and later ones, each by whether another turn followed.
        self._followed = (Counter[bool](), Counter[bool]())

    def add(self, sample: Sample, lookups: Sequence[Lookup]) -> None:
        turns = [each.entry for each in lookups if each.entry and each.entry.ending]
        if not sample.reply:
            self.open.setdefault(sample.key or "", len(turns))
        for number, entry in enumerate(turns):
            self._followed[number > 0][not sample.reply or entry is not turns[-1]] += 1
            if self._taken < MOST_ANSWERS_TO_GO_BY and (usage := entry.reply().usage):
                self._taken += 1
                self._usages[number][sample.id].append(usage)

    def estimate(self, task: str, path: Path, own: set[str], shared: set[str]) -> Estimate:
        """Both sets hold keys of `open`. The turns after a shared one are still this row's."""
        model = self._model
        at_turn = Counter(self.open[key] for key in own)
        shared_at_turn = Counter(self.open[key] for key in shared)
        needs_input = (own or shared) and 0 not in self._usages
        input_tokens = (
            assumed_input(model, (r for _, r in read_requests(path))) if needs_input else 0
        )
        kind, arriving = Calls(model, (), input_tokens), Range()
        kinds, shared_kinds = [], []
        for turn in range(model.most_turns if own or shared else 1):
            if turn in self._usages:
                kind = Calls(model, list(self._usages[turn].values()))
            elif turn:
                kind = kind.then()
            kinds.append((kind, count := arriving + Range.exactly(at_turn[turn])))
            shared_kinds.append((kind, shared_count := Range.exactly(shared_at_turn[turn])))
            followed = self._followed[turn > 0]
            arriving = (count + shared_count) * Range.of_share(followed[True], followed.total())
        shared_cost = Estimate.of(model, task, len(shared), shared_kinds).cost or Range()
        found = Estimate.of(model, task, len(own), kinds)
        return replace(found, shared=len(shared), shared_cost=shared_cost)


def estimate(
    model: Model,
    evaluation: Evaluation,
    requests: Mapping[str, Path],
    already_counted: set[str] | None = None,
    observe: Callable[[Sample], None] = lambda sample: None,
) -> list[Estimate]:
    """One for each task of `requests`, which `evaluation` was made from.

    `already_counted` has the keys that earlier estimates of the study priced, and gains these.
    """
    tasks, lookups = {task: _Conversations(model) for task in requests}, list[Lookup]()
    for sample in evaluation.samples(lookups.append):
        tasks[sample.task].add(sample, lookups)
        observe(sample)
        lookups.clear()
    seen = set() if already_counted is None else already_counted
    to_buy, estimates = set(evaluation.to_buy()), []
    for task, conversations in tasks.items():
        lacking = to_buy & conversations.open.keys()
        to_buy -= lacking
        shared = lacking & seen
        seen |= lacking
        estimates.append(conversations.estimate(task, requests[task], lacking - shared, shared))
    return estimates


def total(estimates: Iterable[Estimate]) -> Range:
    return sum((each.cost for each in estimates if each.cost), Range())


def forecast(model: Model, evaluation: Evaluation, requests: Mapping[str, Path]) -> str | None:
    """One line for a job to print before it buys. None if it has nothing to buy."""
    estimates = [each for each in estimate(model, evaluation, requests) if each.requests]
    if not estimates:
        return None
    lacking = counted(sum(each.requests for each in estimates), "request")
    later = " and their later turns" * any(e.calls.high > e.requests for e in estimates)
    start = f"{model.name}: {lacking}{later} to buy for {', '.join(e.task for e in estimates)}"
    if any(each.cost is None for each in estimates):
        return f"{start}; {model.why_no_price}"
    assumed = [each.basis for each in estimates if not each.stored_answers]
    basis = assumed[0] if assumed else _going_by(sum(each.stored_answers for each in estimates))
    return f"{start}, estimated at {total(estimates).in_dollars}, {basis}"


def measured_cost(
    items: Sequence[Sequence[Usage]],
    lacking: float,
    price: Price,
    limit: int | None,
    rate: Rate = "standard",
) -> Range:
    """For one request. An item's repeats resemble each other, so items are what is counted."""
    costs = [fmean(_usd(usage, price, rate) for usage in repeats) for repeats in items]
    likely, known = fmean(costs), len(costs)
    doubt: float = ONE_ITEM_DOUBT
    if known > 1 and likely:
        student_95 = 1.96 + 2.4 / (known - 1) + 3 / (known - 1) ** 2
        error = stdev(costs) / likely * sqrt(1 / known + 1 / lacking)
        doubt = min(exp(student_95 * error), LARGEST_DOUBT)
    high = likely * doubt
    if limit:
        longest_input = max(usage.input_tokens for repeats in items for usage in repeats)
        high = min(high, max(_usd(Usage(longest_input, limit), price, rate), *costs))
    return Range(likely, likely / doubt, high)


def assumed_input(model: Model, requests: Iterable[Request]) -> float:
    """The mean input of these requests, in tokens."""
    return fmean(
        (len(model.system or "") + sum(len(m.text) for m in request.messages))
        / CHARACTERS_PER_TOKEN
        + len(request.pictures) * ASSUMED_PICTURE_TOKENS
        for request in requests
    )


def assumed_output(model: Model) -> int:
    assumed = model.expected_output_tokens or ASSUMED_OUTPUT_TOKENS
    return min(assumed, model.token_limit or assumed)


class _UnpricedError(Exception):
    """The price list has no figure for such a call."""


def _usd(usage: Usage, price: Price, rate: Rate) -> float:
    """What the call would cost today, at this rate."""
    today = replace(usage, rate=rate, day=None)
    usd = cost_usd(today, price) if usage.rate == rate else listed_usd(today, price)
    if usd is None:
        raise _UnpricedError
    return usd


def _going_by(answers: int) -> str:
    return f"going by {counted(answers, 'stored answer')}"
