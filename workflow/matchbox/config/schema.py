"""Every config key, with its default and its bounds."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from matchbox.config.model import Model, Retry
from matchbox.config.section import Benchmark, Count, Folder, Regime, Section, Several, Text
from matchbox.core.files import canonical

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


class ArxivMath(Section):
    source: Text = "sample"
    extra_datasets: Several[Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+(@\S+)?$")]] = Field(
        default_factory=list
    )
    subsets: Several[Text] | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _datasets_need_the_hub(self) -> Self:
        if self.extra_datasets and self.source != "hub":
            raise ValueError("`extra_datasets` needs `source: hub`")
        return self


class Config(Section):
    results: Folder = Path("results")
    store: Folder = Path("data/responses")
    downloads: Folder = Path("data/downloads")
    benchmarks: Several[Benchmark] = Field(default=["mathsticks", "arxivmath"], min_length=1)
    repeats: Annotated[Count, Field(le=1000)] = 1
    limit: Count | None = None
    retry: Retry = Field(default_factory=Retry)
    models: list[Model] = Field(default_factory=list, max_length=1000)
    mathsticks: MathSticks = Field(default_factory=MathSticks)
    arxivmath: ArxivMath = Field(default_factory=ArxivMath)

    @field_validator("models")
    @classmethod
    def _distinct(cls, models: list[Model]) -> list[Model]:
        names: set[str] = set()
        twins: dict[str, Model] = {}
        for model in models:
            # Case is folded, as some file systems do.
            if model.name.lower() in names:
                raise ValueError(f"duplicate name {model.name!r}: each model needs its own")
            names.add(model.name.lower())
            twin = twins.setdefault(canonical(model.asked), model)
            if twin.shards != model.shards:
                raise ValueError(
                    f"{twin.name} and {model.name} send the same requests, so they need "
                    "the same `shards` or they would buy them twice"
                )
        return models

    @model_validator(mode="after")
    def _store_outlives_results(self) -> Self:
        if self.store.resolve().is_relative_to(self.results.resolve()):
            raise ValueError("`store` holds paid answers, so it cannot be inside `results`")
        return self
