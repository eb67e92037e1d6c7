"""The interface of an API: how a request is written, and how what comes back is read.

A new API is a subclass of Api, named in `client.APIS` and in the config's `Model.api`.
"""

import json
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import ClassVar

from matchbox.config.model import Model
from matchbox.config.price import asked_context
from matchbox.core.files import Json
from matchbox.core.reply import Ending, Reply, Usage
from matchbox.core.request import Message, Picture, Request, Tool, ToolCall, media_type
from matchbox.models.apis.endings import meaning_of, reread
from matchbox.models.apis.fields import mapping, parsed, read_usage, text_of
from matchbox.models.apis.streaming import Delivery
from matchbox.models.credentials import Credentials
from matchbox.models.errors import Failure, Fault

# Providers take four cache marks in a request, and may place one themselves.
MAX_CACHE_MARKS = 3
_FIRST_GPT_WITH_CACHE_MARKS = (5, 6)


@dataclass
class Piece:
    """One block or tool call of a streamed reply, whose strings arrive in fragments."""

    fields: Json
    fragments: dict[str, list[str]] = field(default_factory=dict)

    def add(self, name: str, fragment: str) -> None:
        self.fragments.setdefault(name, [text_of(self.fields.get(name))]).append(fragment)

    def whole(self) -> Json:
        return self.fields | {name: "".join(parts) for name, parts in self.fragments.items()}


@dataclass
class Draft:
    """A reply as it is gathered, from one body or from a stream's events."""

    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    refusal: list[str] = field(default_factory=list)
    # The reply's blocks, items or tool calls in the API's own form, under keys that the API picks.
    pieces: dict[object, Piece] = field(default_factory=dict)
    finish_reason: str | None = None
    ending: Ending = "complete"  # set where the API says more than its finish reason does
    counts: Json = field(default_factory=dict)  # token counts, under the names `read_usage` knows
    counts_are_final: bool = True
    expects_counts: bool = True  # False in a stream of a kind that reports none
    service_tier: object = None
    served_model: str | None = None
    error: object = None

    @property
    def has_begun(self) -> bool:
        return any(self.text) or any(self.reasoning)

    def take_totals(self, body: Json) -> None:
        """Note the usage, service tier, model and error that a body or an event reports."""
        if usage := body.get("usage"):
            self.counts |= {name: n for name, n in mapping(usage).items() if n or name == "cost"}
        self.service_tier = body.get("service_tier") or self.service_tier
        self.served_model = self.served_model or text_of(body.get("model")) or None
        self.error = self.error or body.get("error")


