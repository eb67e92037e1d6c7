"""What an open answer shows: its item, its request, its turns, its reply and the judge's."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.parts import (
    AnswerView,
    Drawing,
    Formula,
    Image,
    Part,
    Prose,
    Text,
)
from matchbox.core.files import Json
from matchbox.core.reasoning import split_reasoning
from matchbox.core.reply import TranscriptEntry
from matchbox.core.request import Message, Tool, ToolCall, read_requests
from matchbox.core.task import Item, Task
from matchbox.core.wording import counted, dollars, rounded
from matchbox.report.html.packs import PageData
from matchbox.report.html.pictures import data_url
from matchbox.report.html.typesetting import answer_html, label_html, prose_html, shown_text
from matchbox.report.tables.provenance_words import NONE_SENT, moment, parameters
from matchbox.scoring.ranking import Row
from matchbox.scoring.records import Record

_LONGEST_RENDERED = 200_000  # characters; a browser takes seconds to lay out more


class Parts:
    """Turns the parts of a view, and messages, into the page's data. A picture is packed once."""

    def __init__(self, data: PageData, folder: Path) -> None:
        self.folder = folder  # of the results
        self._pictures = data.pictures
        self._numbers: dict[Path, int] = {}

    def of(self, parts: Sequence[Part]) -> list[Json]:
        return [
            {"kind": type(part).__name__.lower(), "caption": part.caption, **self._content(part)}
            for part in parts
        ]

    def of_message(self, message: Message) -> Json:
        """Its text, pictures and tool calls, verbatim and in the order in which they were sent."""
        parts = [Text(p) if isinstance(p, str) else Image(Path(p.path)) for p in message.content]
        calls = map(_call, message.tool_calls)
        return {"title": message.role, "parts": self.of([*parts, *calls])}

    def of_tool(self, tool: Tool) -> Json:
        schema = json.dumps(tool.parameters, indent=2, ensure_ascii=False)
        parts = [Text(tool.description), Text(schema, "The schema of its arguments")]
        return {"title": f"the tool {tool.name}", "parts": self.of(parts)}

    def of_turn(self, entry: TranscriptEntry) -> Json:
        """A model's words are rendered. Its code, and all that it was sent, are verbatim."""
        thinking, said = "", entry.text
        if entry.role == "assistant":
            thinking, said = split_reasoning(entry.text)
        reasoning = _joined(entry.reasoning, thinking)
        pictures = [Image(self.folder / path) for path in entry.pictures]
        text = [Prose(said) if entry.role == "assistant" else Text(said)] * bool(said.strip())
        return {
            "title": entry.kind or ("tool's result" if entry.role == "tool" else entry.role),
            "parts": self.of([*pictures, *text, *map(_call, entry.tool_calls)]),
            "reasoning": self.of([Prose(reasoning)] * bool(reasoning)),
        }

    def _content(self, part: Part) -> Json:
        match part:
            case Text():
                return {"source": part.source}
            case Prose():
                return {"source": part.source, "html": _rendered(part.source)}
            case Formula():
                return {"source": part.source, "html": answer_html(part.source)}
            case Drawing():
                return {"html": part.svg}
            case Image():
                return {"picture": self._picture(part.path), "leastWidth": part.least_width}

    def _picture(self, path: Path) -> int:
        if path not in self._numbers:
            self._numbers[path] = self._pictures.add(data_url(path.read_bytes()))
        return self._numbers[path]


