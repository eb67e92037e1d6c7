"""The `mathsticks` section of the config."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from matchbox.config.schema import Config
from matchbox.config.section import Count, Folder, Section, Several, Text

Regime = Literal["visual", "text", "read", "symbolic"]
LEVEL_1_PUZZLES = 1523


class MathSticks(Section):
    source: Text = "generated"
    image_dir: Folder | None = None
    release_dir: Folder | None = None
    release_url: Text | None = None
    release_sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    prompt: Text = "own"
    scoring: Literal["board", "published"] = "board"
    regimes: Several[Regime] = Field(default=["visual"], min_length=1)
    seed: int = 2026
    pool_per_level: Count = 100
    per_level: Count | None = 25
    max_moves: Literal[2, 3] = 2
    import_results: Several[Text] = Field(default_factory=list)
    import_regime: Literal["visual", "text"] = "visual"

    @property
    def file(self) -> Path | None:
        """The user's own puzzles, if they are the source."""
        return None if self.source in ("generated", "release") else Path(self.source).expanduser()

    @property
    def asked_per_level(self) -> int | None:
        """None means the whole pool. The default of 25 does not cut a user's file."""
        return None if self.file and "per_level" not in self.model_fields_set else self.per_level

    @field_validator("pool_per_level")
    @classmethod
    def _level_1_is_small(cls, size: int) -> int:
        if size > LEVEL_1_PUZZLES:
            raise ValueError(f"{size} is too many: level 1 has only {LEVEL_1_PUZZLES} puzzles")
        return size

    @model_validator(mode="after")
    def _subset_fits_pool(self) -> Self:
        if not self.file and (self.per_level or 0) > self.pool_per_level:
            raise ValueError(
                f"per_level ({self.per_level}) cannot exceed pool_per_level ({self.pool_per_level})"
            )
        return self


def settings_of(config: Config) -> MathSticks:
    return config.section("mathsticks", MathSticks)
