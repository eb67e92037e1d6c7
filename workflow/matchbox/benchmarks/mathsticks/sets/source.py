"""Where a benchmark's puzzles and pictures come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["generated", "frozen", "release", "file"]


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
