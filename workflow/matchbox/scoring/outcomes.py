"""Give each sample its outcome. How a reply ended is settled before any grader sees it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import fsum

from matchbox.config.public import without_ids
from matchbox.core.reply import INCONCLUSIVE, Reply, Sample, total_usage
from matchbox.core.task import Item, Task
from matchbox.core.verdict import Verdict
from matchbox.graders.final_box import last_box
from matchbox.models.apis.endings import ONLY_REASONING, is_only_reasoning
from matchbox.scoring.provenance import ModelInfo
from matchbox.scoring.records import Record, cost_usd

Grade = Callable[[Item, str], Verdict]

# These rules can tell a finished box from a fragment. Others take any text for an answer.
_RULES_THAT_READ_A_BOX = ("equivalence", "choice", "board", "published", "transcription")


@dataclass(frozen=True)
class Grader:
    """Turns one row's samples of one task into records."""

    task: Task
    model_info: ModelInfo
    grade: Grade

    def record(self, item: Item, sample: Sample) -> Record:
        record = self._of_last_reply(item, sample)
        return self._with_conversation(record, sample) if sample.transcript else record

    def _with_conversation(self, record: Record, sample: Sample) -> Record:
        """The verdict stays the last reply's. Tokens, cost and time become those of all turns."""
        price = self.model_info.price
        transcript = tuple(replace(e, cost_usd=cost_usd(e.usage, price)) for e in sample.transcript)
        replies = [entry for entry in transcript if entry.role == "assistant"]
        record = replace(
            record,
            transcript=transcript,
            usage=total_usage(sample.usages),
            cost_usd=_total([reply.cost_usd for reply in replies]),
            latency_s=_total([reply.latency_s for reply in replies]),
        )
        if not self.model_info.feedback:
            return record
        earlier = (
            Sample(sample.id, sample.repeat, Reply(e.text, e.reasoning, e.ending or "complete"))
            for e in (transcript[place] for place in record.earlier_tries)
        )
        return record.with_earlier(self._of_last_reply(record.item, each) for each in earlier)

    def _of_last_reply(self, item: Item, sample: Sample) -> Record:
        if sample.error:
            sample = replace(sample, error=without_ids(sample.error))
        verdict = self.verdict(item, sample)
        reply = sample.reply or Reply("")
        failed = sample.reply and verdict.outcome == "unanswered"
        return Record(
            item,
            self.model_info.name,
            reply.text if sample.reply else None,
            verdict.outcome,
            verdict.reason,
            verdict.answer,
            sample.repeat,
            error=sample.error or (reply.why_inconclusive if failed else None),
            reasoning=reply.reasoning or None,
            finish_reason=reply.finish_reason,
            usage=reply.usage,
            cost_usd=cost_usd(reply.usage, self.model_info.price),
            latency_s=reply.latency_s,
            served_model=reply.served_model,
            answered_at=reply.time,
            request_key=sample.key,
            temperature=(self.model_info.params or {}).get("temperature"),
            diagnosis=None if verdict.correct else verdict.diagnosis,
            may_be_copy=sample.may_be_copy,
            request_params=sample.params,
            person=sample.person,
            turns=len(sample.usages) if self.model_info.kind == "model" else None,
        )

    def verdict(self, item: Item, sample: Sample) -> Verdict:
        reply = sample.reply
        if reply is None:
            cause = sample.error or "there is no record"
            return Verdict("unanswered", f"No reply was had: {cause}")
        if sample.out_of_turns:
            return Verdict("truncated", "The conversation used up `max_turns` before it ended.")
        if reply.ending == "refused":
            return Verdict("refused", "The model declined, or its reply was filtered.")
        if reply.ending == "truncated":
            cut = Verdict("truncated", "The reply reached the token limit before it was finished.")
            return self._unless_right(item, reply, cut)
        if sample.error:
            failed = Verdict("unanswered", f"No whole reply was had: {sample.error}")
            return self._unless_right(item, reply, failed)
        if reply.ending in INCONCLUSIVE:
            return self._inconclusive(item, reply)
        if is_only_reasoning(reply):
            return Verdict("no_answer", ONLY_REASONING)
        return self.grade(item, reply.text)

    def _unless_right(self, item: Item, reply: Reply, unfinished: Verdict) -> Verdict:
        """A finished box that is right earns its point, as it does in published scores.

        Any other box is not called wrong, since the model had not finished.
        """
        if self.task.scoring not in _RULES_THAT_READ_A_BOX or "boxed" not in reply.text:
            return unfinished
        verdict = self.grade(item, reply.text)
        if verdict.correct:
            return verdict if self._rests_on_its_box(item, reply.text) else unfinished
        if verdict.outcome == "no_answer":
            return unfinished
        reason = f"{unfinished.reason} Its last box earns no point: {verdict.reason}"
        return replace(unfinished, reason=reason, answer=verdict.answer)

    def _rests_on_its_box(self, item: Item, text: str) -> bool:
        """A choice is also read from prose, and so is an imported answer that needed no box."""
        box = last_box(text)
        if self.task.scoring == "choice" or "choices" in item.fields:
            return bool(box) and self.grade(item, f"\\boxed{{{box}}}").correct
        return bool(box) or self.task.scoring != "equivalence"

    def _inconclusive(self, item: Item, reply: Reply) -> Verdict:
        """We cannot tell whether the reply is whole, so it counts if it holds a final answer."""
        if reply.text.strip():
            verdict = self.grade(item, reply.text)
            states_one = self.task.scoring in _RULES_THAT_READ_A_BOX or "boxed" in reply.text
            if verdict.correct or (states_one and verdict.outcome != "no_answer"):
                return verdict
        return Verdict("unanswered", f"No final answer was had: {reply.why_inconclusive}.")


def _total(amounts: list[float | None]) -> float | None:
    """None unless all are known."""
    return fsum(filter(None, amounts)) if amounts and None not in amounts else None
