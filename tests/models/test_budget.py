import random
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import buying_job
from endpoint import Response, completion, error, in_turn, wait_until
from matchbox.config.model import Model
from matchbox.core.reply import Usage
from matchbox.core.request import Picture, Request
from matchbox.models import budget
from matchbox.models.store.ledger import Bills, Ledger, Prices
from matchbox.models.store.records import Call, Hold
from matchbox.models.study import Job, Study
from project import api_model

PRICE = {"input": 1000, "output": 2000}  # $0.20 for the stand-in's usual reply
OUTPUT_ONLY = {"input": 0, "output": 1000}
LIMITED = {"price": OUTPUT_ONLY, "params": {"max_tokens": 1000}}  # $1 a call at most


def billed(output, read=10, **more):
    return completion(usage={"prompt_tokens": read, "completion_tokens": output, **more})


@pytest.mark.parametrize("params", [{"max_tokens": 1000}, {"max_completion_tokens": 1000.0}])
def test_concurrency_does_not_pass_the_budget(endpoint, evaluate, params):
    endpoint.answer = in_turn(billed(1000))
    job = evaluate(200, concurrency=100, price=OUTPUT_ONLY, params=params, budget_usd=10)
    assert len(endpoint.calls) == 10 and job.spent_usd() == pytest.approx(10)
    (gap,) = job.unanswered()
    assert gap.count == 190 and "budget of $10" in gap.cause and "$10.00 is billed" in gap.advice


def test_what_a_call_leaves_of_its_reserve_is_used(endpoint, evaluate):
    endpoint.answer = in_turn(billed(100))
    evaluate(200, concurrency=100, budget_usd=5, **LIMITED)
    assert len(endpoint.calls) == 41  # until less than one reserve is left


def test_an_ample_budget_leaves_the_concurrency_whole(endpoint, evaluate):
    together = threading.Barrier(12, timeout=120)

    def answer(call):
        if len(endpoint.calls) > 1:
            together.wait()
        return completion()

    endpoint.answer = answer
    assert not evaluate(13, concurrency=12, budget_usd=100, **LIMITED).missing()


def test_a_budget_under_one_calls_worst_buys_nothing_and_says_why(endpoint, evaluate):
    (gap,) = evaluate(3, budget_usd=0.5, **LIMITED).unanswered()
    assert not endpoint.calls and "$1.00 is the most that the next call can cost" in gap.advice


def test_pictures_that_cost_more_than_assumed_stay_in_the_budget(endpoint, evaluate, tmp_path):
    (picture := tmp_path / "a.png").write_bytes(b"\x89PNG")
    endpoint.answer = lambda call: billed(1, read=25_000 if len(call.parts) > 1 else 5)
    settings = {"price": {"input": 40, "output": 0}, "params": {"max_tokens": 9}, "budget_usd": 10}
    evaluate(1, **settings)
    asks = [Request.of(str(n), f"look {n}", (Picture.of(picture),)) for n in range(50)]
    assert 8 < evaluate(asks, concurrency=50, **settings).spent_usd() <= 10


@pytest.mark.parametrize(
    ("reply", "price"),
    [
        (billed(10, completion_tokens_details={"reasoning_tokens": 1990}), OUTPUT_ONLY),
        (billed(10, total_tokens=2010), OUTPUT_ONLY),
        (billed(1000, cost=2), OUTPUT_ONLY),
        (billed(1000, cost=2), {"input": 0, "output": 0}),
        (
            billed(0, read=50, prompt_tokens_details={"cache_write_tokens": 50}),
            {"input": 1, "output": 0, "cache_write": 40_000},
        ),
    ],
)
def test_all_that_is_billed_counts_and_is_reserved(endpoint, evaluate, reply, price):
    endpoint.answer = in_turn(reply)  # $2 each
    settings = {"price": price, "params": {"max_tokens": 1000}, "budget_usd": 11}
    evaluate(50, concurrency=50, **settings)
    assert 4 <= len(endpoint.calls) <= 5
    assert evaluate(50, **settings).spent_usd() == pytest.approx(2 * len(endpoint.calls))


def test_a_cut_off_call_counts_at_its_reserve_and_is_shown_apart(endpoint, evaluate, reports):
    endpoint.answer = lambda call: Response(drop=True) if endpoint.calls[1:] else billed(500)
    (gap,) = evaluate(20, budget_usd=4, **LIMITED).unanswered()
    assert len(endpoint.take_calls()) == 4
    assert (reports[-1].spent_usd, reports[-1].unconfirmed_usd) == pytest.approx((0.5, 3))
    assert "$0.50 is billed; $3.00 is reserved for calls that were cut off" in gap.advice
    evaluate(20, budget_usd=4, **LIMITED)
    assert not endpoint.calls


