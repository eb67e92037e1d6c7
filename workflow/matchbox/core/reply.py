"""A model's reply, what it was billed for, and the files that carry replies to scoring."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from matchbox.core.files import Json, plain, read_jsonl, typed, write_jsonl
from matchbox.core.request import Message, Tool, ToolCall

# `empty`: it finished and was billed, but holds no text. `paused`: it waits for another turn, as
# after a tool call. `unknown`: the endpoint gave a finish reason that we do not know.
Ending = Literal["complete", "truncated", "refused", "empty", "paused", "unknown"]
# A reply that ended so and holds no final answer is unanswered, and never wrong.
INCONCLUSIVE = ("empty", "paused", "unknown")
Rate = Literal["standard", "batch", "flex"]
# The counts that a score totals.
TOKEN_COUNTS = ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens")


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0  # reasoning included
    reasoning_tokens: int = 0
    cached_tokens: int = 0  # a part of the input
    cache_write_tokens: int = 0  # another part of the input
    reported_usd: float | None = None  # the endpoint's own figure
    rate: Rate = "standard"
    cache_write_1h_tokens: int = 0  # a part of the cache writes
    web_searches: int = 0
    tier: str | None = None  # the service tier, if it is neither the standard one nor the rate
    speed: str | None = None  # if it is not the standard one
    # The day of the call, whose prices apply. Earlier releases kept no day, tier or speed.
    day: str | None = field(default=None, compare=False)


def total_usage(usages: Sequence[Usage | None]) -> Usage | None:
    """The counts of several calls together, or None if any call's are unknown.

    Price each call by itself, since a rate can depend on the size and the day of a call.
    """
    known = [usage for usage in usages if usage]
    if not known or len(known) < len(usages):
        return None
    counts = (*TOKEN_COUNTS, "cache_write_tokens", "cache_write_1h_tokens", "web_searches")
    totals: dict[str, Any] = {name: sum(getattr(u, name) for u in known) for name in counts}
    reported = [usage.reported_usd for usage in known if usage.reported_usd is not None]
    reported_usd = sum(reported) if len(reported) == len(known) else None
    return replace(known[-1], **totals, reported_usd=reported_usd)


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str = ""
    ending: Ending = "complete"
    finish_reason: str | None = None  # the endpoint's own word
    usage: Usage | None = None
    latency_s: float | None = None
    served_model: str | None = None
    time: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    # The turn in the API's own form, where the provider wants parts of it back verbatim.
    # Read it through `as_message`, since it may refer to `text` and `reasoning`.
    native: tuple[Json, ...] = ()

    @property
    def why_inconclusive(self) -> str:
        """Why a reply with an INCONCLUSIVE ending and no final answer is unanswered."""
        if self.ending == "empty":
            return "the reply was empty, though it was billed"
        if self.tool_calls:
            return "the reply ended with a tool call that nothing answered"
        if self.ending == "paused":
            return f"the reply paused with {self.finish_reason!r}, and was not continued"
        return f"the reply ended with {self.finish_reason!r}, a reason that matchbox does not know"

    def as_message(self) -> Message:
        """The assistant's turn, as a later request sends it back."""
        swaps = [(mark, text) for text, mark in self._marks()]
        native = (_swapped(part, swaps) for part in self.native)
        return Message("assistant", (self.text,), self.tool_calls, native=tuple(native))

    def without_repeats(self) -> "Reply":
        """The same reply, whose `native` refers to the text and reasoning that it would repeat."""
        swaps = [(text, mark) for text, mark in self._marks() if len(text) > len(str(mark))]
        return replace(self, native=tuple(_swapped(part, swaps) for part in self.native))

    def _marks(self) -> list[tuple[Any, Any]]:
        return [(self.text, {"$reply": "text"}), (self.reasoning, {"$reply": "reasoning"})]

    def to_json(self) -> Json:
        fields: Json = plain(self)
        return fields

    @classmethod
    def from_json(cls, fields: Json) -> "Reply":
        return typed(cls, fields)


def _swapped(value: Any, swaps: list[tuple[Any, Any]]) -> Any:
    """A copy of a JSON value with the second of each pair in place of the first, at any depth."""
    for old, new in swaps:
        if value == old:
            return new
    if isinstance(value, dict):
        return {name: _swapped(inner, swaps) for name, inner in value.items()}
    return [_swapped(inner, swaps) for inner in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class TranscriptEntry:
    """One message of a conversation, as results show it: with no signature or encrypted part."""

    role: Literal["user", "assistant", "tool"]
    text: str
    kind: Literal["problem", "feedback", "reprompt"] | None = None  # of a user's message
    pictures: tuple[str, ...] = ()  # in a file of results, as paths from the results folder
    tool_call_id: str | None = None  # the call that a tool's message answers
    tools: tuple[Tool, ...] = ()  # beside the problem: those that every turn offered
    # The rest are an assistant's.
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    ending: Ending | None = None
    usage: Usage | None = None
    latency_s: float | None = None
    request_key: str | None = None
    params: Json | None = None  # see Sample.params
    # Scoring fills these in: the last two for an answer that got feedback or a reprompt.
    cost_usd: float | None = None
    reason: str | None = None
    judge_reply: str | None = None

    def to_json(self) -> Json:
        """Without the fields that do not apply."""
        fields: Json = plain(self) | {"usage": self.usage and asdict(self.usage)}
        return {name: v for name, v in fields.items() if name == "text" or v or v in (0, {})}


@dataclass(frozen=True)
class Sample:
    """One repeat of one item: its reply, or why there is none."""

    id: str
    repeat: int = 0
    reply: Reply | None = None
    error: str | None = None
    key: str | None = None  # the request's key in the store
    task: str = ""
    # It was drawn with the first repeat's seed, or at temperature 0, so it is no second sample.
    may_be_copy: bool = False
    person: str | None = None  # who answered, in a row of people
    # From the item's own prompt on, and as far as it went. A plain entry has none.
    transcript: tuple[TranscriptEntry, ...] = ()
    out_of_turns: bool = False  # the conversation would have gone on, but for `max_turns`
    # The parameters that the reply was bought with, as results show them, where they are not the
    # entry's own: a later repeat has another seed, and `keep_finished` another token limit.
    params: Json | None = None

    @property
    def usages(self) -> list[Usage | None]:
        """Of each of the model's turns so far."""
        if self.transcript:
            return [entry.usage for entry in self.transcript if entry.role == "assistant"]
        return [self.reply.usage] if self.reply else []

    def relative_to(self, results: Path) -> "Sample":
        """With its pictures named from the results folder, so that the folder can be moved."""
        entries = (
            replace(entry, pictures=tuple(os.path.relpath(p, results) for p in entry.pictures))
            for entry in self.transcript
        )
        return replace(self, transcript=tuple(entries)) if self.transcript else self


def write_samples(path: Path, samples: Iterable[Sample]) -> None:
    """Signatures and encrypted reasoning stay in the store, since results are shared."""
    bare = (replace(s, reply=s.reply and replace(s.reply, native=())) for s in samples)
    write_jsonl(path, map(plain, bare))


def read_samples(paths: Iterable[Path]) -> Iterator[Sample]:
    for path in paths:
        yield from (typed(Sample, fields) for fields in read_jsonl(path))