class AnswerPacker:
    """Packs one task's items, requests and answers, and gives each one's number.

    What answers share is packed once: an item for each order of its choices, and a request for
    each such order and each prompt.
    """

    def __init__(self, task: Task, data: PageData, parts: Parts) -> None:
        self._task, self._data, self._parts = task, data, parts
        self._views = registry.views(task.package)
        self.labels: dict[str, str] = {}  # of the items that are packed, by id
        self._items: dict[tuple[str, ...], int] = {}
        self._requests: dict[tuple[str, int], int] = {}
        self._examples_by_file: dict[str, dict[str, int]] = {}
        self._tool_lists: dict[str, int] = {}

    def answer_view(self, record: Record) -> AnswerView | None:
        if record.extracted is None:
            return None
        reply = record.response_raw or ""
        return self._views.answer_view(self._task, record.item, reply, record.extracted)

    def item(self, item: Item) -> int:
        key = (item.id, *item.fields.get("choice_order", ()))
        if key not in self._items:
            view = self._views.item_view(self._task, item)
            label = self.labels.setdefault(item.id, label_html(view.label))
            question, gold = map(self._parts.of, (view.question, view.key))
            texts = [
                *_searched("the problem", question),
                ("the problem", shown_text(label)),
                ("the problem", view.label.source),
                *_searched("the key", gold),
                ("the subset's name", item.slices.get("subset", "")),
            ]
            self._items[key] = self._data.items.add(
                {"question": question, "key": gold, "searched": _distinct(texts)}
            )
        return self._items[key]

    def answer(self, row: Row, record: Record, view: AnswerView | None) -> int:
        # Thinking that stands in the reply is folded with the reasoning that came apart.
        thinking, said = split_reasoning(record.response_raw or "")
        reasoning = _joined(record.reasoning, thinking)
        written = {"reply": said, "reasoning": reasoning, "judge": record.judge_reply or ""}
        rendered = {name: _rendered(text) for name, text in written.items()}
        parts = self._parts.of([*view.parts, view.label]) if view else []
        turns = list(self._turns(row, record))
        more = {"thinking": thinking.strip(), "parts": parts, "turns": turns}
        self._data.typeset.add(rendered | more)
        said_earlier = [
            p for turn in turns for p in turn["reasoning"] + turn["parts"] + turn["judged"]
        ]
        searched = [*_searched("the answer", parts), *_searched("an earlier turn", said_earlier)]
        shown = {name: shown_text(html or "") for name, html in rendered.items()}
        return self._data.replies.add(
            {
                "reply": record.response_raw,
                "reasoning": record.reasoning,
                "reason": record.reason,
                "ruleOutcome": record.rule_outcome,
                "judge": self._judge(row, record),
                "diagnosis": _diagnosis(record),
                "facts": list(_facts(row, record)),
                "request": self._request(row, record.item),
                "examples": self._examples(row).get(record.item.id),
                "tools": self._tools(record),
                "parameters": _sent(_first_params(record)),
                # Search reads these beside the sources, so that it need not unpack the markup.
                "shown": {name: text for name, text in shown.items() if text != written[name]},
                "searched": _distinct(searched),
            }
        )

    def _turns(self, row: Row, record: Record) -> Iterator[Json]:
        """Those between the request and the last reply, which are shown by themselves."""
        turns = record.transcript[1:]
        if turns and turns[-1].role == "assistant" and not turns[-1].tool_calls:
            turns = turns[:-1] if record.response_raw is not None else turns
        outcomes = dict(zip(record.earlier_tries, record.outcome_by_turn, strict=False))
        for place, entry in enumerate(turns, 1):
            judged = [Prose(entry.judge_reply)] if entry.judge_reply else []
            is_reply = entry.role == "assistant"
            yield self._parts.of_turn(entry) | {
                "outcome": outcomes.get(place),
                "reason": entry.reason,
                "judged": self._parts.of(judged),
                "remark": _later_params(row, record, entry.params) if is_reply else None,
            }

    def _judge(self, row: Row, record: Record) -> Json | None:
        if record.judge_reply is None and not record.unjudged:
            return None
        entry, request = row.provenance.get("judge") or {}, None
        if record.judge_prompt:
            settings = {
                "Model asked": entry.get("model"),
                "Endpoint": entry.get("endpoint"),
                "API": entry.get("api"),
                "Parameters": _sent(record.judge_params or entry.get("params") or {}),
                "System prompt": entry.get("system") or NONE_SENT,
            }
            messages = [self._parts.of_message(Message("user", (record.judge_prompt,)))]
            request = self._data.requests.add({"settings": settings, "messages": messages})
        model = record.judge_model or entry.get("model")
        return {"model": model, "reply": record.judge_reply, "request": request}

    def _tools(self, record: Record) -> int | None:
        if not (tools := record.transcript and record.transcript[0].tools):
            return None
        if (key := repr(tools)) not in self._tool_lists:
            self._tool_lists[key] = self._data.requests.add(list(map(self._parts.of_tool, tools)))
        return self._tool_lists[key]

    def _request(self, row: Row, item: Item) -> int | None:
        """Made by the function that made what was sent. None if the prompt is not known."""
        if (template := row.provenance.get("prompt_template")) is None:
            return None
        key = template, self.item(item)
        if key not in self._requests:
            request = registry.items(self._task.package).request(self._task, item, template)
            self._requests[key] = self._data.requests.add(
                list(map(self._parts.of_message, request.messages))
            )
        return self._requests[key]

    def _examples(self, row: Row) -> dict[str, int]:
        """By item, the number of the worked examples that stood before it in the row's requests."""
        if not row.provenance.get("shots"):
            return {}
        if (name := row.provenance["requests"]) not in self._examples_by_file:
            numbers: dict[tuple[Message, ...], int] = {}
            by_item = self._examples_by_file[name] = {}
            for _, request in read_requests(self._parts.folder / name):
                if (turns := request.messages[:-1]) not in numbers:
                    packed = list(map(self._parts.of_message, turns))
                    numbers[turns] = self._data.requests.add(packed)
                by_item[request.id] = numbers[turns]
        return self._examples_by_file[name]


