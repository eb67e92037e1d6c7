"""The summary that ends an incomplete run."""

from collections import Counter
from collections.abc import Iterable

from matchbox.core.progress import Shortfall

EXIT_INCOMPLETE = 3
_CAUSES_SHOWN = 3


def summary(shortfalls: Iterable[Shortfall]) -> str:
    by_model: dict[str, list[Shortfall]] = {}
    for shortfall in shortfalls:
        by_model.setdefault(shortfall.model, []).append(shortfall)
    lines = ["Incomplete: some items are unanswered. Every result was written, and shows them."]
    for model, gaps in sorted(by_model.items()):
        tasks: Counter[str] = Counter()
        causes: Counter[tuple[str, str]] = Counter()
        for gap in gaps:
            tasks[gap.task] += gap.count
            causes[gap.cause, gap.advice] += gap.count
        per_task = ", ".join(f"{count} in {task}" for task, count in sorted(tasks.items()))
        lines.append(f"  {model}: {tasks.total()} unanswered ({per_task})")
        for (cause, advice), count in causes.most_common(_CAUSES_SHOWN):
            lines += [f"    {count} x {cause}", f"      {advice}"]
        if len(causes) > _CAUSES_SHOWN:
            lines.append(
                f"    and {len(causes) - _CAUSES_SHOWN} more causes: see its records' `error`"
            )
    return "\n".join(lines)
