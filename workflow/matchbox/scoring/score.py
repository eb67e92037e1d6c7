"""Sum one row's records into its score file."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from math import fsum
from typing import get_args

from matchbox import __version__
from matchbox.core.files import Json
from matchbox.core.reply import Usage
from matchbox.core.verdict import Outcome
from matchbox.scoring.intervals import wilson
from matchbox.scoring.repeats import majority_vote, pass_at_k


def summarise(
    records: Sequence[Json],
    task: Json,
    row: Json,
    notes: Sequence[str] = (),
    same_answer: Callable[[str, str], bool] | None = None,
) -> Json:
    """`task` is from `describe_task`; `row` says who answered."""
    overall, slices, items = _tally(records), _slices(records), _by_item(records)
    total, correct, unanswered = overall["total"], overall["correct"], overall["unanswered"]
    group = "level" if "level" in slices else "subset"
    groups = {
        name.removeprefix("L") if group == "level" else name: tally
        for name, tally in slices[group].items()
    }
    outcomes = Counter(record["outcome"] for record in records)
    score = {
        **{key: overall[key] for key in ("total", "correct", "accuracy")},
        **{
            f"{group}_{key}": {name: tally[key] for name, tally in groups.items()}
            for key in ("total", "correct", "accuracy")
        },
        "outcomes": {outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        "unanswered": unanswered,
        "accuracy_bounds": [correct / total, (correct + unanswered) / total],
        "ci95": overall["ci95"],
        "model": row["name"],
        "provider": row.get("provider"),
        "kind": row["kind"],
        "items": len(items),
        "repeats": total // len(items),
        "slices": slices,
        **_spending(records),
        "notes": list(notes),
        "provenance": _provenance(records, task, row),
    }
    if total > len(items):
        score["pass_at_k"] = pass_at_k(_hits(items))
        if same_answer:
            score["majority_vote"] = majority_vote(items, same_answer)
    return score


def _by_item(records: Sequence[Json]) -> list[list[Json]]:
    items: dict[str, list[Json]] = {}
    for record in records:
        items.setdefault(record["id"], []).append(record)
    return list(items.values())


def _hits(items: list[list[Json]]) -> list[list[bool]]:
    return [[record["outcome"] == "correct" for record in item] for item in items]


def _tally(records: Sequence[Json]) -> Json:
    outcomes = Counter(record["outcome"] for record in records)
    return {
        "total": len(records),
        "correct": outcomes["correct"],
        "accuracy": outcomes["correct"] / len(records),
        "unanswered": outcomes["unanswered"],
        "ci95": list(wilson(_hits(_by_item(records)))),
    }


def _slices(records: Sequence[Json]) -> dict[str, dict[str, Json]]:
    slices: dict[str, dict[str, list[Json]]] = {}
    for record in records:
        for name, value in record["slices"].items():
            slices.setdefault(name, {}).setdefault(value, []).append(record)
    return {
        # Subsets are months, which stay in the order of their source.
        name: {v: _tally(values[v]) for v in (values if name == "subset" else sorted(values))}
        for name, values in slices.items()
    }


def _spending(records: Sequence[Json]) -> Json:
    usages = [Usage(**record["usage"]) for record in records if record["usage"]]
    costs = [record["cost_usd"] for record in records if record["cost_usd"] is not None]
    return {
        "tokens": asdict(sum(usages, Usage())) if usages else None,
        "cost_usd": fsum(costs) if costs else None,
    }


def _provenance(records: Sequence[Json], task: Json, row: Json) -> Json:
    times = [record["answered_at"] for record in records if record["answered_at"]]
    return {
        **task,
        **{key: row.get(key) for key in ("endpoint", "api", "model", "params", "imported_from")},
        "served_models": sorted({record["served_model"] for record in records} - {None}),
        "first_answer": min(times, default=None),
        "last_answer": max(times, default=None),
        "matchbox_version": __version__,
    }
