"""Make a model's calls through the openai SDK. Whatever comes back is a Reply or a Failure.

Bodies go through the SDK's low-level `post`: its typed calls cost several times the CPU, and
assume replies that real endpoints do not always send.
"""

import time
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO, Literal

import httpx2
import openai

from matchbox.config.model import Model
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Reply
from matchbox.core.request import Request
from matchbox.models.apis.api import Api
from matchbox.models.apis.chat import Chat
from matchbox.models.apis.draft import Draft
from matchbox.models.apis.fields import parsed
from matchbox.models.apis.messages import Messages
from matchbox.models.apis.responses import Responses
from matchbox.models.credentials import Credentials
from matchbox.models.diagnosis import classify
from matchbox.models.failure import Failure, Fault
from matchbox.models.transports.connection import Connection
from matchbox.models.transports.mishaps import MISHAPS, after_silence, describe

APIS: dict[str, type[Api]] = {"chat": Chat, "responses": Responses, "messages": Messages}
OPENAI_HOST = "api.openai.com"
_MAX_CAUSE = 300


class CallError(Exception):
    def __init__(self, failure: Failure, status: int | None) -> None:
        super().__init__(failure.cause)
        self.failure = failure
        self.status = status  # None if the endpoint sent none


class _ForeignSdk(openai.AsyncOpenAI):
    """Leaves out what $OPENAI_ORG_ID, $OPENAI_PROJECT_ID and $OPENAI_CUSTOM_HEADERS hold."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {"Accept": "application/json", "User-Agent": self.user_agent}


class Client:
    def __init__(self, model: Model, credentials: Credentials, idle_timeout_s: float) -> None:
        self.api = APIS[model.api](model, credentials)
        self._model = model
        self._credentials = credentials
        self._headers: dict[str, str | openai.Omit] = {
            "Content-Type": "application/json",
            "Authorization": openai.omit,
            **self.api.headers(),
            **credentials.headers,
        }
        is_openai = f".{model.host}".endswith(f".{OPENAI_HOST}")
        if model.parameters.get("service_tier") == "flex":
            idle_timeout_s *= 1.5  # a flex call may queue, and providers say to allow 15 minutes
        proxy_url = credentials.proxy.url if credentials.proxy else None
        connection = Connection(credentials.url, proxy_url, idle_timeout_s)
        self._sdk = (openai.AsyncOpenAI if is_openai else _ForeignSdk)(
            api_key="in the headers",  # any text stops the SDK from taking $OPENAI_API_KEY
            base_url=credentials.url,
            default_query=self.api.query(),
            max_retries=0,
            http_client=httpx2.AsyncClient(transport=connection),
        )

    async def close(self) -> None:
        await self._sdk.close()

    def body(self, request: Request, params: Json | None = None, *, stream: bool = False) -> bytes:
        """One line of JSON, with `params` over the model's. A changed picture raises."""
        pictures = [picture.read() for picture in request.pictures]
        return self.api.body(request.prompt, pictures, params or {}, stream=stream)

    def read(self, status: int, body: object) -> Reply | Failure:
        """The result of a request that was answered elsewhere, as in a batch."""
        return self._fit_to_keep(self.api.read_body(body) if status == 200 else Fault(status, body))

    async def send(self, request: Request, params: Json | None = None) -> Reply | Failure:
        started, draft = time.monotonic(), self.api.draft()
        try:
            body = self.body(request, params, stream=self._model.stream)
        except (MatchboxError, OSError) as error:
            return Failure("item", str(error))
        try:
            result = await self._ask(body, draft)
        except MISHAPS as error:
            # With a finish reason the answer is whole, and only the stream's tail is lost.
            result = draft.result(streamed=True) if draft.finish_reason else describe(error)
        except Exception as error:  # one odd reply must not end the run
            result = Failure("item", f"{type(error).__name__}: {error}", cut_off=True)
        waited_s = round(time.monotonic() - started, 3)
        kept = self._fit_to_keep(result, waited_s)
        if isinstance(kept, Failure):
            return after_silence(kept, waited_s, self._model.stream, draft.has_begun)
        return kept

    @asynccontextmanager
    async def call(
        self,
        path: str,
        body: Json | bytes | AsyncIterator[bytes] | None = None,
        *,
        method: Literal["GET", "POST", "DELETE"] = "GET",
        files: Mapping[str, tuple[str, IO[bytes]]] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> AsyncIterator[httpx2.Response]:
        """Any other call under `base_url`, made once. A failure raises CallError, even mid-body.

        With `files`, `body` holds the form's other fields. Nothing is read into memory whole.
        """
        form = {"Content-Type": "multipart/form-data"} if files else {}
        options: openai.RequestOptions = {"headers": {**self._headers, **form, **(headers or {})}}
        url, sdk, raw = self._credentials.url + path, self._sdk, httpx2.Response
        try:
            if method == "POST":
                fields, content = (body, None) if isinstance(body, dict) else (None, body)
                response = await sdk.post(
                    url, cast_to=raw, body=fields, content=content, files=files, options=options
                )
            elif method == "DELETE":
                response = await sdk.delete(url, cast_to=raw, options=options)
            else:
                response = await sdk.get(url, cast_to=raw, options=options, stream=True)  # type: ignore[type-var]
            async with aclosing(response):
                yield response
        except MISHAPS as error:
            status = error.status_code if isinstance(error, openai.APIStatusError) else None
            raise CallError(self._fit_to_show(describe(error)), status) from None

    async def _ask(self, body: bytes, draft: Draft) -> Reply | Fault | Failure:
        response = await self._sdk.post(
            self._credentials.url + self.api.path,  # whole, or the SDK joins it anew for each call
            cast_to=httpx2.Response,
            content=body,
            options={"headers": self._headers},
            stream=True,
        )
        async with aclosing(response):
            kind = response.headers.get("content-type", "").lower()
            mislabelled = self._model.stream and "json" not in kind and "html" not in kind
            if "event-stream" not in kind and not mislabelled:
                text = (await response.aread()).decode(errors="replace")
                return self.api.read_body(parsed(text))
            response.headers["content-type"] = "text/event-stream"
            async for event in httpx2.EventSource(response, max_event_size=None):
                self.api.read_event(draft, event.event, event.data)
            return draft.result(streamed=True)

    def _fit_to_keep(
        self, result: Reply | Fault | Failure, latency_s: float | None = None
    ) -> Reply | Failure:
        if not isinstance(result, Reply):
            return self._fit_to_show(result)
        redact = self._credentials.redact
        return replace(
            result,
            text=redact(result.text),
            reasoning=redact(result.reasoning),
            finish_reason=result.finish_reason and redact(result.finish_reason),
            served_model=result.served_model and redact(result.served_model),
            latency_s=latency_s,
            time=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )

    def _fit_to_show(self, result: Fault | Failure) -> Failure:
        failure = classify(result, self._model) if isinstance(result, Fault) else result
        cause = "".join(filter(str.isprintable, " ".join(failure.cause[:100_000].split())))
        # Redacted before it is cut, or half a key could remain.
        cause = self._credentials.redact(cause, shortest=4)[:_MAX_CAUSE]
        proxy = self._credentials.proxy
        return replace(failure, cause=f"{cause} (through {proxy.name})" if proxy else cause)
