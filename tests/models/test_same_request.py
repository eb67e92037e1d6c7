import json
from dataclasses import replace
from itertools import product

import pytest

import buying_job
from endpoint import ANSWER, completion, in_turn, serving
from in_process import Study
from matchbox.config.model import Model
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest, read_json
from matchbox.core.request import Picture, Request
from matchbox.models.store.keys import ModelFolder, identity
from matchbox.pipeline.closing import total_usd
from project import api_model

NO_CALLS = {"params": {"max_tokens": 9}, "price": {"input": 1, "output": 1}, "budget_usd": 0}


def stored_keys(store):
    return "".join(path.read_text() for path in store.glob("*/*.jsonl"))


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ({"temperature": 0}, {"temperature": 0.0}, True),
        ({"a": {"b": [1.0, 2]}}, {"a": {"b": [1, 2.0]}}, True),
        ({"service_tier": "flex"}, {}, True),
        ({"service_tier": "flex"}, {"service_tier": "priority"}, True),
        ({"prompt_cache_options": {"ttl": "30m"}}, {"prompt_cache_retention": "24h"}, True),
        ({"cache_control": {"type": "ephemeral", "ttl": "1h"}}, {}, True),
        ({"a": [{"b": 1, "cache_control": {"type": "ephemeral"}}]}, {"a": [{"b": 1}]}, True),
        ({"session_id": "a", "usage": {"include": True}}, {"diagnostics": {}}, True),
        ({"temperature": 0}, {"temperature": 0.01}, False),
        ({"temperature": 0}, {}, False),
        ({"logprobs": True}, {"logprobs": 1}, False),
        ({"a": "1"}, {"a": 1}, False),
        ({"a": {"service_tier": "x"}}, {"a": {}}, False),
    ],
)
def test_a_spelling_is_not_a_new_request(endpoint, evaluate, store, one, other, is_same):
    evaluate(2, params=one)
    samples = list(evaluate(3, params=other).samples())
    assert len(endpoint.take_calls()) == (3 if is_same else 5)
    assert all(sample.reply and sample.key in stored_keys(store) for sample in samples)
    evaluate(3, params=one)
    assert len(endpoint.calls) == (0 if is_same else 1)


def test_an_address_is_the_same_in_capitals_and_with_its_usual_port():
    urls = ["https://a.example/v1", "HTTPS://A.example:443/v1/", "https://a.example/V1"]
    first, second, third = (identity(Model(name="m", base_url=url).asked) for url in urls)
    assert first == second != third


def test_spellings_that_were_bought_apart_keep_their_own_answers(endpoint, evaluate, store):
    endpoint.answer = lambda call: completion(repr(call.body["top_p"]))
    evaluate(params={"top_p": 1})
    (first,) = store.glob("m-*")
    hidden = first.rename(store / "hidden")
    evaluate(params={"top_p": 1.0})
    hidden.rename(first)
    for top_p in (1, 1.0):
        assert next(evaluate(params={"top_p": top_p}).samples()).reply.text == repr(top_p)


def test_projects_with_other_shards_and_spellings_buy_a_request_once(endpoint, job_folder):
    jobs = [
        buying_job.start(api_model(endpoint, shards=n, params={"top_p": top_p}), job_folder, shard)
        for n, top_p in ((2, 1), (3, 1.0))
        for shard in range(n)
    ]
    assert list(map(buying_job.finish, jobs)) == [0] * 5
    assert len(endpoint.calls) == len({call.prompt for call in endpoint.calls}) == 40


def test_no_two_settings_share_an_answer(store):
    a, b = Picture("a.png", "a" * 64), Picture("b.png", "b" * 64)
    words = [None, "x", "y"]
    keys = [
        ModelFolder(store, Model(name="m", revision=revision, system=system).asked).key(
            Request.of("id", prompt, pictures), repeat, own_seed
        )
        for revision, system, prompt in product(words, words, ["x", "y", "x\ny"])
        for pictures in [(), (a,), (b,), (a, b), (b, a), (a, a)]
        for repeat, own_seed in [(0, False), (1, False), (1, True)]
    ]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize("setting", ["revision", "system"])
