"""The config sections `datasets` and `arxivmath`."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from matchbox.config.section import File, Section, Several, Text

GRADERS = ("boxed", "choice", "exact")
# The folders and files that results/ and results/work/ hold beside those of benchmarks.
RESERVED = (
    *("work", "paper", "outdated", "leaderboard", "report", "items", "review"),
    *("logs", "receipts", "run", "lock"),
)

Gold = Literal["letter", "text", "from_0", "from_1"]
_Columns = Annotated[list[Text], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]


class Columns(Section):
    """Which column plays each part. One that is not named goes by the part's own name."""

    id: Text | None = None
    number: Text | None = None  # unique only within a subset
    problem: Text | None = None
    answer: Text | None = None
    subset: Text | None = None
    choices: _Columns | None = None
    image: _Columns | None = None
    date: Text | None = None
    arxiv_id: Text | None = None


class _Common(Section):
    subsets: Several[Text] | None = Field(default=None, min_length=1)
    prompt: File | None = None
    import_results: Several[File] = Field(default_factory=list)


class Dataset(_Common):
    source: Text | None = None  # only a preset's name has a default
    files: Several[Text] = Field(default_factory=list)
    columns: Columns = Field(default_factory=Columns)
    grader: Text = "boxed"
    gold: Gold | None = None
    slices: Several[Text] = Field(default_factory=list)

    @field_validator("source")
    @classmethod
    def _pinned(cls, source: str | None) -> str | None:
        if source and source.startswith("hf:") and not re.fullmatch(r"hf:[\w./-]+@\S+", source):
            raise ValueError(
                "should be hf:org/name@revision, where the revision is a commit, "
                "or `main` to take whatever is there"
            )
        if source and "://" in source:
            raise ValueError("should be a file, a folder or hf:org/name@revision, not a URL")
        return source

    @field_validator("grader")
    @classmethod
    def _known(cls, grader: str) -> str:
        if grader not in GRADERS and not re.fullmatch(r"\w+(\.\w+)*(?<!\.py):\w+", grader):
            raise ValueError(f"should be {', '.join(GRADERS)} or package.module:function")
        return grader


class ArxivMath(_Common):
    source: Text = "sample"
    extra_datasets: Several[Annotated[str, Field(pattern=r"^[\w.-]+/[\w.-]+(@\S+)?$")]] = Field(
        default_factory=list
    )

    @model_validator(mode="after")
    def _datasets_need_the_hub(self) -> Self:
        if self.extra_datasets and self.source != "hub":
            raise ValueError("`extra_datasets` needs `source: hub`")
        return self


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", name, re.ASCII):
        raise ValueError("a name has up to 100 letters, digits, - and _, and starts with no sign")
    if name.lower() in RESERVED:
        raise ValueError(f"the results folder uses the name {name.lower()!r}; choose another")
    return name


Datasets = dict[Annotated[str, AfterValidator(_folder_name)], Dataset]
