"""Give each puzzle its picture: the source's own, byte for byte, or else a drawing."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.core.errors import MatchboxError
from matchbox.core.request import media_type

MAX_PICTURE_BYTES = 20_000_000


@dataclass(frozen=True)
class Gathered:
    looked_at: list[Path] = field(default_factory=list)  # whether or not they exist
    drawn: list[Puzzle] = field(default_factory=list)


def gather_pictures(
    puzzles: Sequence[Puzzle], output: Path, folders: Sequence[Path], embedded: Mapping[str, bytes]
) -> Gathered:
    """Write each picture under `output`. `embedded` has those in the puzzles' file, by id."""
    gathered, shared = Gathered(), ""
    owners: dict[Path, Puzzle] = {}
    for puzzle in puzzles:
        owner = owners.setdefault(_inside_folder(puzzle), puzzle)
        if owner.problem != puzzle.problem:
            shared = f"puzzles {owner.id} and {puzzle.id} differ, but both show {puzzle.image}"
            is_theirs = any((folder / puzzle.image).is_file() for folder in folders)
            if not is_theirs or embedded.keys() & {owner.id, puzzle.id}:
                raise MatchboxError(shared)  # one picture would overwrite the other
            continue
        paths = [] if puzzle.id in embedded else [folder / puzzle.image for folder in folders]
        gathered.looked_at.extend(paths)
        if puzzle.id in embedded:
            data = _checked(embedded[puzzle.id], f"the `image` of puzzle {puzzle.id}")
        elif found := next(filter(Path.is_file, paths), None):
            with found.open("rb") as file:
                data = _checked(file.read(MAX_PICTURE_BYTES + 1), str(found))
        else:
            data = _draw(puzzle)
            gathered.drawn.append(puzzle)
        (output / puzzle.image).parent.mkdir(parents=True, exist_ok=True)
        (output / puzzle.image).write_bytes(data)
    if shared:
        print(f"warning: {shared}", file=sys.stderr)
    return gathered


def _inside_folder(puzzle: Puzzle) -> Path:
    """A puzzle set must not be able to send any other file to an endpoint."""
    image = Path(puzzle.image)
    if image.is_absolute() or ".." in image.parts or not image.name:
        raise MatchboxError(
            f"the `image` of puzzle {puzzle.id} should be a path inside the pictures' folder"
        )
    return image


def _checked(data: bytes, where: str) -> bytes:
    if not media_type(data):
        raise MatchboxError(f"{where}: not a PNG, JPEG or WebP picture")
    if len(data) > MAX_PICTURE_BYTES:
        raise MatchboxError(f"{where}: larger than the limit of {MAX_PICTURE_BYTES:,} bytes")
    return data


def _draw(puzzle: Puzzle) -> bytes:
    from matchbox.benchmarks.mathsticks.pictures.drawing import render_png

    return render_png(puzzle.problem)