def _call(call: ToolCall) -> Text:
    """A lone argument, such as code, is shown without its JSON."""
    with suppress(ValueError, AttributeError, RecursionError):
        ((name, value),) = json.loads(call.arguments).items()
        if isinstance(value, str):
            return Text(value, f"The {name} of a call to {call.name}")
    return Text(call.arguments, f"A call to {call.name}")


def _joined(reasoning: str | None, thinking: str) -> str:
    return "\n\n".join(filter(None, [reasoning, thinking.strip()]))


def _rendered(text: str) -> str | None:
    return text and prose_html(text) if len(text) <= _LONGEST_RENDERED else None


def _searched(where: str, parts: Sequence[Json]) -> Iterator[tuple[str, str]]:
    """The parts' texts as they are shown, and then as they were written."""
    for part in parts:
        if "source" in part:
            yield from ((where, shown_text(part.get("html") or "")), (where, part["source"]))
        yield where, part["caption"]


def _distinct(texts: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [pair for pair in dict.fromkeys(texts) if pair[1]]


def _diagnosis(record: Record) -> str | None:
    if not (found := record.diagnosis) or record.correct:
        return None
    return found.kind + (f" ({found.detail})" if found.detail else "")


def _first_params(record: Record) -> Json | None:
    """Those of its first request, if they were not the row's own."""
    return record.transcript[1].params if len(record.transcript) > 1 else record.request_params


def _later_params(row: Row, record: Record, params: Json | None) -> str | None:
    """A conversation can go on under a higher token limit than it began with."""
    if params == _first_params(record):
        return None
    return f"sent with {_sent(row.provenance['params'] if params is None else params)}"


def _sent(params: Json | None) -> str | None:
    return None if params is None else parameters(params) or NONE_SENT


def _facts(row: Row, record: Record) -> Iterator[str]:
    if record.transcript:
        yield counted(record.turns or 0, "turn")
    if record.outcome_by_turn:
        yield ", then ".join(record.outcome_by_turn).replace("_", " ")
    if record.response_raw is not None and (
        remark := _later_params(row, record, record.request_params)
    ):
        yield remark
    if usage := record.usage:
        yield f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    if record.cost_usd is not None:
        yield dollars(record.cost_usd)
    if record.latency_s is not None:
        yield f"{rounded(record.latency_s, 1)} s"
    labelled = {
        "finish:": record.finish_reason,
        "served by": record.served_model,
        "by": record.person,
        "at": record.answered_at and moment(record.answered_at),
    }
    yield from (f"{label} {value}" for label, value in labelled.items() if value)
