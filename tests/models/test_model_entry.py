"""A model entry's checks, and its price."""

import pytest
from genai_prices import Usage as TheirUsage
from genai_prices import calc_price

from matchbox.config.model import Model
from matchbox.core.reply import Usage

OPENAI = "https://api.openai.com/v1"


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
        {"model": "gpt-5.4", "price": "auto", "budget_usd": 5, "released": "2026-02-01"},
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
    ("name", "url", "provider"),
    [
        ("gpt-5.4", OPENAI, "openai"),
        ("gpt-5.4", "http://127.0.0.1/v1", "openai"),
        ("claude-sonnet-4-5", "https://api.anthropic.com/v1", "anthropic"),
        ("gemini-2.5-pro", "https://generativelanguage.googleapis.com/v1beta/openai", "google"),
        ("meta-llama/llama-4-maverick", "https://openrouter.ai/api/v1", "openrouter"),
    ],
)
def test_an_auto_price_gives_the_packages_own_total(name, url, provider):
    price = Model(name="m", model=name, base_url=url, price="auto").price
    theirs = TheirUsage(input_tokens=900, output_tokens=50, cache_read_tokens=200)
    total = float(calc_price(theirs, name, provider_id=provider).total_price)
    assert Usage(900, 50, cached_tokens=200).cost_usd(dict(price)) == pytest.approx(total)
    assert price.source.startswith("genai-prices") and price.date and price.batch_factor == 0.5


def test_a_dearer_tier_or_hour_is_not_priced_too_low():
    def output(name, url=OPENAI, **params):
        return Model(name=name, base_url=url, price="auto", params=params).price.output

    assert output("gpt-5.4", service_tier="priority") > output("gpt-5.4")
    assert output("gpt-5.4", service_tier="flex") == output("gpt-5.4")
    assert output("deepseek-chat", "https://api.deepseek.com") == 1.1  # 0.55 at night


@pytest.mark.parametrize("name", ["qwen3.5-plus", "text-embedding-3-small", "claude-sonnet-4-5"])
def test_a_model_with_no_listed_price_has_none(name):
    model = Model(name=name, base_url=OPENAI, price="auto")
    assert model.price is None and name in model.why_no_price
