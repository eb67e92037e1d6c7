"""Where a benchmark's puzzles and pictures come from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    name: str
    origin: str  # for the task's description
    version: str
    pool: Path | None = None  # the file that lists the puzzles, unless they are sampled
    picture_folders: tuple[Path, ...] = ()  # the first that has a picture gives it
    release: Path | None = None
