"""What data/published.json says about the MathSticks release."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from matchbox.core.files import Json, read_json


@dataclass(frozen=True)
class People:
    task: str
    correct: int
    total: int
    level_accuracy: dict[str, float]
    credit: str

    @property
    def accuracy(self) -> float:
        return self.correct / self.total


@dataclass(frozen=True)
class Published:
    people: People
    providers: dict[str, str]  # by the start of a model's name

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = read_json(path)
        return cls(People(**fields["people"]), fields["providers"])

    def provider(self, score: Json) -> str | None:
        """The release's files name no provider. Other rows keep the one they were given."""
        if score["provenance"]["imported_from"] != "release":
            return score["provider"] or None
        labels = (self.providers[p] for p in self.providers if score["model"].startswith(p))
        return next(labels, None)

    def people_beside(self, provenance: Json) -> People | None:
        """People's figures hold for the task and the puzzles that they were measured on."""
        same = provenance["task"] == self.people.task and provenance.get("release_subset")
        return self.people if same else None
