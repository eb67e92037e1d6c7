"""OpenAI's Chat Completions, which most endpoints speak.

A reply's `native` is one object: the fields that its assistant message had besides its content.
"""

from itertools import groupby

from matchbox.core.files import Json
from matchbox.core.request import Message, Picture, Request, Tool, ToolCall
from matchbox.models.apis.base import (
    Api,
    Draft,
    Piece,
    arguments_of,
    cache_marks,
    data_url,
    parts_of,
    takes_cache_breakpoints,
)
from matchbox.models.apis.fields import mapping, mappings, read_usage, text_of

_REASONING_FIELDS = ("reasoning_content", "reasoning")
# The keys of a draft's pieces are these, alone or with a number.
_MESSAGE, _CALL, _DETAIL = "message", "call", "detail"


class Chat(Api):
    path = "/chat/completions"

    def message_fields(self, request: Request) -> Json:
        marks = cache_marks(request.messages, ("user", "assistant"))
        turns: list[Json] = []
        if self.model.system:
            turns.append({"role": "system", "content": self.model.system})
        for is_tools, run in groupby(enumerate(request.messages), lambda m: m[1].role == "tool"):
            if is_tools:
                turns += _tool_results([message for _, message in run])
            else:
                turns += (self._turn(message, request, place in marks) for place, message in run)
        return {"messages": turns}

    def _turn(self, message: Message, request: Request, marked: bool) -> Json:
        turn: Json = {"role": message.role, "content": message.text}
        mark = self._cache_mark() if marked and (message.text or message.pictures) else {}
        if message.pictures or mark:
            *parts, last = map(_part, parts_of(message))
            turn["content"] = [*parts, last | mark]
        if message.role == "assistant":
            turn |= self._assistants_fields(message, with_reasoning=bool(request.tools))
        return turn

    def _assistants_fields(self, message: Message, with_reasoning: bool) -> Json:
        fields = dict(message.native[0]) if message.native else {}
        extras = dict(enumerate(fields.pop("tool_calls", [])))
        if message.tool_calls:
            calls = enumerate(message.tool_calls)
            fields["tool_calls"] = [_call(call) | extras.get(number, {}) for number, call in calls]
            fields["content"] = message.text or None
        # Plain reasoning is wanted back only where tools are in use, and some refuse it elsewhere.
        keeps_all = mapping(self.model.parameters.get("thinking")).get("keep") == "all"
        if not (with_reasoning or message.tool_calls or keeps_all):
            return {name: value for name, value in fields.items() if name not in _REASONING_FIELDS}
        if self.model.is_at("api.deepseek.com"):
            fields.setdefault("reasoning_content", "")
        return fields

    def _cache_mark(self) -> Json:
        is_claude = (self.model.model or "").startswith("anthropic/")
        if is_claude and self.model.is_at("openrouter.ai"):
            return {"cache_control": {"type": "ephemeral"}}
        if takes_cache_breakpoints(self.model):
            return {"prompt_cache_breakpoint": {"mode": "explicit"}}
        return {}

    def tool(self, tool: Tool) -> Json:
        return {"type": "function", "function": dict(vars(tool))}

    def stream_options(self) -> object:
        usage = {"include_usage": True} if self.model.stream_usage else {}
        return usage | mapping(super().stream_options()) or None

    def take_body(self, draft: Draft, body: Json) -> None:
        _take(draft, body, streamed=False)
        # With a bill and no error, it is an empty reply.
        if not body.get("choices") and ("message" in body or not read_usage(draft.counts)):
            draft.error = draft.error or (body if "message" in body else "the reply had no choices")

    def take_event(self, draft: Draft, event: Json) -> None:
        _take(draft, event, streamed=True)

    def tool_calls(self, draft: Draft) -> list[ToolCall]:
        return [
            ToolCall(
                text_of(call.get("id")) or f"call_{number}",
                text_of(call.get("name")),
                text_of(call.get("arguments")),
            )
            for number, call in enumerate(_pieces(draft, _CALL))
        ]

    def native(self, draft: Draft) -> list[Json]:
        fields = draft.pieces[_MESSAGE].whole() if _MESSAGE in draft.pieces else {}
        if details := _pieces(draft, _DETAIL):
            fields["reasoning_details"] = details
        # Gemini signs its thinking in a call's `extra_content`.
        extras = [
            {"extra_content": call["extra_content"]} if "extra_content" in call else {}
            for call in _pieces(draft, _CALL)
        ]
        if any(extras):
            fields["tool_calls"] = extras
        return [fields] if fields else []


def _part(part: str | Picture) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": data_url(part)}}