def test_a_silent_call_is_paid_for_once_and_keeps_its_advice(endpoint, evaluate):
    over = threading.Event()
    endpoint.answer = lambda call: over.wait(120) and completion()
    gaps = evaluate(5, retry={"idle_timeout_s": 0.05}, budget_usd=2, **LIMITED).unanswered()
    wait_until(lambda: len(endpoint.calls) >= 2)
    over.set()
    assert [call.attempt for call in endpoint.calls] == [1, 1]
    assert {gap.count: "idle_timeout_s" in gap.advice for gap in gaps} == {2: True, 3: False}


def test_a_refused_call_frees_its_reserve(endpoint, evaluate, reports):
    endpoint.answer = in_turn(error(429, "busy"), error(500, "oops"), billed(1000))
    assert not evaluate(4, budget_usd=4, **LIMITED).missing()
    assert reports[-1].unconfirmed_usd == 0


def test_raising_the_budget_goes_on_across_tasks(endpoint, evaluate):
    endpoint.answer = in_turn(billed(1000))

    def two_tasks(budget_usd):
        tasks = [[Request.of(str(n), f"{task} {n}") for n in range(10 + task)] for task in (0, 1)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda asks: evaluate(asks, budget_usd=budget_usd, **LIMITED), tasks))
        return len(endpoint.take_calls())

    assert [two_tasks(5), two_tasks(5), two_tasks(15)] == [5, 0, 10]


def test_shards_and_spellings_share_one_budget_between_processes(endpoint, job_folder):
    endpoint.answer = in_turn(billed(1000))
    entry = api_model(endpoint, price=OUTPUT_ONLY, budget_usd=12, shards=4, concurrency=40)
    jobs = [
        buying_job.start(entry | {"params": {"max_tokens": limit}}, job_folder, shard)
        for shard, limit in enumerate([1000, 1000.0, 1000, 1000.0])
    ]
    assert list(map(buying_job.finish, jobs)) == [0] * 4 and len(endpoint.calls) == 12


def test_a_copied_file_is_not_spent_twice(endpoint, evaluate, store):
    endpoint.answer = in_turn(Response(drop=True), completion(""), billed(500))
    evaluate(2, budget_usd=4, **LIMITED)  # $2 unconfirmed, and $1.10 billed
    for number, path in enumerate([*store.glob("*/*.jsonl"), *store.glob("*/*.ledger")]):
        shutil.copy(path, path.with_stem(f"copy {number}"))
    endpoint.answer = in_turn(billed(0))
    job = evaluate(3, budget_usd=4.1, **LIMITED)
    assert not job.missing() and job.spent_usd() == pytest.approx(1.1)


def test_billed_empty_replies_count(endpoint, evaluate):
    endpoint.answer = in_turn(completion("", usage={"prompt_tokens": 1, "completion_tokens": 1000}))
    assert evaluate(10, budget_usd=5, **LIMITED).spent_usd() == pytest.approx(5)
    assert len(endpoint.calls) == 5


def test_a_reply_with_no_usage_counts_at_its_reserve(endpoint, evaluate):
    endpoint.answer = in_turn(completion(usage=None))
    for _ in range(2):
        (gap,) = evaluate(10, budget_usd=3, **LIMITED).unanswered()
        assert gap.count == 7 and len(endpoint.calls) == 3


def test_a_small_picture_does_not_make_large_ones_look_cheap(endpoint, evaluate, tmp_path):
    def asks(side, count):
        Image.new("L", (side, side)).save(path := tmp_path / f"{side}.png")
        return [Request.of(str(n), f"{side} {n}", (Picture.of(path),)) for n in range(count)]

    endpoint.answer = lambda call: billed(1, read=25_000 if call.prompt[0] == "9" else 100)
    settings = {"price": {"input": 40, "output": 0}, "params": {"max_tokens": 9}, "budget_usd": 10}
    evaluate(asks(16, 1), **settings)
    assert 7 < evaluate(asks(900, 50), concurrency=50, **settings).spent_usd() <= 10


