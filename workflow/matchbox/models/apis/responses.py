"""OpenAI's Responses. A reply's `native` is its output items."""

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
from matchbox.models.apis.endings import meaning_of
from matchbox.models.apis.fields import count, mapping, mappings, text_of


class Responses(Api):
    path = "/responses"

    def fields(self, request: Request, params: Json) -> Json:
        # By default the provider keeps every request, and so the user's private problems.
        fields = {"store": False} | super().fields(request, params)
        if fields["store"] is None:
            del fields["store"]
        return fields

    def message_fields(self, request: Request) -> Json:
        # Only input parts take a mark, and an assistant's parts are output.
        marks = cache_marks(request.messages, ("user",))
        items: list[Json] = []
        for place, message in enumerate(request.messages):
            if message.role == "assistant":
                items += _assistants_items(message)
                continue
            parts = list(map(_part, parts_of(message)))
            if place in marks and takes_cache_breakpoints(self.model):
                parts[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
            if message.role == "user":
                items.append({"role": "user", "content": parts})
            else:
                result = {"type": "function_call_output", "call_id": message.tool_call_id}
                items.append(result | {"output": parts if message.pictures else message.text})
        system = {"instructions": self.model.system} if self.model.system else {}
        return {"input": items, **system}

    def tool(self, tool: Tool) -> Json:
        return {"type": "function", **vars(tool), "strict": False}

    def take_body(self, draft: Draft, body: Json) -> None:
        draft.take_totals(body)
        cut_short = text_of(mapping(body.get("incomplete_details")).get("reason"))
        draft.finish_reason = cut_short or text_of(body.get("status")) or None
        if body.get("status") == "incomplete" and meaning_of(cut_short) != "refused":
            draft.ending = "truncated"
        # A stream's last event repeats its items and deltas, unless a proxy left the output out.
        if output := mappings(body.get("output")):
            draft.pieces = {
                index: Piece(_with_ciphertext(item, draft.pieces.get(index)))
                for index, item in enumerate(output)
            }
        if output or not draft.has_begun:
            draft.text, draft.reasoning, draft.refusal = [], [], []
            for item in _items(draft):
                _take_words(draft, item)
        if searches := sum(item.get("type") == "web_search_call" for item in _items(draft)):
            draft.counts["server_tool_use"] = {"web_search_requests": searches}

    def take_event(self, draft: Draft, event: Json) -> None:
        kind, index = text_of(event.get("type")), count(event.get("output_index"))
        if kind == "response.output_text.delta":
            piece = draft.pieces.get(index)
            is_commentary = piece and piece.fields.get("phase") == "commentary"
            (draft.reasoning if is_commentary else draft.text).append(text_of(event.get("delta")))
        elif kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
            draft.reasoning.append(text_of(event.get("delta")))
        elif kind == "response.function_call_arguments.delta" and index in draft.pieces:
            draft.pieces[index].add("arguments", text_of(event.get("delta")))
        elif kind in ("response.output_item.added", "response.output_item.done"):
            draft.pieces[index] = Piece(mapping(event.get("item")))
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            status = kind.removeprefix("response.")
            self.take_body(draft, {"status": status, **mapping(event.get("response"))})
        elif event.get("object") == "response":  # some gateways stream the body as one event
            self.take_body(draft, event)
        elif kind == "error" or event.get("error"):
            draft.error = event

    def tool_calls(self, draft: Draft) -> list[ToolCall]:
        return [
            ToolCall(
                text_of(item.get("call_id") or item.get("id")),
                text_of(item.get("name")),
                arguments_of(item.get("arguments")),
            )
            for item in _items(draft)
            if item.get("type") == "function_call"
        ]

    def native(self, draft: Draft) -> list[Json]:
        items = _items(draft)
        plain_kinds = ("message", "function_call")
        is_plain = all(item.get("type") in plain_kinds and not item.get("phase") for item in items)
        return [] if is_plain else items


def _part(part: str | Picture) -> Json:
    if isinstance(part, str):
        return {"type": "input_text", "text": part}
    return {"type": "input_image", "image_url": data_url(part)}


def _assistants_items(message: Message) -> list[Json]:
    if message.native:
        items = [item for item in message.native if _may_go_back(item, message)]
        # Reasoning is refused without the item that followed it, as when a limit cut that off.
        while items and items[-1].get("type") == "reasoning":
            items.pop()
        return items
    said = [{"role": "assistant", "content": message.text}] if message.text else []
    return said + [
        {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
        for call in message.tool_calls
    ]


def _may_go_back(item: Json, message: Message) -> bool:
    if item.get("type") == "reasoning":
        # An id alone would name something that the provider was told not to store.
        return bool(item.get("encrypted_content") or item.get("content"))
    return item.get("type") != "function_call" or bool(message.tool_calls)


def _items(draft: Draft) -> list[Json]:
    return [piece.whole() for piece in draft.pieces.values()]


def _with_ciphertext(item: Json, streamed: Piece | None) -> Json:
    """A stream's last event may leave out the encrypted reasoning that an item's own event had."""
    earlier = streamed.fields if streamed and streamed.fields.get("id") == item.get("id") else {}
    if ciphertext := item.get("encrypted_content") or earlier.get("encrypted_content"):
        return item | {"encrypted_content": ciphertext}
    return item


def _take_words(draft: Draft, item: Json) -> None:
    content = item.get("content")
    if item.get("type") == "reasoning" or item.get("phase") == "commentary":
        draft.reasoning.append(text_of(content) or text_of(item.get("summary")))
    elif item.get("type") == "message":
        draft.text.append(text_of(content))
        draft.refusal += (text_of(part.get("refusal")) for part in mappings(content))
