"""One item's turns with a model: a short loop over `generate`.

Every reply and every tool result is stored, and the loop decides by nothing else. So running it
again replays the conversation with no call, and goes on from where it stopped.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from matchbox.config.model import Model
from matchbox.config.sandbox import SandboxSettings
from matchbox.core.reply import Reply, TranscriptEntry
from matchbox.core.request import Message, Request, Tool
from matchbox.core.verdict import REJECTED, Outcome
from matchbox.models.generate import Session
from matchbox.models.store.answers import Lookup

if TYPE_CHECKING:
    from matchbox.models.sandbox.python_tool import PythonTool


class FollowUps(Protocol):
    """What the loop asks of a benchmark. `request` is the item's first."""

    def outcome(self, task: str, request: Request, reply: Reply) -> Outcome:
        """By the rules alone."""

    def feedback(self, task: str, request: Request, reply: Reply) -> Message:
        """What a model is told of an answer that the rules reject."""

    def reprompt(self, task: str, request: Request) -> Message:
        """How a model is asked for the final answer that its reply lacks."""


@dataclass
class Transcript:
    """What has been said so far. It outlives a conversation that is cut short."""

    entries: list[TranscriptEntry] = field(default_factory=list)
    out_of_turns: bool = False

    def count(self, kind: str) -> int:
        return sum(entry.kind == kind for entry in self.entries)

    def add(
        self,
        message: Message,
        kind: Literal["problem", "feedback", "reprompt"] | None = None,
        tools: tuple[Tool, ...] = (),
    ) -> None:
        pictures = tuple(picture.path for picture in message.pictures)
        said = message.role, message.text, kind, pictures, message.tool_call_id
        self.entries.append(TranscriptEntry(*said, tools))

    def add_reply(self, reply: Reply, lookup: Lookup) -> None:
        shown = ("reasoning", "tool_calls", "ending", "usage", "latency_s")
        fields = {name: getattr(reply, name) for name in shown}
        fields |= {"request_key": lookup.key, "params": lookup.params}
        self.entries.append(TranscriptEntry("assistant", reply.text, **fields))


class Conversation:
    """How one entry of `models` converses. A plain entry's conversation is its first turn."""

    def __init__(
        self,
        model: Model,
        follow_ups: FollowUps | None = None,
        sandbox: SandboxSettings | None = None,
        private: Sequence[Path] = (),
    ) -> None:
        """`private` are the study's folders, which the sandbox must not show."""
        assert follow_ups or not model.has_follow_ups
        self._model = model
        self._follow_ups = follow_ups
        self._tool: PythonTool | None = None
        if model.tools:
            from matchbox.models.sandbox import python_tool

            self._tool = python_tool.PythonTool(sandbox or SandboxSettings(), private)

    def opening(self, request: Request) -> Request:
        """An item's first request, as it is sent."""
        return replace(request, tools=(self._tool.offer(request),)) if self._tool else request

    async def check(self) -> None:
        """Raises if a turn that is bought now could not be followed up."""
        if self._tool:
            await self._tool.check()

    async def run(
        self, session: Session, task: str, opening: Request, transcript: Transcript
    ) -> Reply:
        """The last reply. Where a turn cannot be had, NoAnswer passes through."""
        request = opening
        transcript.add(opening.messages[-1], "problem", opening.tools)
        for turn in range(1, self._model.max_turns + 1):
            reply = await session.generate(request)
            transcript.add_reply(reply, session.lookups[-1])
            waits_for_tool = self._tool and _waits_for_tool(reply)
            kind = self._follow_up(task, opening, reply, transcript)
            if not (waits_for_tool or kind):
                break
            if turn == self._model.max_turns:
                transcript.out_of_turns = True
                break
            if kind:
                said = [self._message(kind, task, opening, reply)]
            else:  # after `pause_turn` there is no call, and the reply goes back alone
                said = await self._results(session, opening, reply)
            for message in said:
                transcript.add(message, kind)
            request = replace(request, messages=(*request.messages, reply.as_message(), *said))
        return reply

    async def _results(self, session: Session, opening: Request, reply: Reply) -> list[Message]:
        assert self._tool
        results = []
        for number, call in enumerate(reply.tool_calls):
            run = partial(self._tool.answer, call, number, opening)
            result = await session.tool_result(str(number), run)
            results.append(Message("tool", (result["output"],), tool_call_id=call.id))
        return results

    def _follow_up(
        self, task: str, opening: Request, reply: Reply, transcript: Transcript
    ) -> Literal["feedback", "reprompt"] | None:
        may_retry = transcript.count("feedback") < self._model.feedback
        may_reprompt = self._model.reprompt and not transcript.count("reprompt")
        if not self._follow_ups or not (may_retry or may_reprompt) or reply.ending == "paused":
            return None
        outcome = self._follow_ups.outcome(task, opening, reply)
        if may_retry and outcome in REJECTED:
            return "feedback"
        return "reprompt" if may_reprompt and outcome == "no_answer" else None

    def _message(self, kind: str, task: str, opening: Request, reply: Reply) -> Message:
        assert self._follow_ups
        if kind == "feedback":
            return self._follow_ups.feedback(task, opening, reply)
        return self._follow_ups.reprompt(task, opening)


def _waits_for_tool(reply: Reply) -> bool:
    """Some servers end a reply with `tool_calls` and give none. Sending it back would not help."""
    is_resumable = bool(reply.tool_calls) or reply.finish_reason == "pause_turn"
    return reply.ending == "paused" and is_resumable