@given(st.data())
def test_the_ledger_adds_up_in_any_order_and_with_copies(data):
    ledger = Ledger()
    ledger.bills["f"] = Bills(Prices())
    holds = [Hold(id=id, key=id, usd=100, job=0, folder="f") for id in "abcd"]
    lines = [
        *(partial(ledger.hold, hold) for hold in holds),
        partial(ledger.bill, "f", Call(id="a", key="a", usd=7), Usage()),
        partial(ledger.end, "b", cut_off=False),
        partial(ledger.end, "c", cut_off=True),
    ]
    for take in data.draw(st.permutations(lines + data.draw(st.lists(st.sampled_from(lines))))):
        take()
    (balance,) = ledger.balances.values()
    assert (balance.billed_usd, balance.held_usd, list(ledger.in_job[0])) == (7, 200, ["d"])


@pytest.mark.parametrize(
    "change",
    [
        {"params": {"max_tokens": 1000, "temperature": 0.5}},
        {"params": {"max_tokens": 1001}},
        {"revision": "2"},
        {"system": "Be brief."},
        {"model": "another"},
        {"endpoint": "lab"},
        {"price": {"input": 0, "output": 500}, "revision": "cheaper"},
        {"name": "renamed", "model": "m"},
    ],
    ids=str,
)
def test_no_change_to_an_entry_starts_its_budget_anew(endpoint, evaluate, change):
    endpoint.answer = in_turn(billed(1000))
    evaluate(20, budget_usd=3, **LIMITED)
    evaluate(20, budget_usd=3, **LIMITED | change)
    assert len(endpoint.calls) == 3


@pytest.mark.parametrize(
    "runs",
    [
        [("a", 1, 2), ("b", 1, 9), ("b", 2, 9)],
        [("a", 1, 9), ("b", 1, 9), ("b", 2, 9)],
        [("a", 1, 2), ("b", 1, 2), ("b", 2, 9)],
        [("a", 1, 9), ("a", 2, 9), ("b", 2, 9)],
        [("a", 1, 1), ("b", 1, 2), ("b", 2, 1), ("c", 2, 9), ("c", 3, 9)],
    ],
    ids=["bought", "spent before the new name", "complete", "spent before the change", "twice"],
)
def test_a_budget_follows_an_entry_through_new_names_and_settings(endpoint, evaluate, runs):
    endpoint.answer = in_turn(billed(1000))
    for name, revision, items in runs:
        evaluate(items, name=name, model="m", revision=str(revision), budget_usd=4, **LIMITED)
    assert len(endpoint.calls) == 4


def test_a_new_name_with_new_settings_is_a_new_entry(endpoint, evaluate):
    endpoint.answer = in_turn(billed(1000))
    for step in ("100", "200"):
        evaluate(9, name=f"step-{step}", model="m", revision=step, budget_usd=3, **LIMITED)
        assert len(endpoint.take_calls()) == 3


@pytest.mark.parametrize("reply", [billed(1000, cost=3), billed(3000)], ids=["fee", "reasoning"])
def test_a_bill_past_the_reserve_is_remembered_under_other_settings(endpoint, evaluate, reply):
    endpoint.answer = in_turn(reply)  # $3, where the price and the limit say $1
    for system in ("One.", "Two."):
        evaluate(9, system=system, budget_usd=10, **LIMITED)
    assert len(endpoint.calls) == 3


def test_a_dear_picture_is_remembered_under_other_settings(endpoint, evaluate, tmp_path):
    Image.new("L", (9, 9)).save(picture := tmp_path / "a.png")
    asks = [Request.of("1", "look", (Picture.of(picture),))]
    endpoint.answer = in_turn(billed(1, read=25_000))  # $1
    settings = {"price": {"input": 40, "output": 0}, "params": {"max_tokens": 9}, "budget_usd": 1.5}
    for system in ("One.", "Two."):
        evaluate(asks, system=system, **settings)
    assert len(endpoint.calls) == 1


@pytest.mark.parametrize(
    ("model", "params", "usage", "usd"),
    [
        ("claude-opus-5-5", {"speed": "fast"}, {"speed": "fast"}, 0.08008),
        ("claude-haiku-5-5", {}, {"prompt_tokens": 110_000}, 0.06),
        ("gpt-5.4", {}, {"service_tier": "priority"}, 0.06005),  # the account's default
        ("grok-4-0709", {}, {"cost_in_usd_ticks": 9 * 10**8}, 0.09),
    ],
)
def test_an_auto_price_keeps_a_dearer_call_in_the_budget(
    endpoint, evaluate, model, params, usage, usd
):
    endpoint.answer = in_turn(billed(2000, **usage))
    settings = {"model": model, "price": "auto", "params": {"max_tokens": 2000, **params}}
    spent_usd = evaluate(40, concurrency=40, budget_usd=1, **settings).spent_usd()
    assert spent_usd == pytest.approx(usd * len(endpoint.calls)) and 0.7 < spent_usd <= 1


