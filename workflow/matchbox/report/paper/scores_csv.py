"""A leaderboard as one unrounded value a cell, for a spreadsheet or a plot of one's own."""

from collections.abc import Iterator

from matchbox.core.files import Json
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.scoring.row import Row


def score_lines(board: Leaderboard) -> list[Json]:
    lines = [dict(_line(board, row)) for row in board.rows]
    if people := board.reference:
        counts = {"accuracy": people.accuracy, "correct": people.correct, "total": people.total}
        groups = {f"{board.grouping}={group}": share for group, share in people.groups.items()}
        lines.append({"model": people.name, "kind": "published reference", **counts, **groups})
    return lines


def _line(board: Leaderboard, row: Row) -> Iterator[tuple[str, object]]:
    series = row.provenance.get("series") or {}
    yield from {"model": row.model, "provider": row.provider, "kind": row.kind}.items()
    yield "variant", "; ".join(board.variants.differences[row.model])
    yield "rank", row.rank
    yield from zip(("rank_best", "rank_worst"), row.rank_range or (None, None), strict=True)
    yield "accuracy", row.accuracy
    yield from zip(("ci95_low", "ci95_high"), row.ci95, strict=True)
    yield "accuracy_upper_bound", row.accuracy_bounds[1]
    yield from {"total": row.total, **row.outcomes, "rule_correct": row.rule_correct}.items()
    yield "repeats", row.repeats
    yield "pass_at_repeats", row.pass_at_k.get(str(row.repeats))
    yield from {"majority_vote": row.majority_vote, "cost_usd": row.cost_usd}.items()
    yield from {"series": series.get("name"), "step": series.get("step")}.items()
    for name, tallies in row.slices.items():
        yield from ((f"{name}={value}", tally["accuracy"]) for value, tally in tallies.items())
