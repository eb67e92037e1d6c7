"""A model entry's checks."""

import pytest

from matchbox.config.model import Model
from matchbox.models.credentials import read_credentials


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"params": {"n": 5}}, "set `repeats`"),
        ({"extra_body": {"n": 2}}, "set `repeats`"),
        ({"params": {"extra_body": {"top_k": 1}}}, "set `extra_body` beside `name`"),
        ({"api": "responses", "params": {"background": True}}, "never collected"),
        ({"api": "messages"}, "max_tokens"),
        ({"system": "a", "params": {"instructions": "b"}}, "set twice"),
        ({"seed_per_repeat": True}, "counts up from"),
        ({"price": "auto", "budget_usd": 5}, "no price is known for 'm'"),
        ({"params": {"tools": [{"type": "function", "function": {}}]}}, "nothing can run"),
        ({"params": {"tools": [{"name": "f", "input_schema": {}}]}}, "nothing can run"),
        ({"extra_body": {"tools": [{"type": "bash_20250124"}]}}, "nothing can run"),
        ({"params": {"functions": [{"name": "f"}]}}, "nothing can run"),
        ({"endpoint": "http://127.0.0.1/v1"}, "goes in `base_url`"),
        ({"price": "cheap"}, "`auto`"),
        ({"price": {"input": 1, "output": 1}, "budget_usd": ""}, "is blank"),
        ({"baseline": "random", "system": "a"}, "takes no `system`"),
    ],
)
def test_a_costly_mistake_is_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Model(name="m", **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "gpt-5.4", "price": "auto", "budget_usd": 5, "params": {"max_tokens": 9}},
        {"endpoint": "lab", "released": "2026-02-01"},
        {"price": "auto"},
        {"api": "messages", "params": {"max_tokens": 9}, "system": " as typed\n"},
        {"params": {"n": 5}, "frozen": True, "budget_usd": None},
        {"baseline": "random", "series": {"name": "a", "step": 1}, "prompts": {"a": "b.txt"}},
    ],
)
def test_an_entry_reaches_a_job_unchanged(settings):
    model = Model(name="m", **settings)
    assert Model(**model.model_dump(mode="json", exclude_unset=True)) == model
    assert model.system == settings.get("system")


@pytest.mark.parametrize(
    "params",
    [
        {"tools": [{"type": "web_search_20250305", "name": "web_search"}, {"type": "mcp"}]},
        {"tools": [{"type": "code_interpreter"}]},
        {"tools": [{"type": "function"}], "tool_choice": "none"},
        {"tools": []},
    ],
)
def test_tools_that_need_no_runner_are_taken(params):
    assert Model(name="m", params=params).parameters == params


@pytest.mark.parametrize(
    ("settings", "third", "copies"),
    [
        ({"params": {"seed": 42}}, {"seed": 44}, False),
        ({"params": {"seed": 0.0}}, {"seed": 2}, False),
        ({"extra_body": {"random_seed": 1}}, {"random_seed": 3}, False),
        ({"params": {"seed": 42}, "seed_per_repeat": False}, {}, True),
        ({"params": {"seed": -1}}, {}, False),
        ({"params": {"temperature": 0}}, {}, True),
        ({"extra_body": {"top_k": 1}}, {}, True),
        ({"extra_body": {"options": {"seed": 4}}}, {}, True),
        ({"seed_per_repeat": False}, {}, False),
    ],
)
def test_each_repeat_has_its_own_seed_or_is_known_for_a_copy(settings, third, copies):
    model = Model(name="m", **settings)
    assert (model.params_for(2), model.own_seeds) == (third, bool(third))
    assert model.repeats_may_be_copies == copies


def test_a_named_endpoint_asks_the_same_at_any_address_and_with_none():
    urls = ("http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1", "http://${NODE}:${PORT}/v1", None)
    models = [Model(name="m", base_url=url, endpoint="lab") for url in urls]
    assert all(model.asked == models[0].asked for model in models)
    assert models[0].asked != Model(name="m", endpoint="other").asked
    assert models[0].asked_at_url == Model(name="m", base_url=urls[0]).asked


@pytest.mark.parametrize("url", ["${GATEWAY}", "${GATEWAY}/v1", "http://${NODE}:${PORT}/v1", None])
def test_an_entry_loads_with_no_variable_set_and_cannot_call(monkeypatch, url):
    monkeypatch.delenv("BASE_URL")
    model = Model(name="gpt-5.4", base_url=url, price="auto")
    assert model.address_is_unknown and model.price and "endpoint_digest" not in model.asked
    assert read_credentials(model).kind == "fatal"