def test_what_was_bought_with_no_budget_or_price_counts_later(endpoint, evaluate):
    endpoint.answer = in_turn(billed(1000))
    evaluate(3, params={"temperature": 0.5})
    evaluate(20, budget_usd=5, **LIMITED)
    assert len(endpoint.calls) == 5


@pytest.mark.parametrize(
    "variant",
    [{"prompts": {"task": "terse.txt"}}, {"system": "Brief."}, {"benchmarks": ["b"]}, {"shots": 2}],
)
def test_two_variants_each_get_their_own_budget(endpoint, evaluate, variant):
    endpoint.answer = in_turn(billed(1000))
    entries = [{"name": "a"}, {"name": "b", **variant}]
    entries = [entry | LIMITED | {"model": "m", "budget_usd": 3} for entry in entries]
    study = Study(models=tuple(Model(**api_model(endpoint, **entry)) for entry in entries))
    for entry in entries * 2:
        asks = [Request.of(str(n), f"{entry['name']} {n}") for n in range(9)]
        evaluate(asks, job={"study": study}, **entry)
    assert Counter(call.prompt[0] for call in endpoint.calls) == {"a": 3, "b": 3}


@pytest.fixture
def study_of(endpoint, evaluate, tmp_path):
    """A run of one job for each row and benchmark, at $1 a call. Returns the calls of each."""

    def run(budget_usd, sizes, together, rounds=1):
        entries = {name: {"name": name, **LIMITED} for name, _ in sizes}
        models = tuple(Model(**api_model(endpoint, **entry)) for entry in entries.values())
        notes = tmp_path / f"run-{random.random()}"
        study = Study(budget_usd, models, tuple(Job(*part) for part in sizes), notes)

        def work(part):
            asks = [Request.of(str(n), f"{part[1]} {n}") for n in range(sizes[part])]
            job = {"study": study, "benchmark": part[1]}
            return evaluate(asks, job=job, **entries[part[0]]).unanswered()

        for _ in range(rounds):
            study.reopen_short_jobs()
            with ThreadPoolExecutor(len(sizes) if together else 1) as pool:
                gaps = [gap for found in pool.map(work, sizes) for gap in found]
        return Counter((c.body["model"], c.prompt.split()[0]) for c in endpoint.calls), gaps

    endpoint.answer = in_turn(billed(1000))
    return run


@pytest.mark.parametrize("together", [False, True], ids=["in turn", "together"])
def test_a_study_that_runs_out_has_spread_its_money(study_of, monkeypatch, together):
    monkeypatch.setattr(budget, "SHARE_WAIT_S", 600 if together else 0)
    sizes = {(name, benchmark): 30 for name in "abc" for benchmark in "xy"}
    for budget_usd, share in ((24, 4), (24, 4), (42, 7)):
        calls, gaps = study_of(budget_usd, sizes, together)
        assert calls.total() == budget_usd and len(calls) == 6
        assert all(abs(count - share) <= 1 for count in calls.values())
        assert all("top-level `budget_usd`" in gap.advice for gap in gaps)


def test_a_row_may_spend_what_the_others_leave(study_of, monkeypatch):
    monkeypatch.setattr(budget, "SHARE_WAIT_S", 600)
    sizes = {("a", "x"): 16, ("a", "y"): 2, ("b", "x"): 2}
    calls, gaps = study_of(20, sizes, together=True)
    assert calls == sizes and not gaps


def test_what_cheap_rows_leave_goes_in_equal_parts_to_the_dear_ones(study_of, monkeypatch):
    monkeypatch.setattr(budget, "SHARE_WAIT_S", 0)
    sizes = {("a", "x"): 40, ("b", "x"): 1, ("c", "x"): 1, ("d", "x"): 40}
    calls, _ = study_of(32, sizes, together=False, rounds=2)
    assert calls == sizes | {("a", "x"): 15, ("d", "x"): 15}


@pytest.mark.parametrize("seed", range(3))
def test_rounds_finish_a_study_whose_budget_just_suffices(study_of, monkeypatch, seed):
    monkeypatch.setattr(budget, "SHARE_WAIT_S", 0)
    chance = random.Random(seed)
    sizes = {(name, b): chance.choice([1, 2, 5, 12]) for name in "abc" for b in "xy"}
    calls, gaps = study_of(sum(sizes.values()), sizes, together=False, rounds=4)
    assert calls == sizes and not gaps
