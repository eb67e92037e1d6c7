"""Join items to replies, and give each sample one outcome."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from matchbox.core.files import Json
from matchbox.core.reply import Reply, Sample
from matchbox.core.verdict import Verdict


@dataclass(frozen=True)
class Item:
    """What scoring needs of a puzzle or a problem."""

    id: str
    fields: Json
    slices: dict[str, str]
    grade: Callable[[str], Verdict]


def score_records(
    items: Sequence[Item], samples: Iterable[Sample], repeats: int, row: Json
) -> list[Json]:
    """One record for each repeat of each item, whether or not a sample came for it."""
    found = {(sample.id, sample.repeat): sample for sample in samples}
    return [
        _record(item, found.get((item.id, repeat)) or Sample(item.id, repeat), row)
        for item in items
        for repeat in range(repeats)
    ]


def _judge(item: Item, sample: Sample) -> Verdict:
    reply = sample.reply
    if reply is None:
        return Verdict("unanswered", f"No reply was had: {sample.error or 'there is no record'}")
    if reply.ending == "refused":
        return Verdict("refused", "The model declined, or its reply was filtered.")
    verdict = item.grade(reply.text)
    if reply.ending == "truncated" and verdict.outcome == "no_answer":
        return Verdict("truncated", "The reply reached the token limit with no answer.")
    return verdict


def _record(item: Item, sample: Sample, row: Json) -> Json:
    verdict = _judge(item, sample)
    reply = sample.reply or Reply("")
    params, price = row.get("params") or {}, row.get("price")
    return {
        **item.fields,
        "model": row["name"],
        **({"temperature": params["temperature"]} if "temperature" in params else {}),
        "response_raw": sample.reply and reply.text,
        "outcome": verdict.outcome,
        "reason": verdict.reason,
        "extracted": verdict.answer,
        "repeat": sample.repeat,
        "slices": item.slices,
        "error": sample.error,
        "reasoning": reply.reasoning or None,
        "finish_reason": reply.finish_reason,
        "usage": reply.usage and vars(reply.usage),
        "cost_usd": reply.usage.cost_usd(price) if reply.usage and price else None,
        "latency_s": reply.latency_s,
        "served_model": reply.served_model,
        "answered_at": reply.time,
        "request_key": sample.key,
    }
