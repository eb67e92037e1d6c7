"""Anthropic's Messages. A reply's `native` is its content blocks."""

from matchbox.core.files import Json
from matchbox.core.request import Message, Picture, Request, Tool, ToolCall
from matchbox.models.apis.base import Api, Draft, Piece, arguments_of, cache_marks, encoded
from matchbox.models.apis.fields import count, mapping, mappings, parsed, text_of

# Later versions refuse `temperature` even for the models that take it.
VERSION = "2023-06-01"
_THINKING = ("thinking", "redacted_thinking")
# The field in which each kind of delta carries its fragment.
_FRAGMENTS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Messages(Api):
    path = "/messages"

    def headers(self) -> dict[str, str]:
        key = {"x-api-key": self.credentials.key} if self.credentials.key else {}
        return {"anthropic-version": self.model.api_version or VERSION, **key}

    def query(self) -> dict[str, str]:
        return {}

    def message_fields(self, request: Request) -> Json:
        marks = cache_marks(request.messages, ("user", "assistant", "tool"))
        # A mark may not be shorter-lived than a later one, so all follow the entry's own.
        cache = self.model.parameters.get("cache_control") or {"type": "ephemeral"}
        turns: list[Json] = []
        for place, message in enumerate(request.messages):
            blocks = _blocks(message)
            if place in marks and blocks and blocks[-1].get("type") not in _THINKING:
                blocks[-1] = blocks[-1] | {"cache_control": cache}
            role = "assistant" if message.role == "assistant" else "user"
            # The results of one turn's calls must all stand in one message.
            if turns and turns[-1]["role"] == role:
                turns[-1]["content"] += blocks
            elif blocks:
                turns.append({"role": role, "content": blocks})
        system = {"system": self.model.system} if self.model.system else {}
        return {"messages": turns, **system}

    def tool(self, tool: Tool) -> Json:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}

    def take_body(self, draft: Draft, body: Json) -> None:
        draft.take_totals(body)
        draft.finish_reason = text_of(body.get("stop_reason")) or None
        for index, block in enumerate(mappings(body.get("content"))):
            _start_block(draft, index, block)

    def take_event(self, draft: Draft, event: Json) -> None:
        index = count(event.get("index"))
        match event.get("type"):
            case "content_block_delta":
                _take_delta(draft, index, mapping(event.get("delta")))
            case "content_block_start":
                _start_block(draft, index, mapping(event.get("content_block")))
            case "message_start":
                draft.take_totals(mapping(event.get("message")))
                draft.counts_are_final = False
            case "message_delta":
                draft.take_totals(event)
                reason = text_of(mapping(event.get("delta")).get("stop_reason"))
                draft.finish_reason = reason or draft.finish_reason
                draft.counts_are_final = bool(draft.finish_reason)
            case "message":  # some gateways stream the whole body as one event
                self.take_body(draft, event)
            case "error":
                draft.error = event

    def tool_calls(self, draft: Draft) -> list[ToolCall]:
        calls = (p.whole() for p in draft.pieces.values() if p.fields.get("type") == "tool_use")
        return [
            ToolCall(text_of(call.get("id")), text_of(call.get("name")), _arguments(call))
            for call in calls
        ]

    def native(self, draft: Draft) -> list[Json]:
        if all(p.fields.get("type") in ("text", "tool_use") for p in draft.pieces.values()):
            return []
        return [_with_input(piece.whole()) for piece in draft.pieces.values()]


def _blocks(message: Message) -> list[Json]:
    if message.native:
        return [block for block in message.native if _may_go_back(block, message)]
    # A blank text block is refused.
    blocks = [_block(p) for p in message.content if not isinstance(p, str) or p.strip()]
    if message.role == "tool":
        return [{"type": "tool_result", "tool_use_id": message.tool_call_id, "content": blocks}]
    return blocks + [
        {"type": "tool_use", "id": c.id, "name": c.name, "input": mapping(parsed(c.arguments))}
        for c in message.tool_calls
    ]


def _may_go_back(block: Json, message: Message) -> bool:
    """The API refuses some of what it sends: blank text, and what a token limit cut short."""
    match block.get("type"):
        case "text":
            return bool(text_of(block.get("text")).strip())
        case "tool_use":
            return bool(message.tool_calls)
        case "thinking":
            return bool(block.get("signature") or message.tool_calls)
    return True


def _block(part: str | Picture) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    kind, data = encoded(part)
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}


def _start_block(draft: Draft, index: int, block: Json) -> None:
    draft.pieces[index] = Piece(dict(block))
    _take_words(draft, block.get("type"), block)


def _take_delta(draft: Draft, index: int, delta: Json) -> None:
    name = _FRAGMENTS.get(text_of(delta.get("type")))
    piece = draft.pieces.get(index) or draft.pieces.setdefault(index, Piece({"type": name}))
    if name:
        piece.add(name, text_of(delta.get(name)))
        _take_words(draft, name, delta)
    elif citation := delta.get("citation"):
        piece.fields["citations"] = [*mappings(piece.fields.get("citations")), citation]


def _take_words(draft: Draft, kind: object, fields: Json) -> None:
    if kind == "text":
        draft.text.append(text_of(fields.get("text")))
    elif kind == "thinking":
        draft.reasoning.append(text_of(fields.get("thinking")))


def _with_input(block: Json) -> Json:
    """A stream gives a call's input as JSON text, where a body has the object."""
    whole = dict(block)
    if text := whole.pop("partial_json", None):
        whole["input"] = mapping(parsed(text))
    return whole


def _arguments(call: Json) -> str:
    """The same text whether the call was streamed or not, unless it is not valid JSON."""
    return arguments_of(parsed(text) if (text := call.get("partial_json")) else call.get("input"))
