"""No key or private text is written, shown, or sent to the wrong host."""

import base64
import html
import json
import random
import re
import string
from contextlib import nullcontext
from urllib.parse import quote

import pytest
from pydantic import ValidationError

from calling import calling
from endpoint import completion, error, in_turn
from matchbox.config import request_checks
from matchbox.config.model import Model, check_entries
from matchbox.config.public import public, without_ids
from matchbox.config.schema import Judge
from matchbox.models import credentials
from matchbox.models.credentials import read_credentials
from project import api_model

TOKEN = "Zq7" * 9
KEY = "sk-ab/cd+ef=_gh&ij-0123"
NAMES_IT, PORT_2 = {"api_key_env": "API_KEY"}, {"base_url": "http://127.0.0.1:2/v1"}


def refusal_of(**settings):
    with pytest.raises(ValidationError) as raised:
        Model(name="m", **settings)
    return raised.value.errors()[0]["msg"]


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key_env": f"hf_{TOKEN}abcdefg"},
        {"api_key_env": ["MY_KEY", TOKEN]},
        {"base_url": f"http://127.0.0.1/{TOKEN}/v1"},
        {"base_url": f"http://127.0.0.1/models/sk-{TOKEN}"},
        {"base_url": f"http://127.0.0.1/key/{TOKEN[:9]}/v1"},
        {"base_url": f"http://127.0.0.1/v1#{TOKEN}"},
        {"extra_body": {"access_token": TOKEN}},
        {"extra_body": {"gateway": [{"apiKey": TOKEN}]}},
        {"params": {"api_key": TOKEN}},
        {"params": {"user": f"hf_{TOKEN}"}},
        {"extra_headers": {"X-Pass": f"Bearer sk-{TOKEN}"}},
    ],
)
def test_a_typed_key_is_refused_and_not_repeated(settings):
    message = refusal_of(**settings)
    assert "Zq7" not in message and ("environment" in message or "api_key_env" in message)


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key_env": "AZURE_OPENAI_API_KEY_EASTUS2"},
        {"api_key_env": "myOpenRouterKey2"},
        {"base_url": f"https://api.cloudflare.com/client/v4/accounts/{'0f' * 16}/ai/v1"},
        {"base_url": f"https://gateway.ai.cloudflare.com/v1/{'0f' * 16}/mine/openai"},
        {"base_url": "http://127.0.0.1/3f2504e0-4f89-11d3-9a0c-0305e82c3301/v1"},
        {"base_url": "http://127.0.0.1/Qwen/Qwen2.5-VL-72B-Instruct-AWQ/v1"},
        {"params": {"prompt_cache_key": "study-1", "eos_token": "</s>", "max_tokens": 9, "n": 1}},
        {"params": {"instructions": "Name the secret_santa_problem."}},
        {"params": {"stop": ["${END}"], "user": "task-oriented-evaluation"}},
    ],
)
def test_what_is_no_key_is_taken_as_typed(settings, monkeypatch):
    monkeypatch.setenv("END", "filled in")
    model = Model(name="m", **settings | {"api_key_env": settings.get("api_key_env")})
    assert model.asked["params"] == settings.get("params", {})
    assert model.api_key_env or read_credentials(model).parameters == model.params


def in_store(store):
    return "".join(f"{path} {path.read_text()}" for path in store.rglob("*") if path.is_file())


def test_a_variable_is_sent_but_never_saved_and_may_change(endpoint, evaluate, store, monkeypatch):
    settings = {"base_url": endpoint.root + "/${GATE_KEY}/v1", "extra_body": {"auth": "a ${GATE}"}}
    monkeypatch.setenv("GATE_KEY", "first-in-the-path")
    (gap,) = evaluate(**settings).unanswered()
    assert "GATE is unset" in gap.cause and not endpoint.calls

    monkeypatch.setenv("GATE", "first-in-the-body")
    endpoint.answer = lambda call: completion(f"{call.path} {call.body['auth']}")
    (sample,) = evaluate(**settings).samples()
    (call,) = endpoint.take_calls()
    assert (
        call.path.startswith("/first-in-the-path/") and call.body["auth"] == "a first-in-the-body"
    )
    assert sample.reply.text == "/[key]/v1/chat/completions a [key]"
    model = Model(**api_model(endpoint, **settings))
    assert "first-in" not in f"{in_store(store)} {model.asked} {model.model_dump_json()}"

    monkeypatch.setenv("GATE_KEY", "second")
    monkeypatch.delenv("GATE")
    assert not evaluate(**settings).missing() and not endpoint.calls


