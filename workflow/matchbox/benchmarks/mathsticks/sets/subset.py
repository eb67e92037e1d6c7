"""From the pool to the puzzles that models are asked."""

from collections import defaultdict
from collections.abc import Sequence

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.benchmarks.mathsticks.sets.criteria import Criteria, fill_slots, in_turns, stock_of
from matchbox.benchmarks.mathsticks.sets.source import Kind
from matchbox.core.errors import MatchboxError


def select(
    pool: Sequence[Puzzle], kind: Kind, criteria: Criteria, seed: int, per_level: int | None
) -> list[Puzzle]:
    """In an order in which `limit` keeps the balance."""
    if kind == "release" and per_level and not criteria:
        return release.draw_subset(pool, seed, per_level)
    if kind == "release":
        pool = release.public_first(pool, seed)
    admitted = [puzzle for puzzle in pool if criteria.admits(puzzle.slices())]
    if not admitted:
        raise MatchboxError(f"none of the {len(pool):,} puzzles fits mathsticks.only")
    shares: dict[int, dict[str, list[Puzzle]]] = defaultdict(dict)
    for puzzle in admitted:
        shares[puzzle.level].setdefault(criteria.share_of(puzzle.slices()), []).append(puzzle)
    queues = {level: list(in_turns(found, level)) for level, found in shares.items()}
    if kind == "release" and per_level:
        for level in criteria.levels:
            if len(queues.get(level, ())) < per_level:
                raise MatchboxError(
                    f"mathsticks.per_level is {per_level:,}, but of the release's puzzles that "
                    f"fit, {stock_of(level, shares[level])}; null takes all that there are"
                )
    if "level" in criteria.balance:
        per_level = min(per_level or len(pool), *map(len, queues.values()))
    queues = {level: queue[:per_level] for level, queue in queues.items()}
    return list(fill_slots((puzzle.level for puzzle in admitted), queues))
