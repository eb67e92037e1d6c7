"""One row of a leaderboard, as tables and plots read it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Self

from matchbox.core.files import Json

SIGNIFICANCE = 0.05
INCOMPLETE = "incomplete"


def best_first(scores: Iterable[Json]) -> list[Json]:
    return sorted(scores, key=lambda score: (-score["accuracy"], score["model"]))


@dataclass(frozen=True)
class Row:
    """The keys of a score file, and those that ranking adds."""

    model: str
    provider: str | None
    kind: str
    accuracy: float
    correct: int
    total: int
    items: int
    repeats: int
    unanswered: int
    ci95: list[float]
    accuracy_bounds: list[float]
    outcomes: dict[str, int]
    slices: dict[str, dict[str, Json]]
    tokens: dict[str, int] | None
    cost_usd: float | None
    notes: list[str]
    provenance: Json
    rule_correct: int | None = None
    verdicts_by: dict[str, int] = field(default_factory=dict)
    pass_at_k: dict[str, float] = field(default_factory=dict)
    majority_vote: float | None = None
    rank: int | None = None
    rank_range: list[int] | None = None
    p_holm: dict[str, float] = field(default_factory=dict)

    @classmethod
    def from_json(cls, score: Json) -> Self:
        return cls(**{key.name: score[key.name] for key in fields(cls) if key.name in score})

    @property
    def grouping(self) -> str:
        """The slice that has columns in tables."""
        return str(self.provenance["grouping"])

    @property
    def task(self) -> str:
        return str(self.provenance["task"])

    @property
    def tags(self) -> tuple[str, ...]:
        """What must stand beside the name wherever a score does."""
        gaps = f"{INCOMPLETE}: {self.unanswered:,} unanswered"
        applies = {"baseline": self.kind == "baseline", gaps: self.unanswered > 0}
        return tuple(tag for tag in applies if applies[tag])

    def differs_from(self, other: "Row") -> bool:
        return self.p_holm[other.model] < SIGNIFICANCE