def test_a_variable_that_picks_the_endpoint_picks_its_answers(endpoint, evaluate, monkeypatch):
    for path, bought in [(f"a/{TOKEN}", 1), (f"a/{TOKEN[::-1]}/", 0), (f"b/{TOKEN}", 1)]:
        monkeypatch.setenv("GATEWAY", f"{endpoint.root}/{path}")
        assert not evaluate(base_url="${GATEWAY}").missing()
        assert len(endpoint.take_calls()) == bought


def test_answers_bought_with_a_typed_key_serve_its_variable(endpoint, evaluate, monkeypatch):
    def settings(token):
        return {"base_url": f"{endpoint.root}/{token}/v1", "extra_body": {"access_token": token}}

    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(request_checks, "keys_in_url", lambda url: [])
        earlier_release.setattr(request_checks, "is_typed_secret", lambda *found: False)
        evaluate(2, **settings(TOKEN))
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    assert not evaluate(3, **settings("${MY_TOKEN}")).missing() and len(endpoint.calls) == 3


ESCAPES = [
    lambda letter: letter,
    lambda letter: quote(letter, safe=""),
    lambda letter: f"%{ord(letter):02x}",
    lambda letter: f"%25{ord(letter):02X}",
    lambda letter: f"\\u{ord(letter):04X}",
    lambda letter: f"\\\\u{ord(letter):04x}",
    lambda letter: f"&#{ord(letter)};",
    lambda letter: f"&amp;#x{ord(letter):X};",
    lambda letter: letter if letter.isalnum() else f"\\{letter}",
    lambda letter: {"/": "&sol;", "+": "&plus;"}.get(letter, html.escape(letter)),
]


def test_an_echo_is_redacted_however_its_letters_are_escaped(monkeypatch):
    draw = random.Random(7)
    for _ in range(30):
        key = "".join(draw.choices(string.ascii_letters + string.digits + "/+=_-.&", k=24)) + "z"
        monkeypatch.setenv("API_KEY", key)
        redact = read_credentials(Model(name="m")).redact
        echo = "".join(draw.choice(ESCAPES)(letter) for letter in key)
        assert redact(f"before {echo} after") == "before [key] after"
        in_base64 = base64.b64encode(("x" * draw.randrange(3) + key).encode()).decode()
        assert len(redact(in_base64)) <= len("[key]") + 8


@pytest.mark.parametrize(
    "echo",
    [KEY, quote(KEY, safe="").lower(), json.dumps(KEY).replace("/", r"\/"), f"sk\0{KEY[2:]}"],
)
def test_an_error_is_redacted_before_it_is_cut(endpoint, evaluate, monkeypatch, echo):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.answer = in_turn(error(401, "x" * 275 + echo))
    (gap,) = evaluate(api_key_env="MY_KEY").unanswered()
    assert "[key]" in gap.cause and "sk-" not in gap.cause


@pytest.mark.parametrize("is_openai", [False, True])
def test_openais_variables_go_to_openai_alone(endpoint, evaluate, monkeypatch, is_openai):
    if is_openai:
        monkeypatch.setattr(credentials, "OPENAI_HOST", "127.0.0.1")
    monkeypatch.setenv("OPENAI_ORG_ID", "org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Mine: 1\nauthorization: Bearer other")
    monkeypatch.setenv("MY_KEY", KEY)
    evaluate(api_key_env="MY_KEY")
    headers = endpoint.calls[0].headers
    sent = {name in headers for name in ("openai-organization", "openai-project", "x-mine")}
    assert sent == {is_openai} and headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("api", ["chat", "messages"])
@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("https://eu.API.openai.com:443/v1", "OPENAI_API_KEY"),
        ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ("http://127.0.0.1:1/v2", "OPENAI_API_KEY"),
        ("http://127.0.0.1:2/v1", None),
        ("http://api.openai.com/v1", None),
        ("https://api.openai.com.example.org/v1", None),
        ("https://example.org/api.anthropic.com", None),
        (None, None),  # $BASE_URL
    ],
)
def test_a_providers_variable_is_for_that_provider_alone(monkeypatch, api, url, variable):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for kind in (Model, Judge):
        assert (
            kind(name="m", base_url=url, api=api, params={"max_tokens": 9}).key_variable == variable
        )


