"""Make one call through the openai SDK. Whatever comes back is a Reply or a Failure.

Bodies go through the SDK's low-level `post`: its typed calls cost several times the CPU, and
assume replies that real endpoints do not always send.
"""

import json
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import aiohttp
import httpx2
import openai
import pybase64

from matchbox.config.model import Model
from matchbox.core.errors import MatchboxError
from matchbox.core.reply import Reply
from matchbox.core.request import Request
from matchbox.models.apis.chat import ChatExchange
from matchbox.models.apis.exchange import Exchange
from matchbox.models.apis.responses import ResponsesExchange
from matchbox.models.credentials import Credentials
from matchbox.models.failure import Failure, Fault, classify
from matchbox.models.transports.connection import Transport

_MAX_CAUSE = 300
_IMAGE_SLOT = "\0image"
_BROKEN_CONNECTION = (openai.APIConnectionError, httpx2.HTTPError, aiohttp.ClientError, OSError)


class Client:
    def __init__(self, model: Model, credentials: Credentials, idle_timeout_s: float) -> None:
        self._model = model
        self._credentials = credentials
        self._format = ChatExchange if model.api == "chat" else ResponsesExchange
        self._url = model.url + self._format.path  # whole, or the SDK joins it anew for each call
        self._fields = {"model": model.asked["model"], **model.asked["params"]}
        if model.stream:
            self._fields["stream"] = True
            if model.stream_usage and model.api == "chat":
                self._fields.setdefault("stream_options", {"include_usage": True})

        azure, key = model.api_version is not None, credentials.key
        self._headers: dict[str, str | openai.Omit] = {
            "Content-Type": "application/json",
            "Authorization": f"Bearer {key}" if key and not azure else openai.omit,
            **({"api-key": key} if key and azure else {}),
            **credentials.headers,
        }
        self._sdk = openai.AsyncOpenAI(
            api_key="in the headers",  # any text stops the SDK from taking $OPENAI_API_KEY
            base_url=model.url,
            default_query={"api-version": model.api_version} if azure else None,
            max_retries=0,
            http_client=httpx2.AsyncClient(transport=Transport(model.url, idle_timeout_s)),
        )

    async def close(self) -> None:
        await self._sdk.close()

    async def send(self, request: Request) -> Reply | Failure:
        started = time.monotonic()
        try:
            result = await self._call(self._body(request))
        except Exception as error:  # one odd reply or picture must not end the run
            kind = "" if isinstance(error, MatchboxError) else f"{type(error).__name__}: "
            result = Failure("item", f"{kind}{error}")
        redact = self._credentials.redact
        if isinstance(result, Reply):
            return replace(
                result,
                text=redact(result.text),
                reasoning=redact(result.reasoning),
                finish_reason=result.finish_reason and redact(result.finish_reason),
                served_model=result.served_model and redact(result.served_model),
                latency_s=round(time.monotonic() - started, 3),
                time=datetime.now(UTC).isoformat(timespec="milliseconds"),
            )
        failure = classify(result, self._model) if isinstance(result, Fault) else result
        # Redacted before it is cut, or half a key could remain.
        cause = " ".join(redact(failure.cause, shortest=4).split())[:_MAX_CAUSE]
        return replace(failure, cause="".join(filter(str.isprintable, cause)))

    def _body(self, request: Request) -> bytes:
        image = request.pictures[0].read() if request.pictures else None
        message = self._format.message(request.prompt, _IMAGE_SLOT if image else None)
        body = json.dumps(message | self._fields).encode()
        if not image:
            return body
        # Base64 needs no escaping, so it skips the JSON encoder.
        kind = b"jpeg" if image.startswith(b"\xff\xd8") else b"png"
        head, _, tail = body.partition(json.dumps(_IMAGE_SLOT).encode())
        picture = pybase64.b64encode(image)
        return b"".join([head, b'"data:image/', kind, b";base64,", picture, b'"', tail])

    async def _call(self, body: bytes) -> Reply | Fault | Failure:
        exchange = self._format()
        try:
            response = await self._sdk.post(
                self._url,
                cast_to=httpx2.Response,
                content=body,
                options={"headers": self._headers},
                stream=True,
            )
            try:
                return await _receive(response, exchange, self._model.stream)
            finally:
                await response.aclose()
        except openai.APIStatusError as error:
            return _fault(error.response)
        except _BROKEN_CONNECTION as error:
            if exchange.finish_reason:  # the answer is whole; only the stream's tail is lost
                return exchange.result(streamed=True)
            said = str(error) or type(error).__name__
            if isinstance(error, aiohttp.SocketTimeoutError):
                advice = "Raise `retry.idle_timeout_s` or set `stream: true`, and run again."
                return Failure("transient", "timed out: the endpoint went silent", advice)
            advice = "Check `base_url` and that the endpoint is up, and run again."
            return Failure("transient", f"connection failed: {said}", advice, usage=exchange.usage)


async def _receive(
    response: httpx2.Response, exchange: Exchange, asked_to_stream: bool
) -> Reply | Fault | Failure:
    kind = response.headers.get("content-type", "").lower()
    if "event-stream" in kind or (asked_to_stream and "json" not in kind and "html" not in kind):
        response.headers["content-type"] = "text/event-stream"
        async for event in httpx2.EventSource(response, max_event_size=None):
            data = _parsed(event.data)
            if event.event == "error":
                exchange.error = data or "the stream reported an error"
            elif isinstance(data, dict):
                exchange.take_event(data)
            elif event.data.startswith("{"):
                exchange.error = "a chunk was garbled, which leaves a hole in the reply"
        return exchange.result(streamed=True)
    await response.aread()
    body = _parsed(response.text)
    if not isinstance(body, dict):
        return Fault(200, body if isinstance(body, list) else f"not JSON: {str(body).strip()}")
    exchange.take_body(body)
    return exchange.result(streamed=False)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _fault(response: httpx2.Response) -> Fault:
    wait = _retry_after_s(response.headers)
    return Fault(response.status_code, _parsed(response.text), retry_after_s=wait)


def _retry_after_s(headers: httpx2.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
