"""What the Chat Completions and Responses formats share. Endpoints omit or null any field."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from matchbox.core.files import Json
from matchbox.core.reasoning import split_reasoning
from matchbox.core.reply import Ending, Reply, Usage
from matchbox.models.failure import Failure, Fault


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [part for part in value if isinstance(part, dict)] if isinstance(value, list) else []


def text_of(value: object) -> str:
    """A string, or the joined `text` of a list of parts."""
    if isinstance(value, list):
        return "".join(
            text_of(part.get("text") if isinstance(part, dict) else part) for part in value
        )
    return value if isinstance(value, str) else ""


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e12 else 0


def read_usage(usage: Json) -> Usage | None:
    def pick(chat_name: str, responses_name: str) -> Any:
        return usage.get(chat_name) or usage.get(responses_name)

    given = _count(pick("prompt_tokens", "input_tokens"))
    made = _count(pick("completion_tokens", "output_tokens"))
    # Some endpoints bill reasoning but count it in the total only.
    hidden = max(_count(usage.get("total_tokens")) - given - made, 0)
    if not given + made + hidden:
        return None
    made_details = mapping(pick("completion_tokens_details", "output_tokens_details"))
    given_details = mapping(pick("prompt_tokens_details", "input_tokens_details"))
    return Usage(
        input_tokens=given,
        output_tokens=made + hidden,
        reasoning_tokens=_count(made_details.get("reasoning_tokens")) or hidden,
        cached_tokens=min(_count(given_details.get("cached_tokens")), given),
    )


class Exchange(ABC):
    """One call in one API's format: writes its message, and gathers its body or its events."""

    path: ClassVar[str]

    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.refusal: list[str] = []
        self.finish_reason: str | None = None
        self.usage: Usage | None = None
        self.served_model: str | None = None
        self.error: object = None

    @staticmethod
    @abstractmethod
    def message(prompt: str, image_url: str | None) -> Json:
        """The body's fields for one user turn, image first."""

    @abstractmethod
    def take_body(self, body: Json) -> None: ...

    @abstractmethod
    def take_event(self, event: Json) -> None: ...

    def take_totals(self, body: Json) -> None:
        if usage := body.get("usage"):
            self.usage = read_usage(mapping(usage)) or self.usage
        self.served_model = self.served_model or text_of(body.get("model")) or None
        self.error = self.error or body.get("error")

    def result(self, *, streamed: bool) -> Reply | Fault | Failure:
        finish = (self.finish_reason or "").lower()
        if self.error or finish in _BROKEN_OFF:
            return Fault(200, self.error or f"the reply ended with {finish!r}", self.usage)
        if streamed and not finish:
            return Failure("transient", "the stream ended before the reply did", usage=self.usage)
        content, refusal = "".join(self.text), "".join(self.refusal)
        ending: Ending = "refused" if refusal.strip() else _ENDINGS.get(finish, "complete")
        inline_reasoning, text = split_reasoning(content)
        if ending == "complete" and not (text + inline_reasoning).strip():
            return Failure("transient", "the reply was empty", usage=self.usage)
        return Reply(
            text=text + refusal,
            reasoning="".join(self.reasoning) + inline_reasoning,
            ending=ending,
            finish_reason=self.finish_reason,
            usage=self.usage,
            served_model=self.served_model,
        )


_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "truncated"),
    **dict.fromkeys(("content_filter", "refusal", "safety", "sensitive"), "refused"),
}
_BROKEN_OFF = {
    *("error", "abort", "network_error", "insufficient_system_resource"),
    *("failed", "cancelled", "queued", "in_progress"),
}
