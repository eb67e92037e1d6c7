"""Select the puzzles that models are asked from the pool, by slice, by level and by `limit`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Literal, TypeVar

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import LEVELS, either
from matchbox.benchmarks.mathsticks.release import contents as release
from matchbox.core.errors import MatchboxError
from matchbox.core.files import digest

T = TypeVar("T")
Kind = Literal["generated", "frozen", "release", "file"]  # of a source of puzzles


@dataclass(frozen=True)
class Source:
    kind: Kind
    origin: str  # for the task's description
    version: str
    pool: Path | None = None  # the file that lists the puzzles, unless they are sampled
    picture_folders: tuple[Path, ...] = ()  # the first that has a picture gives it

    @property
    def name(self) -> str:
        return self.pool.name if self.pool and self.kind == "file" else self.kind


@dataclass(frozen=True)
class Criteria:
    only: dict[str, list[str]] = field(default_factory=dict)  # the values allowed, by slice
    balance: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.only or self.balance)

    @property
    def levels(self) -> list[int]:
        return [level for level in LEVELS if self.admits({"level": f"L{level}"})]

    @property
    def key_slices(self) -> list[str]:
        """Those that tell puzzles of one level apart."""
        return sorted({*self.only, *self.balance} - {"level"})

    def admits(self, slices: Mapping[str, str]) -> bool:
        return all(value in self.only.get(name, [value]) for name, value in slices.items())

    def share_of(self, slices: Mapping[str, str]) -> str:
        """Puzzles with the same values of the balanced slices make one share of their level."""
        return " and ".join(slices[name] for name in self.key_slices if name in self.balance)

    def in_words(self) -> str:
        """Sentences for a task's description."""
        only = "; ".join(f"{name}: {either(values)}" for name, values in self.only.items())
        said = {"Only {}. ": only, "Balanced by {}. ": " and ".join(self.balance)}
        return "".join(form.format(text).replace("_", " ") for form, text in said.items() if text)


EVERY_PUZZLE = Criteria()


@dataclass(frozen=True)
class Subset:
    """The puzzles that are asked."""

    puzzles: list[Puzzle]
    set_size: int  # of the set that they are a sample of


def in_turns(shares: Mapping[str, Sequence[T]], first: int = 0) -> Iterator[T]:
    """One from each share in turn, until one runs out, so that any start of this is balanced.

    Levels give their number as `first`, so that odd sizes even out between them.
    """
    names = sorted(shares)
    for turn in count() if names else ():
        share = shares[names[(first + turn) % len(names)]]
        if turn // len(names) == len(share):
            return
        yield share[turn // len(names)]


def fill_slots(levels: Iterable[int], queues: Mapping[int, Iterable[T]]) -> Iterator[T]:
    """Keep an order of levels, but give each place to its level's next puzzle, if any."""
    left = {level: iter(queue) for level, queue in queues.items()}
    for level in levels:
        if (puzzle := next(left[level], None)) is not None:
            yield puzzle


def count_text(level: int, shares: Mapping[str, Sized]) -> str:
    """What a level has, in words."""
    sizes = {name: len(share) for name, share in sorted(shares.items())}
    total = f"level {level} has {sum(sizes.values()):,}"
    if len(sizes) < 2:
        return total
    balanced = sum(1 for _ in in_turns({name: range(n) for name, n in sizes.items()}, level))
    parts = ", ".join(f"{size:,} {name}" for name, size in sizes.items())
    return f"{total} ({parts}), or {balanced:,} in equal shares"


def select(
    pool: Sequence[Puzzle], is_release: bool, criteria: Criteria, seed: int, per_level: int | None
) -> list[Puzzle]:
    """Any start of a level's puzzles is balanced, so that `limit` keeps the balance."""
    if is_release and per_level and not criteria:
        return release.draw_subset(pool, seed, per_level)
    if is_release:
        pool = release.public_first(pool, seed)
    admitted = [puzzle for puzzle in pool if criteria.admits(puzzle.slices())]
    if not admitted:
        raise MatchboxError(f"none of the {len(pool):,} puzzles fits mathsticks.only")
    shares = _shares(admitted, criteria)
    queues = {level: list(in_turns(found, level)) for level, found in shares.items()}
    if is_release and per_level:
        for level in criteria.levels:
            if len(queues.get(level, ())) < per_level:
                raise MatchboxError(
                    f"mathsticks.per_level is {per_level:,}, but of the release's puzzles that "
                    f"fit, {count_text(level, shares[level])}; null takes all that there are"
                )
    if "level" in criteria.balance:
        per_level = min(per_level or len(pool), *map(len, queues.values()))
    queues = {level: queue[:per_level] for level, queue in queues.items()}
    return list(fill_slots((puzzle.level for puzzle in admitted), queues))


def subset_of(
    pool: Sequence[Puzzle],
    kind: Kind,
    criteria: Criteria,
    seed: int,
    per_level: int | None,
    limit: int | None,
) -> Subset:
    if kind != "file":
        selected = select(pool, kind == "release", criteria, seed, per_level)
        asked = sorted(within_limit(selected, limit), key=lambda puzzle: (puzzle.level, puzzle.id))
        return Subset(asked, len(selected))
    # A user's file may be sorted, so any part of it is a seeded sample, asked in the file's order.
    whole = select(pool, False, criteria, seed, None)
    shuffled = sorted(whole, key=lambda puzzle: digest([seed, puzzle.id]))
    sample = within_limit(select(shuffled, False, criteria, seed, per_level), limit)
    ids = {puzzle.id for puzzle in sample}
    return Subset([puzzle for puzzle in pool if puzzle.id in ids], len(whole))


def within_limit(selected: Sequence[Puzzle], limit: int | None) -> list[Puzzle]:
    """The first of each level, in proportion to the levels' sizes. A larger limit only adds."""
    sizes = Counter(puzzle.level for puzzle in selected)
    turns = {level: count() for level in sizes}

    def position(puzzle: Puzzle) -> Fraction:
        return Fraction(2 * next(turns[puzzle.level]) + 1, sizes[puzzle.level])

    return sorted(selected, key=position)[:limit]


def _shares(puzzles: Iterable[Puzzle], criteria: Criteria) -> dict[int, dict[str, list[Puzzle]]]:
    shares: dict[int, dict[str, list[Puzzle]]] = defaultdict(dict)
    for puzzle in puzzles:
        shares[puzzle.level].setdefault(criteria.share_of(puzzle.slices()), []).append(puzzle)
    return shares
