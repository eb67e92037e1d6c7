"""What a transport may ask of the client besides a live reply."""

import asyncio
import io
import json

import pytest

from endpoint import ANSWER, Response, completion, error
from matchbox.config.model import Model
from matchbox.core.request import Request
from matchbox.models.credentials import read_credentials
from matchbox.models.transports.client import CallError, Client
from project import api_model

KEY = "a-long-secret-key"


@pytest.fixture
def with_client(endpoint, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)

    def run(work, **settings):
        async def main():
            model = Model(**api_model(endpoint, api_key_env="MY_KEY", **settings))
            client = Client(model, read_credentials(model), 60)
            try:
                return await work(client)
            finally:
                await client.close()

        return asyncio.run(main())

    return run


def test_a_body_is_built_and_a_result_is_read_with_no_call(with_client, endpoint):
    async def work(client):
        return (
            client.body(Request("a", "one\ntwo")),
            client.read(200, completion(f"{KEY} {ANSWER}").body),
            client.read(401, error(401, f"bad key {KEY}").body),
        )

    body, reply, failure = with_client(work, stream=True)
    assert body == b'{"messages": [{"role": "user", "content": "one\\ntwo"}], "model": "m"}'
    assert reply.text == f"[key] {ANSWER}" and reply.time
    assert (failure.kind, failure.cause) == ("fatal", "HTTP 401: bad key [key]")
    assert not endpoint.calls


def test_other_calls_carry_the_key_and_any_kind_of_body(with_client, endpoint):
    async def pieces():
        yield b'{"a":'
        yield b" 1}"

    async def work(client):
        for options in (
            {"body": {"a": 1}},
            {"body": pieces(), "headers": {"Content-Length": "8"}},
            {"body": {"purpose": "batch"}, "files": {"file": ("a.jsonl", io.BytesIO(b"lines"))}},
        ):
            async with client.call("/things", method="POST", **options) as response:
                assert json.loads(await response.aread())["model"] == "served-1"

    with_client(work, api_version="1")
    plain, streamed, form = endpoint.calls
    assert plain.body == streamed.body == {"a": 1}
    assert b"\r\nlines\r\n" in form.body and b"\r\nbatch\r\n" in form.body
    for call in endpoint.calls:
        assert (call.path, call.headers["api-key"]) == ("/v1/things?api-version=1", KEY)


@pytest.mark.parametrize(
    ("response", "kind"),
    [(error(401, KEY), "fatal"), (Response(events=[b"half"], drop=True), "transient")],
)
def test_a_failed_call_raises_even_in_the_middle_of_its_body(with_client, endpoint, response, kind):
    async def work(client):
        async with client.call("/files/1/content") as download:
            return [line async for line in download.aiter_lines()]

    endpoint.answer = lambda path: response
    with pytest.raises(CallError) as raised:
        with_client(work)
    assert raised.value.failure.kind == kind and KEY not in str(raised.value)
