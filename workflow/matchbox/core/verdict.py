"""What became of one answer."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal[
    "correct",
    "illegal_move",
    "illegible",
    "false_equation",
    "wrong",
    "undecided",
    "no_answer",
    "truncated",
    "refused",
    "unanswered",
]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    answer: str | None = None  # what was read from the reply, if anything

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"
