"""A benchmark's parts, and a record's reply, as what the page draws."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from matchbox.benchmarks.parts import Drawing, Formula, Image, Part, Prose, Text, Written
from matchbox.core.files import Json
from matchbox.core.reasoning import split_reasoning
from matchbox.core.request import media_type
from matchbox.core.wording import dollars, one_line, rounded
from matchbox.report.html.prose import answer_html, excerpt_html, prose_html
from matchbox.report.html.shelves import Shelf
from matchbox.scoring.records import Record

_LONGEST_RENDERED = 200_000  # characters; a browser takes seconds to lay out more
_LONGEST_LABEL = 400


class Typesetter:
    """Tasks share pictures, so each is shelved once."""

    def __init__(self, pictures: Shelf) -> None:
        self._pictures = pictures
        self._numbers: dict[Path, int] = {}

    def parts(self, parts: Sequence[Part]) -> list[Json]:
        return [
            {"kind": type(part).__name__.lower(), "caption": part.caption, **self._content(part)}
            for part in parts
        ]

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
            data = path.read_bytes()
            url = f"data:{media_type(data) or 'image/png'};base64,{b64encode(data).decode()}"
            self._numbers[path] = self._pictures.add(url)
        return self._numbers[path]


def label_html(label: Written) -> str:
    if isinstance(label, Prose):
        return excerpt_html(label.source)
    if isinstance(label, Formula) and len(label.source) <= _LONGEST_LABEL:
        return answer_html(label.source)
    return escape(one_line(label.source, _LONGEST_LABEL // 2))


def reply_source(record: Record) -> Json:
    return {
        "reply": record.response_raw,
        "reasoning": record.reasoning,
        "extracted": record.extracted,
        "reason": record.reason,
        "ruleOutcome": record.rule_outcome,
        "facts": list(_facts(record)),
    }


def reply_html(record: Record) -> Json:
    """Thinking that stands in the reply is folded with the reasoning that came apart."""
    thinking, said = split_reasoning(record.response_raw or "")
    thinking = thinking.strip()
    reasoning = "\n\n".join(filter(None, [record.reasoning, thinking]))
    return {"reply": _rendered(said), "reasoning": _rendered(reasoning), "thinking": thinking}


def _rendered(text: str) -> str | None:
    return prose_html(text) if len(text) <= _LONGEST_RENDERED else None


def _facts(record: Record) -> Iterator[str]:
    if usage := record.usage:
        yield f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    if record.cost_usd is not None:
        yield dollars(record.cost_usd)
    if record.latency_s is not None:
        yield f"{rounded(record.latency_s, 1)} s"
    labels = {"finish_reason": "finish:", "served_model": "served by", "answered_at": "at"}
    yield from (
        f"{label} {vars(record)[key]}" for key, label in labels.items() if vars(record)[key]
    )