@pytest.mark.parametrize(
    ("api", "variable"), [("chat", "OPENAI_API_KEY"), ("messages", "ANTHROPIC_API_KEY")]
)
def test_another_host_gets_no_call_with_a_providers_key(endpoint, monkeypatch, api, variable):
    monkeypatch.setenv(variable, KEY)
    model = Model(name="m", base_url=endpoint.url, api=api, params={"max_tokens": 9})
    found = read_credentials(model)
    assert found.kind == "fatal" and "`api_key_env`" in found.advice


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [
        ({}, PORT_2, True),
        ({}, {"base_url": "https://api.anthropic.com/v1"}, True),
        (NAMES_IT, {"base_url": "http://localhost"} | NAMES_IT, True),
        (NAMES_IT, PORT_2, True),
        (NAMES_IT, PORT_2 | {"api_key_env": ["UNSET_KEY", "API_KEY"]}, True),
        (NAMES_IT, PORT_2 | NAMES_IT, False),
        ({}, {"base_url": "http://127.0.0.1:1/v2"}, False),
        ({}, {"base_url": "https://api.openai.com/v1"}, False),  # it has its own
        ({}, {"base_url": "http://localhost", "api_key_env": None}, False),
        ({}, {"base_url": "http://localhost", "frozen": True}, False),
    ],
)
def test_api_key_never_goes_to_two_hosts(monkeypatch, first, second, refused):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    models = [Model(name="a", base_url="http://127.0.0.1:1/v1", **first), Judge(name="b", **second)]
    check_entries(models, None)  # with no key set, nothing can leak
    monkeypatch.setenv("API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(ValueError, match=r"two hosts.*'a' and 'b'") if refused else nullcontext():
        check_entries(models, None)


def test_a_redirect_is_not_followed(endpoint):
    endpoint.answer = in_turn(error(307, "moved", {"Location": f"{endpoint.url}/other"}))
    with calling(endpoint) as send:
        assert send().kind == "fatal" and len(endpoint.calls) == 1


UUID = "3f2504e0-4f89-11d3-9a0c-0305e82c3301"


def test_results_show_only_what_is_known_to_be_public():
    known = {"temperature": 0.5, "reasoning": {"effort": "high"}, "stop": ["END"], "flag": True}

    def shown(text):
        hidden = {"tenant": text, "metadata": {"effort": [text]}}
        url = f"https://example.org:8/{UUID}/{text}/v1"
        return public(
            Model(name="m", base_url=url, params=known, extra_body=hidden, system="Hi").asked
        )

    one = shown("Zq7Lm2xP")
    assert "Zq7" not in str(one) and UUID[:8] not in str(one) and public(one) == one
    assert re.fullmatch(r"https://example.org:8/#\w{8}/#\w{8}/v1", one["endpoint"])
    assert known.items() <= one["params"].items() and (one["model"], one["system"]) == ("m", "Hi")
    assert shown("acme")["params"]["tenant"] != one["params"]["tenant"]


@pytest.mark.parametrize(
    "text",
    [
        "Rate limit reached for m in organization <org-AbCdEfGhIjKlMnOpQrStUvWx> on tokens per min",
        "Rate limit reached in organization `<org_01hq7xyzabc>` service tier `on_demand`",
        "Limit reached for <org-acme>.",
        "Project `<proj_abcDEF>` does not have access",
        f"This would exceed the rate limit for your organization (<{UUID}>) of 50 requests",
        "Quota exceeded for consumer 'project_number:<123456789012>'.",
        "Permission denied on projects/<acme>/locations/us",
        "Consumer project <acme-research> is suspended",
        '{"user_id": "<acme>"}',
        "Write to <jo@example.org> about it",
        "arn:aws:iam::<123456789012>:role is not allowed",
        "Your team <Zq7Lm2xP> has no credits",
        "Workspace <wrkspc_01AbC> is over its limit",
    ],
)
def test_an_error_names_no_account(text):
    assert without_ids(re.sub("[<>]", "", text)) == re.sub("<.*>", "[id]", text)


@pytest.mark.parametrize(
    "text",
    [
        "HTTP 400: maximum context length is 131072 tokens; you asked for 1,048,576 (max_tokens).",
        "Your organization must be verified. Try again in 1.234s, or see https://example.org/limits",
        "connection failed: Cannot connect to host 127.0.0.1:8000 ssl:default",
        "The model `gpt-4o-2024-08-06` does not exist: InvalidParameter, account is unpaid",
    ],
)
def test_an_errors_own_words_and_amounts_stay(text):
    assert without_ids(text) == text


def test_an_error_that_repeats_a_private_setting_does_not_show_it(endpoint):
    endpoint.answer = lambda call: error(
        404, f"No {call.path} {call.body['tenant']} for org-x1 qwen25vl72b"
    )
    settings = {"base_url": f"{endpoint.root}/acme/v1", "extra_body": {"tenant": "blue"}}
    with calling(endpoint, model="qwen25vl72b", **settings) as send:
        cause = send().cause
    assert cause == "HTTP 404: No /[setting]/v1/chat/completions [setting] for [id] qwen25vl72b"


@pytest.mark.parametrize(
    ("params", "sent"), [({}, False), ({"store": True}, True), ({"store": None}, "nothing")]
)
def test_responses_are_not_stored_at_the_provider_unasked(endpoint, params, sent):
    with calling(endpoint, api="responses", params=params) as send:
        send()
    assert endpoint.calls[0].body.get("store", "nothing") == sent
    assert Model(name="m", api="responses", params=params).asked["params"] == params
