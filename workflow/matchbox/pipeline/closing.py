"""The summary that ends a run."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import fsum
from pathlib import Path

from matchbox.core.files import Json
from matchbox.core.progress import Progress, Unanswered
from matchbox.core.wording import counted, dollars
from matchbox.report.tables.terminal import score_table

_CAUSES_SHOWN = 3


def summary(
    scores: Sequence[Json],
    models_usd: float | None,
    judge_costs: Collection[float | None],
    jobs: Sequence[Progress],
    gaps: Sequence[Unanswered],
    results: Path,
) -> str:
    cost = _cost(scores, models_usd, judge_costs, jobs)
    blocks = [score_table(scores, results), cost, incomplete(gaps) if gaps else ""]
    return "\n\n".join([*filter(None, blocks), f"The report is {results / 'report.html'}"])


def total_usd(rows: Iterable[dict[str, float]]) -> float | None:
    """Each row gives its answers' costs by key. An answer that rows share was paid for once."""
    costs = {key: usd for row in rows for key, usd in row.items()}
    return fsum(costs.values()) if costs else None


def interrupted(jobs: Sequence[Progress], store: Path) -> str:
    return (
        f"Stopped. {_kept(jobs, store)}\n"
        "Run the same command to go on: only what is missing is asked."
    )


def failed(jobs: Sequence[Progress], store: Path) -> str:
    """A job that fails holds up only what depends on it, so others may have bought answers."""
    return (
        f"A job failed, and the others went on. {_kept(jobs, store)}\n"
        "The report and the overall tables are not up to date. Mend the cause and run again: only "
        "what is missing is asked."
    )


def _kept(jobs: Sequence[Progress], store: Path) -> str:
    kept = counted(sum(job.done for job in jobs), "new answer")
    return f"Kept in {store}: {kept}, and all that came before. {_spend(jobs)}".rstrip()


def incomplete(gaps: Iterable[Unanswered]) -> str:
    by_model: dict[str, list[Unanswered]] = {}
    for gap in sorted(gaps, key=lambda gap: (gap.model, gap.task, gap.cause)):
        by_model.setdefault(gap.model, []).append(gap)
    lines = ["Incomplete: some items are unanswered. Every result was written, and shows them."]
    advised: set[tuple[str, str]] = set()
    for own in by_model.values():
        lines += _model_gaps(own, advised)
    return "\n".join(lines)


def _model_gaps(gaps: Sequence[Unanswered], advised: set[tuple[str, str]]) -> Iterator[str]:
    """Advice is given once, however many rows it is for, and whatever a budget stood at."""
    tasks: Counter[str] = Counter()
    causes: Counter[tuple[str, str]] = Counter()
    advice = {}
    for gap in gaps:
        tasks[gap.task] += gap.count
        causes[kind := (gap.cause, gap.advice.partition(". So far ")[0])] += gap.count
        advice[kind] = gap.advice
    per_task = ", ".join(f"{count} in {task}" for task, count in tasks.items())
    yield f"  {gaps[0].model}: {tasks.total()} unanswered ({per_task})"
    for kind, count in causes.most_common(_CAUSES_SHOWN):
        yield f"    {count} x {kind[0]}"
        if kind not in advised:
            advised.add(kind)
            yield f"      {advice[kind]}"
    if len(causes) > _CAUSES_SHOWN:
        yield f"    and {len(causes) - _CAUSES_SHOWN} more causes: see its records' `error`"


def _cost(
    scores: Sequence[Json],
    models_usd: float | None,
    judge_costs: Collection[float | None],
    jobs: Sequence[Progress],
) -> str:
    asked = [score for score in scores if score["kind"] == "model"]
    if not (asked or jobs or judge_costs):
        return "Total cost: nothing, as no model was asked."
    names = dict.fromkeys(score["model"] for score in asked if score["unpriced"])
    unpriced = ", ".join([*names, *["the judge"] * (None in judge_costs)])
    judge_usd = fsum(filter(None, judge_costs))
    is_known = models_usd is not None or judge_usd
    at_least = "at least " if unpriced else ""
    total = at_least + dollars((models_usd or 0) + judge_usd) if is_known else "unknown"
    parts = [
        f"Total cost: {total}.",
        f"Of that, the judge: {dollars(judge_usd)}." if judge_usd else "",
        f"Not counted, for want of a price or of token counts: {unpriced}." if unpriced else "",
        _spend(jobs) if jobs else "This run made no call.",
    ]
    return " ".join(filter(None, parts))


def _spend(jobs: Sequence[Progress]) -> str:
    known = [job.spent_usd for job in jobs if job.spent_usd is not None]
    unsure = fsum(job.unconfirmed_usd for job in jobs)
    more = f", and up to {dollars(unsure)} on calls whose bill is unknown" if unsure else ""
    return f"This run spent {dollars(fsum(known))}{more}." if known else ""
