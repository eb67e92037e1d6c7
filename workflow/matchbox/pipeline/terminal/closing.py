"""The summary that ends a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import fsum
from pathlib import Path

from matchbox.core.files import Json
from matchbox.core.progress import Progress, Shortfall
from matchbox.core.wording import counted, dollars
from matchbox.report.tables.terminal import score_table

_CAUSES_SHOWN = 3


def summary(
    scores: Sequence[Json], jobs: Sequence[Progress], gaps: Sequence[Shortfall], results: Path
) -> str:
    blocks = [score_table(scores), _cost(scores, jobs), incomplete(gaps) if gaps else ""]
    return "\n\n".join([*filter(None, blocks), f"The report is {results / 'report.html'}"])


def interrupted(jobs: Sequence[Progress], store: Path) -> str:
    kept = counted(sum(job.done for job in jobs), "new answer")
    spent = f" {_spend(jobs)}" if _spend(jobs) else ""
    return (
        f"Stopped. Kept in {store}: {kept}, and all that came before.{spent}\n"
        "Run the same command to go on: only what is missing is asked."
    )


def incomplete(gaps: Iterable[Shortfall]) -> str:
    by_model: dict[str, list[Shortfall]] = {}
    for gap in sorted(gaps, key=lambda gap: (gap.model, gap.task, gap.cause)):
        by_model.setdefault(gap.model, []).append(gap)
    lines = ["Incomplete: some items are unanswered. Every result was written, and shows them."]
    return "\n".join([*lines, *(line for own in by_model.values() for line in _model_gaps(own))])


def _model_gaps(gaps: Sequence[Shortfall]) -> Iterator[str]:
    tasks: Counter[str] = Counter()
    causes: Counter[tuple[str, str]] = Counter()
    for gap in gaps:
        tasks[gap.task] += gap.count
        causes[gap.cause, gap.advice] += gap.count
    per_task = ", ".join(f"{count} in {task}" for task, count in tasks.items())
    yield f"  {gaps[0].model}: {tasks.total()} unanswered ({per_task})"
    for (cause, advice), count in causes.most_common(_CAUSES_SHOWN):
        yield from (f"    {count} x {cause}", f"      {advice}")
    if len(causes) > _CAUSES_SHOWN:
        yield f"    and {len(causes) - _CAUSES_SHOWN} more causes: see its records' `error`"


def _cost(scores: Sequence[Json], jobs: Sequence[Progress]) -> str:
    asked = [score for score in scores if score["kind"] == "model"]
    if not asked and not jobs:
        return "Total cost: nothing, as no model was asked."
    costs = [score["cost_usd"] for score in asked if score["cost_usd"] is not None]
    unpriced = dict.fromkeys(s["model"] for s in asked if s["cost_usd"] is None and s["tokens"])
    total = f"{dollars(fsum(costs))} for the answers behind these scores" if costs else "unknown"
    if unpriced:
        total += f"{', without' if costs else '; set `price` for'} {', '.join(unpriced)}"
        total += " (no `price`)" if costs else ""
    return f"Total cost: {total}. {_spend(jobs) if jobs else 'This run made no call.'}".rstrip()


def _spend(jobs: Sequence[Progress]) -> str:
    known = [job.spent_usd for job in jobs if job.spent_usd is not None]
    unsure = fsum(job.unconfirmed_usd for job in jobs)
    more = f", and up to {dollars(unsure)} on calls that were cut off" if unsure else ""
    return f"This run spent {dollars(fsum(known))}{more}." if known else ""