class Api(ABC):
    path: ClassVar[str]  # under `base_url`

    def __init__(self, model: Model, credentials: Credentials) -> None:
        self.model = model
        self.credentials = credentials
        self._asked_terms = asked_context(model.parameters)
        self._has_flex_discount = model.has_flex_discount

    @abstractmethod
    def message_fields(self, request: Request) -> Json:
        """The body's fields for the system prompt and the messages."""

    @abstractmethod
    def tool(self, tool: Tool) -> Json:
        """An entry of the body's `tools`."""

    @abstractmethod
    def take_body(self, draft: Draft, body: Json) -> None:
        """Add a whole reply to the draft."""

    @abstractmethod
    def take_event(self, draft: Draft, event: Json) -> None:
        """Add one event of a stream to the draft. Some event must set its `finish_reason`."""

    @abstractmethod
    def tool_calls(self, draft: Draft) -> list[ToolCall]:
        """The finished draft's tool calls."""

    @abstractmethod
    def native(self, draft: Draft) -> list[Json]:
        """What `message_fields` must send back verbatim. Empty if the text and calls say it all."""

    def headers(self) -> dict[str, str]:
        if not (key := self.credentials.key):
            return {}
        return {"api-key": key} if self.model.api_version else {"Authorization": f"Bearer {key}"}

    def query(self) -> dict[str, str]:
        return {"api-version": self.model.api_version} if self.model.api_version else {}

    def stream_options(self) -> object:
        """The body's `stream_options`, or None if a stream needs none."""
        return self.credentials.parameters.get("stream_options")

    def fields(self, request: Request, params: Json) -> Json:
        """The body of a call that is not streamed, with `params` over the model's."""
        fields = self.message_fields(request) | {"model": self.model.model or self.model.name}
        fields |= self.credentials.parameters | params
        fields.pop("stream_options", None)
        if request.tools:  # beside any that the provider runs itself
            fields["tools"] = [*map(self.tool, request.tools), *(fields.get("tools") or [])]
        return fields

    def body(self, request: Request, params: Json, delivery: Delivery) -> bytes:
        fields = self.fields(request, params)
        if delivery != "whole":
            fields["stream"] = True
        if delivery == "stream":
            fields["stream_options"] = self.stream_options()
        return json.dumps(fields).encode()

    def read_body(self, body: object) -> Reply | Fault | Failure:
        """`body` came with status 200, and is parsed if it is JSON."""
        if isinstance(body, list):
            return Fault(200, body)
        if not isinstance(body, dict):
            said = str(body).strip()
            # A page is a proxy's own. Anything else may be what is left of a reply.
            return Fault(200, f"not JSON: {said}", cut_off=not said.startswith("<"))
        self.take_body(draft := Draft(), body)
        return self.result(draft, streamed=False)

    def read_event(self, draft: Draft, name: str, data: str) -> None:
        event = parsed(data)
        if name == "error":
            draft.error = event or "the stream reported an error"
        elif isinstance(event, dict):
            self.take_event(draft, event)
        elif data.startswith("{"):
            draft.error = "a chunk was garbled, which leaves a hole in the reply"

    def result(self, draft: Draft, *, streamed: bool) -> Reply | Fault | Failure:
        """The reply that a finished draft makes, or why it makes none."""
        usage = self._usage(draft)
        if draft.error:
            began = draft.has_begun or bool(draft.counts)
            return Fault(200, draft.error, usage, cut_off=began and not usage)
        is_only_a_bill = usage and not (draft.has_begun or draft.pieces)
        if streamed and not (draft.finish_reason or is_only_a_bill):
            cause = "the stream ended before the reply did"
            return Failure("transient", cause, usage=usage, cut_off=not usage)
        refusal = "".join(draft.refusal)
        reply = reread(
            Reply(
                text="".join(draft.text) + refusal,
                reasoning="".join(draft.reasoning),
                ending="refused" if refusal.strip() else draft.ending,
                finish_reason=draft.finish_reason,
                usage=usage,
                served_model=draft.served_model,
                tool_calls=tuple(self.tool_calls(draft)),
                native=tuple(self.native(draft)),
            )
        )
        if reply is None:
            cause = f"the reply ended with {draft.finish_reason!r}"
            return Failure("transient", cause, usage=usage, cut_off=not usage)
        if reply.ending in ("truncated", "refused"):
            return replace(reply, tool_calls=())  # they may be cut short, so none is run
        can_go_on = reply.ending == "paused" and (reply.tool_calls or reply.native)
        if can_go_on or (reply.text + reply.reasoning).strip():
            return reply
        return _empty(reply, lacks_counts=streamed and not draft.expects_counts)

    def _usage(self, draft: Draft) -> Usage | None:
        if not draft.counts_are_final or not (usage := read_usage(draft.counts)):
            return None
        # What the endpoint says that it served outranks what was asked for.
        tier = text_of(draft.service_tier or draft.counts.get("service_tier"))
        served = {"service_tier": tier, "speed": text_of(draft.counts.get("speed"))}
        terms = asked_context(self._asked_terms | {name: v for name, v in served.items() if v})
        return replace(
            usage,
            rate="flex" if tier == "flex" and self._has_flex_discount else "standard",
            tier=None if (t := terms.get("service_tier")) in ("flex", "batch") else t,
            speed=terms.get("speed"),
            day=datetime.now(UTC).date().isoformat(),
        )


def _empty(reply: Reply, *, lacks_counts: bool) -> Failure:
    """With no token counts it is taken for a glitch, unless every such reply `lacks_counts`."""
    cause = "the reply was empty"
    if meaning_of(reply.finish_reason) != "complete":
        cause += f", and ended with {reply.finish_reason!r}"
    kept = replace(reply, ending="empty")
    if not (reply.usage or lacks_counts):
        return Failure(
            "transient", cause, cut_off=True, reply=kept if reply.finish_reason else None
        )
    return Failure("empty", cause, usage=reply.usage, cut_off=not reply.usage, reply=kept)


def encoded(picture: Picture) -> tuple[str, str]:
    """The picture's media type and its base64. A picture that has changed raises."""
    data = picture.read()
    return media_type(data) or "image/png", b64encode(data).decode()


def data_url(picture: Picture) -> str:
    return "data:{};base64,{}".format(*encoded(picture))


def parts_of(message: Message) -> list[str | Picture]:
    """Providers refuse a blank text beside other parts, as between two pictures."""
    parts = [part for part in message.content if not isinstance(part, str) or part.strip()]
    return parts or [message.text]


def cache_marks(messages: Sequence[Message], roles: Sequence[str]) -> set[int]:
    """The places of the messages to mark: for each `cache`, the last with one of these roles."""
    marks, last = [], None
    for place, message in enumerate(messages):
        last = place if message.role in roles else last
        if message.cache and last is not None:
            marks.append(last)
    return set(marks[-MAX_CACHE_MARKS:])


def takes_cache_breakpoints(model: Model) -> bool:
    """OpenAI's earlier models find a shared beginning by themselves, and know no such field."""
    if "prompt_cache_options" in model.parameters:
        return True
    version = re.match(r"gpt-(\d+)(?:\.(\d+))?", model.model or model.name)
    if not version or not model.is_at("api.openai.com"):
        return False
    return (int(version[1]), int(version[2] or 0)) >= _FIRST_GPT_WITH_CACHE_MARKS


def arguments_of(value: object) -> str:
    """A tool call's arguments as JSON text, which some endpoints send as an object."""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else text_of(value)
