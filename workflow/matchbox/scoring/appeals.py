"""The last word on an answer: an override outranks the judge, and the judge the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from matchbox.core.files import Json, read_json, typed
from matchbox.core.reply import Sample
from matchbox.core.verdict import Outcome
from matchbox.core.wording import one_line
from matchbox.graders.judge import Opinion, read_opinion
from matchbox.graders.overrides import Key, Override, override_key
from matchbox.scoring.records import Record, cost_usd

When = Literal["undecided", "rejected"]
_LONGEST_REPLY_KEPT = 4000


@dataclass(frozen=True)
class Ruling:
    """What the judge made of one answer to one item."""

    task: str
    id: str
    answer: str
    opinion: Opinion
    remark: str  # why there is no opinion, if there is none
    reply: str | None = None
    request_key: str | None = None
    cost_usd: float | None = None

    @classmethod
    def of(cls, task: str, id: str, answer: str, sample: Sample | None, price: Json | None) -> Self:
        """With no `sample`, the answer was not fit to be shown."""
        if sample is None:
            remark = "it was not shown to the judge, as it is too long or speaks to one"
            return cls(task, id, answer, "unsure", remark)
        if (reply := sample.reply) is None:
            return cls(task, id, answer, "unsure", f"the judge was not reached: {sample.error}")
        whole = reply.ending in ("complete", "unknown")
        return cls(
            task,
            id,
            answer,
            read_opinion(reply.text) if whole else "unsure",
            "the judge gave no clear verdict" if whole else f"the judge's reply was {reply.ending}",
            reply.text[-_LONGEST_REPLY_KEPT:],
            sample.key,
            cost_usd(reply.usage, price),
        )


def read_rulings(path: Path) -> list[Ruling]:
    return typed(list[Ruling], read_json(path))


def key_of(task: str, record: Record) -> Key | None:
    """None where nothing was read from the reply."""
    return override_key(task, record.item.id, record.extracted) if record.extracted else None


def goes_to_judge(record: Record, when: When) -> bool:
    doubted = ("undecided", "wrong") if when == "rejected" else ("undecided",)
    return record.outcome in doubted and bool(record.extracted)


@dataclass(frozen=True)
class Appeals:
    overrides: Mapping[Key, Override]
    rulings: Mapping[tuple[str, str, str], Ruling]  # by task, id and the answer as it stands

    def hear(self, task: str, record: Record) -> Record:
        if (key := key_of(task, record)) is None:
            return record
        if override := self.overrides.get(key):
            note = f": {one_line(override.note)}" if override.note else ""
            return _overruled(record, "override", override.correct, f"an override{note}")
        ruling = self.rulings.get((task, record.item.id, record.extracted or ""))
        if ruling is None:
            return record
        record = replace(record, judge_reply=ruling.reply, judge_request_key=ruling.request_key)
        if ruling.opinion == "unsure":
            return replace(record, reason=f"{record.reason}; {ruling.remark}")
        return _overruled(record, "judge", ruling.opinion == "correct", "the judge")


def _overruled(
    record: Record, by: Literal["judge", "override"], correct: bool, source: str
) -> Record:
    outcome: Outcome = "correct" if correct else "wrong"
    if not correct and record.outcome not in ("correct", "undecided"):
        outcome = record.outcome  # the rules say better what is wrong with it
    reason = f"{'accepted' if correct else 'rejected'} by {source} (the rules: {record.reason})"
    return replace(
        record, outcome=outcome, reason=reason, verdict_by=by, rule_outcome=record.outcome
    )