def _call(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def _tool_results(messages: list[Message]) -> list[Json]:
    """A tool's message takes only text, so its pictures follow in a user's."""
    turns: list[Json] = [
        {"role": "tool", "tool_call_id": message.tool_call_id, "content": message.text}
        for message in messages
    ]
    if pictures := [_part(picture) for message in messages for picture in message.pictures]:
        turns.append({"role": "user", "content": pictures})
    return turns


def _take(draft: Draft, body: Json, *, streamed: bool) -> None:
    draft.take_totals(body)
    if groq := body.get("x_groq"):
        draft.take_totals({"usage": mapping(groq).get("usage")})
    for choice in mappings(body.get("choices"))[:1]:
        if choice.get("index"):
            continue  # a further choice's chunk
        if choice.get("usage"):  # Kimi's streams have it here
            draft.take_totals(choice)
        draft.error = draft.error or choice.get("error")
        draft.finish_reason = text_of(choice.get("finish_reason")) or draft.finish_reason
        if streamed and choice.get("delta"):
            _take_message(draft, mapping(choice["delta"]), is_delta=True)
        elif not draft.has_begun and not draft.pieces:  # a body, or a whole body as one event
            _take_message(draft, mapping(choice.get("message")), is_delta=False)


def _take_message(draft: Draft, message: Json, *, is_delta: bool) -> None:
    if content := message.get("content"):
        _take_content(draft, content)
    if reasoning := message.get("reasoning_content") or message.get("reasoning"):
        draft.reasoning.append(text_of(reasoning))
    if refusal := message.get("refusal"):
        draft.refusal.append(text_of(refusal))
    for name in _REASONING_FIELDS:
        if isinstance(message.get(name), str):  # even an empty one must go back
            draft.pieces.setdefault(_MESSAGE, Piece({})).add(name, message[name])
    if extra := mapping(message.get("extra_content")):
        draft.pieces.setdefault(_MESSAGE, Piece({})).fields["extra_content"] = extra
    for detail in mappings(message.get("reasoning_details")):
        _take_detail(draft, detail, is_delta)
    older_form = [{"function": f}] if (f := message.get("function_call")) else []
    for call in mappings(message.get("tool_calls")) or older_form:
        _take_call(draft, call, is_delta)


def _take_content(draft: Draft, content: object) -> None:
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            draft.text.append(text_of(part))
        elif part.get("type") in ("thinking", "reasoning"):
            draft.reasoning.append(text_of(part.get(part["type"]) or part.get("text")))
        else:
            draft.text.append(text_of(part.get("text")))
            draft.refusal.append(text_of(part.get("refusal")))


def _take_call(draft: Draft, call: Json, is_delta: bool) -> None:
    function = mapping(call.get("function"))
    piece = _latest(draft, _CALL, index=call.get("index")) if is_delta else None
    # Gemini gives every call the same index, or none, so a new id or name also starts a call.
    if piece and call.get("id") and piece.fields.get("id"):
        piece = piece if call["id"] == piece.fields["id"] else None
    elif piece and function.get("name") and piece.fields.get("name") and _is_closed(piece):
        piece = None
    if not piece:
        piece = draft.pieces[_CALL, len(draft.pieces)] = Piece({"index": call.get("index")})
    given = {"name": function.get("name"), **{n: call.get(n) for n in ("id", "extra_content")}}
    piece.fields |= {name: value for name, value in given.items() if value}
    piece.add("arguments", arguments_of(function.get("arguments")))


def _is_closed(call: Piece) -> bool:
    return call.fragments["arguments"][-1].endswith("}")


def _take_detail(draft: Draft, detail: Json, is_delta: bool) -> None:
    """OpenRouter's form of any provider's signed or encrypted reasoning."""
    same = {name: detail.get(name) for name in ("type", "index")}
    piece = _latest(draft, _DETAIL, **same) if is_delta and "data" not in detail else None
    if not piece:
        draft.pieces[_DETAIL, len(draft.pieces)] = Piece(dict(detail))
        return
    for name, value in detail.items():
        if name in ("text", "summary"):
            piece.add(name, text_of(value))
        elif value:
            piece.fields[name] = value


def _latest(draft: Draft, kind: str, **same: object) -> Piece | None:
    pieces = (piece for key, piece in reversed(draft.pieces.items()) if _is_kind(key, kind))
    return next((p for p in pieces if all(p.fields.get(n) == v for n, v in same.items())), None)


def _pieces(draft: Draft, kind: str) -> list[Json]:
    return [piece.whole() for key, piece in draft.pieces.items() if _is_kind(key, kind)]


def _is_kind(key: object, kind: str) -> bool:
    return isinstance(key, tuple) and key[0] == kind
