"""The `mathsticks` section of the config."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from matchbox.config.schema import Config
from matchbox.config.section import Count, Folder, Section, Several, Text

Regime = Literal["visual", "text", "read", "symbolic"]
LEVEL_1_PUZZLES = 1523


class MathSticks(Section):
    source: Literal["generated", "release"] = "generated"
    release_dir: Folder | None = None
    release_url: Text | None = None
    release_sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    prompt: Text = "own"
    scoring: Literal["board", "published"] = "board"
    regimes: Several[Regime] = Field(default=["visual"], min_length=1)
    seed: int = 2026
    pool_per_level: Count = 100
    per_level: Count = 25
    import_results: Several[Text] = Field(default_factory=list)
    import_regime: Literal["visual", "text"] = "visual"

    @field_validator("pool_per_level")
    @classmethod
    def _level_1_is_small(cls, size: int) -> int:
        if size > LEVEL_1_PUZZLES:
            raise ValueError(f"{size} is too many: level 1 has only {LEVEL_1_PUZZLES} puzzles")
        return size

    @model_validator(mode="after")
    def _subset_fits_pool(self) -> Self:
        if self.per_level > self.pool_per_level:
            raise ValueError(
                f"per_level ({self.per_level}) cannot exceed pool_per_level ({self.pool_per_level})"
            )
        return self


def settings_of(config: Config) -> MathSticks:
    return config.section("mathsticks", MathSticks)
