"""All that decides a data set's problems. A preset and a user's entry both come to this."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Layout:
    """Where a table has each part of a problem. Columns go by their `column_key`."""

    columns: dict[str, list[str]]  # by part; an empty list if the part is not read
    required: list[str] = field(default_factory=list)  # the columns that the user named
    aliases: dict[str, str] = field(default_factory=dict)
    slices: list[str] = field(default_factory=list)
    gold: Literal["letter", "text", "from_0", "from_1"] | None = None
    declined: list[str] = field(default_factory=list)  # the parts that the user set to null

    def column(self, part: str) -> str:
        """Empty if the part is not read, and no row has a column of that name."""
        return "".join(self.columns.get(part, [])[:1])


@dataclass(frozen=True)
class Source:
    location: str  # a path, or hf:org/name@revision
    subset: str | None = None  # for rows that name none, in place of their file's name
    files: list[str] = field(default_factory=list)  # patterns
    split: str = "test"  # the one to take from the hub, if it is there

    @property
    def is_hub(self) -> bool:
        return self.location.startswith("hf:")


@dataclass(frozen=True)
class Prepared:
    """The files that hold a data set's selected problems."""

    problems: Path
    pictures: Path
    version: Path


@dataclass(frozen=True)
class Recipe:
    setting: str  # the key of the config that it came from, for messages
    sources: list[Source]
    layout: Layout
    grader: str
    subsets: list[str] | None
    limit: int | None
    prepared: Prepared
    caveat: str | None = None
