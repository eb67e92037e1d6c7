"""Anthropic's Messages, through a socket."""

import base64

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from PIL import Image
from pydantic import TypeAdapter

from anthropic_replies import (
    REDACTED,
    THINKING,
    events_of,
    message,
    named_stream,
    refusal,
    response,
    text,
)
from endpoint import ANSWER, Response, in_turn
from matchbox.config.model import Model
from matchbox.core.reply import Usage
from matchbox.core.request import Picture, Request

OVER_THE_CONTEXT = "input length and `max_tokens` exceed context limit: 199000 + 2000 > 200000"
either_way = pytest.mark.parametrize("streamed", [False, True])


@pytest.fixture
def ask(evaluate):
    def run(questions=1, params=None, **settings):
        params = {"max_tokens": 2000, **(params or {})}
        return evaluate(questions, api="messages", params=params, **settings)

    return run


def test_the_request_is_what_the_sdk_would_send(endpoint, ask, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "the-real-key")
    Image.new("RGB", (2, 2)).save(picture := tmp_path / "a", "jpeg")
    endpoint.answer = in_turn(Response(message(text())))
    request = Request.of("a", "Solve", (Picture.of(picture),))
    ask(
        [request],
        {"thinking": {"type": "adaptive"}},
        system="Be brief.",
        api_key_env="MY_KEY",
        stream=False,
    )
    (call,) = endpoint.calls
    assert (call.path, call.headers["x-api-key"]) == ("/v1/messages", "the-real-key")
    assert call.headers["anthropic-version"] == "2023-06-01" and "authorization" not in call.headers
    adapter = TypeAdapter(MessageCreateParamsNonStreaming)
    valid = adapter.validate_python(call.body)
    assert set(valid) == set(call.body) == {"model", "max_tokens", "thinking", "system", "messages"}
    (turn,) = valid["messages"]
    image, prompt = turn["content"]
    assert base64.b64decode(image["source"]["data"]) == picture.read_bytes()
    assert (image["source"]["media_type"], prompt["text"]) == ("image/jpeg", "Solve")


def test_api_version_is_the_header(endpoint, ask):
    ask(api_version="2026-10-21")
    call = endpoint.calls[0]
    assert (call.path, call.headers["anthropic-version"]) == ("/v1/messages", "2026-10-21")


def test_openais_address_and_key_are_no_defaults(monkeypatch):
    monkeypatch.delenv("BASE_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1/v1")
    model = Model(name="m", api="messages", params={"max_tokens": 9})
    assert model.url == "https://api.anthropic.com/v1"
    assert model.api_key_env == ["ANTHROPIC_API_KEY", "API_KEY"]


@either_way
def test_thinking_is_kept_apart_and_the_cache_is_input(endpoint, ask, streamed):
    cache = {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 300}
    blocks = (THINKING, REDACTED, text("a"), text("b"))
    body = message(*blocks, **cache, output_tokens_details={"thinking_tokens": 1})
    endpoint.answer = in_turn(response(body, streamed))
    (sample,) = ask(stream=streamed).samples()
    reply = sample.reply
    assert (reply.text, reply.reasoning, reply.served_model) == ("ab", "hm", "served-1")
    assert reply.usage == Usage(420, 50, 1, cached_tokens=300, cache_write_tokens=20)
    assert "stream_options" not in endpoint.calls[0].body


@either_way
@pytest.mark.parametrize(
    ("stop", "ending"),
    [
        ("end_turn", "complete"),
        ("stop_sequence", "complete"),
        ("max_tokens", "truncated"),
        ("model_context_window_exceeded", "truncated"),
        ("refusal", "refused"),
        ("tool_use", "paused"),
        ("pause_turn", "paused"),
        ("schema_enforcement_failed", "unknown"),
    ],
)
def test_each_stop_reason_is_paid_for_once(endpoint, ask, streamed, stop, ending):
    endpoint.answer = in_turn(response(message(text(), stop=stop), streamed))
    evaluation = ask(stream=streamed, price={"input": 1e4, "output": 0})
    (sample,) = evaluation.samples()
    assert sample.reply.ending == ending
    assert len(endpoint.calls) == 1 and evaluation.spent_usd() == pytest.approx(1)


HALF = events_of(message(text(r"\boxed{1}")))[:-2]


@pytest.mark.parametrize(
    "fault",
    [
        Response(refusal("overloaded_error", "Overloaded"), 529),
        Response(refusal("rate_limit_error", "Too many tokens a minute"), 429),
        Response(refusal("api_error", "Internal"), 500),
        Response(refusal("timeout_error", "Timed out"), 504),
        named_stream([*HALF, refusal("overloaded_error", "Overloaded")]),
        named_stream(HALF),
        named_stream(HALF, drop=True),
        response(message(), streamed=True),
    ],
)
def test_a_passing_fault_is_retried(endpoint, ask, fault):
    endpoint.answer = in_turn(fault, response(message(text()), streamed=True))
    (sample,) = ask(stream=True).samples()
    assert sample.reply.text == ANSWER and len(endpoint.calls) == 2


@pytest.mark.parametrize(
    ("status", "kind", "said", "advice"),
    [
        (401, "authentication_error", "invalid x-api-key", "key"),
        (402, "billing_error", "Payment is due", "credit"),
        (200, "billing_error", "Payment is due", "credit"),
        (403, "permission_error", "Not yours", "key"),
        (404, "not_found_error", "model: m", "`model`"),
        (400, "invalid_request_error", "`temperature` is deprecated", "params.temperature"),
        (400, "invalid_request_error", "adaptive thinking is not supported", "params.thinking"),
        (400, "invalid_request_error", "max_tokens: 2000 > 9, the maximum allowed", "max_tokens"),
    ],
)
def test_a_fault_of_the_model_stops_it(endpoint, ask, status, kind, said, advice):
    endpoint.answer = in_turn(Response(refusal(kind, said), status))
    (gap,) = ask(20, {"temperature": 0, "thinking": {}}, concurrency=1).unanswered()
    assert gap.count == 20 and advice in gap.advice and len(endpoint.calls) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Response(refusal("invalid_request_error", "prompt is too long: 9 tokens > 8 maximum"), 400),
        Response(refusal("invalid_request_error", OVER_THE_CONTEXT), 400),
        named_stream([refusal("invalid_request_error", OVER_THE_CONTEXT)]),
        Response({"type": "error", "error": {"type": "request_too_large", "message": "No"}}, 413),
    ],
)
def test_a_fault_of_one_item_fails_it_alone(endpoint, ask, fault):
    good = Response(message(text()))
    endpoint.answer = lambda call: good if endpoint.calls[1:] else fault
    assert sum(bool(sample.reply) for sample in ask(5, concurrency=1).samples()) == 4
    assert len(endpoint.calls) == 5