def test_another_revision_or_system_prompt_is_bought_quietly(endpoint, evaluate, capsys, setting):
    for value in (None, "1", "1.0", None, "1"):
        evaluate(keep_finished=True, **{setting: value})
    assert len(endpoint.calls) == 3 and not capsys.readouterr().err


def test_an_entry_without_the_later_settings_keeps_its_key(store):
    model = Model(name="m", base_url="http://127.0.0.1:9/v1", params={"temperature": 0.0})
    asked = {"endpoint": model.url, "api": "chat", "model": "m", "params": {"temperature": 0.0}}
    folder = ModelFolder(store, model.asked)
    request = Request.of("id", "prompt", (Picture("a.png", "a" * 64),))
    assert folder.path.name == f"m-{digest(asked)[:16]}"
    assert folder.key(request, 2) == digest([digest(asked), "prompt", "a" * 64, 2])


def test_a_near_match_is_named_before_buying(endpoint, evaluate, capsys):
    evaluate(2, params=NO_CALLS["params"])
    elsewhere = endpoint.url.replace("127.0.0.1", "localhost")
    evaluate([Request.of("new", "never asked")], base_url=elsewhere, **NO_CALLS)
    assert not capsys.readouterr().err
    evaluate(2, base_url=elsewhere, **NO_CALLS)
    said = capsys.readouterr().err
    assert f'endpoint "{endpoint.url}" (here "{elsewhere}")' in said and "store adopt m m-" in said


def test_a_raised_limit_keeps_the_finished_replies_if_asked(endpoint, evaluate, capsys):
    def answer(call):
        limit = call.body.get("max_tokens")
        is_long = call.prompt[-1] in "01"
        return completion(str(limit), "length" if is_long and limit == 10 else "stop")

    def texts(params, **settings):
        return [s.reply.text for s in evaluate(4, params=params, **settings).samples()]

    endpoint.answer = answer
    texts({"max_tokens": 10})
    assert texts({"max_tokens": 20}, keep_finished=True) == ["20", "20", "10", "10"]
    assert texts({"max_completion_tokens": 30}, keep_finished=True) == ["20", "20", "10", "10"]
    assert len(endpoint.calls) == 6 and not capsys.readouterr().err
    assert texts({"max_tokens": 40}) == ["40"] * 4
    assert "keep_finished" in capsys.readouterr().err
    assert texts({"max_tokens": 5}, keep_finished=True) == ["5"] * 4
    assert texts({"max_tokens": 50, "top_p": 0.5}, keep_finished=True) == ["50"] * 4


