"""What the requests that the store lacks will cost. It makes no call."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, sqrt
from pathlib import Path
from statistics import fmean, stdev

from matchbox.config.model import Model
from matchbox.core.reply import Usage
from matchbox.core.request import read_requests
from matchbox.core.wording import counted, dollars
from matchbox.models.evaluation import Evaluation
from matchbox.models.store.sameness import token_limit

ASSUMED_OUTPUT_TOKENS = 4000
ASSUMED_PICTURE_TOKENS = 1000
CHARACTERS_PER_TOKEN = 4
# How many times too high or too low a figure may be, with no spread to go by.
ASSUMPTION_DOUBT = 8
ONE_ITEM_DOUBT = 4
LARGEST_DOUBT = 20


@dataclass(frozen=True)
class Cost:
    likely: float = 0
    low: float = 0
    high: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.likely + other.likely, self.low + other.low, self.high + other.high)

    def __mul__(self, factor: float) -> "Cost":
        return Cost(self.likely * factor, self.low * factor, self.high * factor)

    def __str__(self) -> str:
        return f"{dollars(self.likely)} ({dollars(self.low)} to {dollars(self.high)})"


@dataclass(frozen=True)
class Estimate:
    model: str
    task: str
    requests: int
    stored_answers: int  # that it goes by; with none, it is an assumption
    basis: str
    cost: Cost | None  # None: the model has no price
    in_batch_usd: float | None


def estimate(model: Model, evaluation: Evaluation, requests: Mapping[str, Path]) -> list[Estimate]:
    """One for each task of `requests`, which `evaluation` was made from."""
    lacking = Counter[str]()
    stored: dict[str, dict[str, list[Usage]]] = defaultdict(lambda: defaultdict(list))
    to_buy = set(evaluation.to_buy())
    for sample in evaluation.samples() if to_buy else ():
        if sample.reply and sample.reply.usage:
            stored[sample.task][sample.id].append(sample.reply.usage)
        lacking[sample.task] += sample.key in to_buy
    return [
        _for_task(model, task, path, lacking[task], list(stored[task].values()))
        for task, path in requests.items()
    ]


def total(estimates: Sequence[Estimate]) -> Cost:
    return sum((each.cost for each in estimates if each.cost), Cost())


def forecast(model: Model, evaluation: Evaluation, requests: Mapping[str, Path]) -> str | None:
    """One line for a job to print before it buys. None if it has nothing to buy."""
    estimates = [each for each in estimate(model, evaluation, requests) if each.requests]
    if not estimates:
        return None
    lacking = counted(sum(each.requests for each in estimates), "request")
    start = f"{model.name}: {lacking} to buy for {', '.join(each.task for each in estimates)}"
    if model.price is None:
        return f"{start}; {model.why_no_price}"
    assumed = [each.basis for each in estimates if not each.stored_answers]
    basis = assumed[0] if assumed else _going_by(sum(each.stored_answers for each in estimates))
    return f"{start}, estimated at {total(estimates)}, {basis}"


def _for_task(
    model: Model, task: str, path: Path, lacking: int, items: Sequence[Sequence[Usage]]
) -> Estimate:
    answers = sum(map(len, items))
    basis = _going_by(answers) if items else f"assuming {_assumed_output(model):,} output tokens"
    if model.price is None:
        return Estimate(model.name, task, lacking, answers, basis, None, None)
    price = dict(model.price)
    if not lacking:
        each = Cost()
    elif items:
        each = measured_cost(items, lacking, price, token_limit(model.asked))
    else:
        each = _assumed_cost(model, path, price)
    standard, discount = each * lacking, model.price.batch_factor
    is_flex = model.parameters.get("service_tier") == "flex" and model.has_flex_discount
    cost = standard * discount if model.batch or is_flex else standard
    return Estimate(model.name, task, lacking, answers, basis, cost, standard.likely * discount)


def measured_cost(
    items: Sequence[Sequence[Usage]], lacking: int, price: Mapping[str, float], limit: int | None
) -> Cost:
    """For one request. An item's repeats resemble each other, so items are what is counted."""
    costs = [fmean(_standard_usd(usage, price) for usage in repeats) for repeats in items]
    likely, known = fmean(costs), len(costs)
    doubt: float = ONE_ITEM_DOUBT
    if known > 1 and likely:
        student_95 = 1.96 + 2.4 / (known - 1) + 3 / (known - 1) ** 2
        error = stdev(costs) / likely * sqrt(1 / known + 1 / lacking)
        doubt = min(exp(student_95 * error), LARGEST_DOUBT)
    high = likely * doubt
    if limit:
        longest_input = max(usage.input_tokens for repeats in items for usage in repeats)
        high = min(high, max(Usage(longest_input, limit).cost_usd(price), *costs))
    return Cost(likely, likely / doubt, high)


def _standard_usd(usage: Usage, price: Mapping[str, float]) -> float:
    if usage.rate == "standard":
        return usage.cost_usd(price)
    return replace(usage, rate="standard").listed_usd(price)


def _assumed_cost(model: Model, path: Path, price: Mapping[str, float]) -> Cost:
    given = fmean(
        len((model.system or "") + request.prompt) / CHARACTERS_PER_TOKEN
        + len(request.pictures) * ASSUMED_PICTURE_TOKENS
        for _, request in read_requests(path)
    )
    made = _assumed_output(model)
    most = token_limit(model.asked) or made * ASSUMPTION_DOUBT
    ends = ((given, made), (given / 2, made / ASSUMPTION_DOUBT), (given * 2, most))
    return Cost(*(Usage(round(i), round(o)).cost_usd(price) for i, o in ends))


def _assumed_output(model: Model) -> int:
    assumed = model.expected_output_tokens or ASSUMED_OUTPUT_TOKENS
    return min(assumed, token_limit(model.asked) or assumed)


def _going_by(answers: int) -> str:
    return f"going by {counted(answers, 'stored answer')}"
