"""The last word on an answer: an override outranks the judge, and the judge the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

from matchbox.benchmarks.choice_order import in_source_order
from matchbox.config.public import without_ids
from matchbox.core.files import Json, read_json, typed
from matchbox.core.reasoning import split_reasoning
from matchbox.core.reply import Ending, Sample
from matchbox.core.verdict import Outcome
from matchbox.core.wording import one_line
from matchbox.graders.closing import Doubt, read_closing
from matchbox.graders.judge import Opinion, read_opinion
from matchbox.graders.overrides import Key, Override, override_key
from matchbox.scoring.records import Record, cost_usd

When = Literal["undecided", "rejected"]


class Unfinished(NamedTuple):
    """Why a stored reply of the judge's holds no verdict, and how to get one."""

    cause: str
    advice: str


_REASK = "These replies are stored. To ask again, run `matchbox reask --{}`."
_UNFINISHED: dict[Ending, Unfinished] = {
    "truncated": Unfinished(
        "the judge's reply reached the token limit",
        "Raise the judge's token limit; with `keep_finished: true`, only these are asked again.",
    ),
    "refused": Unfinished(
        "the judge declined, or its reply was filtered",
        "Decide these yourself with `matchbox review`, or use another judge.",
    ),
    "complete": Unfinished("the judge's reply was all reasoning", _REASK.format("only-reasoning")),
    "empty": Unfinished("the judge's reply was empty", _REASK.format("unanswered")),
    "paused": Unfinished("the judge's reply paused", _REASK.format("unanswered")),
    "unknown": Unfinished("the judge's reply ended in an unknown way", _REASK.format("unknown")),
}
ADVICE_BY_REMARK = dict(_UNFINISHED.values())


class Case(NamedTuple):
    """One distinct answer to one item, which the judge sees once for all models."""

    task: str
    id: str  # the item's, then the order of its choices if they were shuffled
    answer: str

    @classmethod
    def of(cls, task: str, record: Record) -> Self:
        order = "".join(record.item.fields.get("choice_order", ()))
        id = f"{record.item.id} ({order})" if order else record.item.id
        return cls(task, id, record.extracted or "")


@dataclass(frozen=True)
class Judgement:
    """What the judge made of one case."""

    task: str
    id: str
    answer: str
    opinion: Opinion = "unsure"
    remark: str = ""  # why there is no opinion, if there is none
    unreached: bool = False  # the judge was to be asked, and no finished reply came
    reply: str | None = None
    model: str | None = None
    request_key: str | None = None
    cost_usd: float | None = None
    prompt: str | None = None
    params: Json | None = None  # see Sample.params

    @classmethod
    def of(cls, case: Case, sample: Sample | None, name: str, price: Json | None) -> Self:
        """`name` is the judge's entry, which stands in where the provider names no model."""
        if sample is None or (reply := sample.reply) is None:
            cause = (sample and sample.error) or "it was not asked"
            remark = f"the judge was not reached: {without_ids(cause)}"
            return cls(*case, remark=remark, unreached=True)
        opinion = read_opinion(reply.text) if reply.ending in ("complete", "unknown") else "unsure"
        # Only a judge that finished its reply can be said to be unsure.
        unfinished = opinion == "unsure" and (reply.ending != "complete" or not reply.text.strip())
        return cls(
            *case,
            opinion,
            _UNFINISHED[reply.ending].cause if unfinished else "the judge gave no clear verdict",
            unreached=unfinished,
            reply=reply.text,
            model=reply.served_model or name,
            request_key=sample.key,
            params=sample.params,
            cost_usd=cost_usd(reply.usage, price),
        )


def read_judgements(path: Path) -> list[Judgement]:
    return typed(list[Judgement], read_json(path))


def key_of(task: str, record: Record) -> Key | None:
    """What an override names. None where nothing was read from the reply."""
    if not record.extracted:
        return None
    return override_key(task, record.item.id, in_source_order(record.item, record.extracted))


def is_in_doubt(record: Record) -> bool:
    """Whether the rules read an answer and left it open: undecided, or clear but with no box."""
    return record.outcome in ("undecided", "no_answer") and bool(record.extracted)


def goes_to_judge(record: Record, when: When) -> bool:
    is_rejected = when == "rejected" and record.outcome == "wrong" and bool(record.extracted)
    return is_rejected or is_in_doubt(record)


@dataclass(frozen=True)
class Corrections:
    overrides: Mapping[Key, Override]
    judgements: Mapping[tuple[str, str, str], Judgement]  # by case

    def apply(self, task: str, record: Record) -> Record:
        """Answers that got feedback are corrected too, and so count as a plain row's do."""
        corrected = self._corrected(task, record)
        if not record.outcome_by_turn:
            return corrected
        return corrected.with_earlier(self._corrected(task, each) for each in record.earlier)

    def _corrected(self, task: str, record: Record) -> Record:
        if not record.extracted:
            return record
        if found := self.override_for(task, record):
            answer, override = found
            note = f": {one_line(override.note)}" if override.note else ""
            record = replace(record, extracted=answer)
            return _overruled(record, "override", override.correct, f"an override{note}")
        judgement = self.judgements.get(Case.of(task, record))
        # A cut-off reply can hold the same text as a judged one.
        if judgement is None or not goes_to_judge(record, "rejected"):
            return record
        record = replace(
            record,
            judge_reply=judgement.reply,
            judge_model=judgement.model,
            judge_prompt=judgement.prompt,
            judge_params=judgement.params,
            judge_request_key=judgement.request_key,
            unjudged=judgement.unreached,
        )
        if judgement.opinion == "unsure":
            return replace(record, reason=f"{record.reason}; {judgement.remark}")
        return _overruled(record, "judge", judgement.opinion == "correct", "the judge")

    def override_for(self, task: str, record: Record) -> tuple[str, Override] | None:
        """The line that applies to this record, with the answer as that line names it."""
        if (key := key_of(task, record)) is None or key[:2] not in self._items:
            return None
        if override := self.overrides.get(key):
            return record.extracted or "", override
        for answer, may_accept in _shorter_names(record):
            override = self.overrides.get(key_of(task, replace(record, extracted=answer)) or key)
            if override and (may_accept or not override.correct):
                return answer, override
        return None

    @cached_property
    def _items(self) -> set[tuple[str, str]]:
        return {key[:2] for key in self.overrides}


def _shorter_names(record: Record) -> list[tuple[str, bool]]:
    """An answer that is a passage may be named by its box, or with no box by its last line.

    With each name comes whether it may accept the answer: a box that the reply took back may not.
    """
    reply = split_reasoning(record.response_raw or "")[1].strip()
    if closing := read_closing(reply):
        stands = closing.doubt not in (Doubt.DENIED, Doubt.WITHDRAWN)
        return [(closing.answer, stands)] if closing.doubt else []
    last_line = reply.rpartition("\n")[2]
    # A closing code fence or brace ends many different replies.
    is_answer = record.extracted == reply and any(map(str.isalnum, last_line))
    return [(last_line, True)] if is_answer else []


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