def test_the_closing_total_counts_kept_replies_once(project, endpoint, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.use_sums(12)
    short = api_model(endpoint, price={"input": 0, "output": 20_000}, params={"max_tokens": 50})
    longer = {"name": "longer", "model": "m", "params": {"max_tokens": 99}, "keep_finished": True}
    study = Study(models=[short, short | longer]).run()
    assert [study.score(name)["cost_usd"] for name in ("m", "longer")] == [12, 12]
    assert total_usd(map(read_json, study.plan.costs())) == len(endpoint.calls) == 12


def test_a_frozen_model_is_served_but_never_called(endpoint, evaluate):
    evaluate(2)
    (gap,) = evaluate(5, frozen=True, api_key_env="NOT_SET").unanswered()
    assert (gap.count, len(endpoint.calls)) == (3, 2) and "frozen" in gap.cause


def test_a_reply_that_is_all_reasoning_is_bought_once_and_explained(endpoint, evaluate, capsys):
    endpoint.answer = in_turn(completion(None, reasoning_content=ANSWER))
    evaluate(2)
    assert capsys.readouterr().err.count("reasoning parser") == 1
    assert [s.reply.reasoning for s in evaluate(2).samples()] == [ANSWER] * 2
    assert len(endpoint.calls) == 2


def seeds_and_marks(evaluation):
    return [(sample.reply.text, sample.may_be_copy) for sample in evaluation.samples()]


def test_each_repeat_gets_a_seed_of_its_own(endpoint, evaluate):
    endpoint.answer = lambda call: completion(str(call.body["seed"]))
    job = evaluate(repeats=3, params={"seed": 42})
    assert seeds_and_marks(job) == [("42", False), ("43", False), ("44", False)]


def test_repeats_that_were_bought_with_one_seed_still_serve_and_are_marked(endpoint, evaluate):
    endpoint.answer = lambda call: completion(str(call.body["seed"]))
    evaluate(repeats=2, params={"seed": 42}, seed_per_repeat=False)
    job = evaluate(repeats=3, params={"seed": 42})
    assert seeds_and_marks(job) == [("42", False), ("42", True), ("44", False)]
    job = evaluate(repeats=3, params={"seed": 42}, seed_per_repeat=True)
    assert seeds_and_marks(job) == [("42", False), ("43", False), ("44", False)]
    assert len(endpoint.calls) == 4


def test_a_request_for_one_repeat_is_asked_in_that_repeat_only(endpoint, evaluate):
    endpoint.answer = lambda call: completion(call.prompt)
    shuffled = [replace(Request.of("a", f"order {n}"), repeat=n) for n in range(3)]
    samples = evaluate([*shuffled, Request.of("b", "fixed")], repeats=2).samples()
    assert [(s.id, s.repeat, s.reply.text) for s in samples] == [
        *[("a", 0, "order 0"), ("a", 1, "order 1")],
        *[("b", 0, "fixed"), ("b", 1, "fixed")],
    ]
    assert len(endpoint.calls) == 4


@pytest.mark.parametrize(("limit", "calls"), [(50, 0), (49, 3)])
def test_adding_a_limit_keeps_format_1_replies_if_all_finished_within_it(
    endpoint, evaluate, store, limit, calls
):
    endpoint.answer = lambda call: completion(
        usage={"prompt_tokens": 1, "completion_tokens": 50 if call.prompt[-1] == "0" else 5}
    )
    evaluate(3)
    (path,) = store.glob("*/*.jsonl")
    lines = (json.loads(line) | {"format": 1, "entry": None} for line in path.open())
    path.write_text("".join([json.dumps(line) + "\n" for line in lines]))
    endpoint.take_calls()
    assert not evaluate(3, params={"max_tokens": limit}).missing() and len(endpoint.calls) == calls


def test_keep_finished_takes_what_finished_within_a_new_limit(endpoint, evaluate):
    evaluate(3)
    assert not evaluate(3, params={"max_tokens": 50}, keep_finished=True, frozen=True).missing()
    assert evaluate(3, params={"max_tokens": 49}, keep_finished=True, frozen=True).missing()
    assert evaluate(3, params={"max_tokens": 50}, frozen=True).missing()


def test_a_named_endpoint_keeps_its_answers_and_its_earlier_ones_when_it_moves(endpoint, evaluate):
    evaluate(2)
    evaluate(3, endpoint="lab")
    assert len(endpoint.calls) == 3
    with serving() as moved:
        assert not evaluate(4, endpoint="lab", base_url=moved.url).missing()
        assert [call.prompt for call in moved.calls] == ["question 3"]
    assert not evaluate(4, endpoint="lab", base_url="http://${NODE}/v1").missing()
    assert len(evaluate(2, endpoint="another", frozen=True).missing()) == 2


@pytest.mark.parametrize(("variable", "base_url"), [("MY_URL", "${MY_URL}"), ("BASE_URL", None)])
def test_with_no_variable_set_the_only_known_address_serves(
    endpoint, evaluate, monkeypatch, variable, base_url
):
    monkeypatch.setenv(variable, endpoint.url)
    bought = list(evaluate(2, base_url=base_url).samples())
    monkeypatch.delenv(variable)
    assert list(evaluate(2, base_url=base_url, frozen=True).samples()) == bought
    with serving() as other:
        monkeypatch.setenv(variable, other.url)
        evaluate(2, base_url=base_url)
    monkeypatch.delenv(variable)
    with pytest.raises(MatchboxError, match="2 addresses"):
        evaluate(2, base_url=base_url, frozen=True)


def test_an_entry_with_no_address_is_not_served_another_entrys_typed_one(evaluate, monkeypatch):
    evaluate(2)
    monkeypatch.delenv("BASE_URL")
    assert len(evaluate(2, base_url=None, frozen=True).missing()) == 2
