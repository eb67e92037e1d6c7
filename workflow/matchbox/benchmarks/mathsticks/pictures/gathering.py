"""Give each puzzle its picture: the source's own, byte for byte, or else a drawing."""

from collections.abc import Sequence
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle, drawing_name
from matchbox.benchmarks.mathsticks.pictures.styles import DEFAULT
from matchbox.benchmarks.mathsticks.puzzle_files import (
    DRAWN_LIST,
    embedded_pictures,
    ids_without_picture,
)
from matchbox.benchmarks.mathsticks.sets.selection import Source
from matchbox.core.errors import MatchboxError
from matchbox.core.files import write_json
from matchbox.core.request import media_type
from matchbox.core.wording import counted

MAX_PICTURE_BYTES = 20_000_000


def gather_pictures(
    puzzles: Sequence[Puzzle], source: Source, style: str, output: Path
) -> list[Path]:
    """Write each picture under `output`. Returns the paths looked at, whether or not they exist."""
    if style != DEFAULT.name or not (source.pool and source.picture_folders):
        for puzzle in puzzles:
            _write(output / drawing_name(puzzle.id, puzzle.problem), _draw(puzzle, style))
        return []
    _check_names(puzzles)
    embedded = dict(embedded_pictures(source.pool, {puzzle.id for puzzle in puzzles}))
    unnamed = ids_without_picture(source.pool)
    looked_at, drawn, missing = [], [], []
    for puzzle in puzzles:
        folders = () if puzzle.id in embedded else source.picture_folders
        paths = [folder / puzzle.image for folder in folders]
        looked_at += paths
        if puzzle.id in embedded:
            data = _checked(embedded[puzzle.id], f"the `image` of puzzle {puzzle.id}")
        elif found := next(filter(Path.is_file, paths), None):
            with found.open("rb") as file:
                data = _checked(file.read(MAX_PICTURE_BYTES + 1), str(found))
        elif puzzle.id in unnamed:
            data = _draw(puzzle, style)
            drawn.append(puzzle.id)
        else:
            missing.append(puzzle)
            continue
        _write(output / puzzle.image, data)
    if missing:
        raise MatchboxError(_lacking(source, missing, len(puzzles)))
    if drawn:
        write_json(output / DRAWN_LIST, drawn)
    return looked_at


def _check_names(puzzles: Sequence[Puzzle]) -> None:
    owners: dict[Path, Puzzle] = {}
    for puzzle in puzzles:
        image = Path(puzzle.image)
        # A puzzle set must not be able to send any other file to an endpoint.
        if image.is_absolute() or ".." in image.parts or not image.name:
            raise MatchboxError(
                f"the `image` of puzzle {puzzle.id} should be a path inside the pictures' folder"
            )
        if (owner := owners.setdefault(image, puzzle)).problem != puzzle.problem:
            raise MatchboxError(
                f"puzzles {owner.id} and {puzzle.id} differ, but both show {puzzle.image}; "
                "give each its own picture, or remove `image` to have them drawn"
            )


def _lacking(source: Source, missing: Sequence[Puzzle], total: int) -> str:
    """Our artwork in place of the source's would change its scores, so nothing is drawn."""
    name, folders = Path(missing[0].image), source.picture_folders
    lacks = (
        f"lacks {len(missing):,} of {counted(total, 'picture')}, "
        f"such as {name} in {' or '.join(map(str, folders))}"
    )
    if source.kind == "release":
        return f"this copy of the release {lacks}"
    beside = (path for folder in folders for path in sorted((folder / name).parent.glob("*")))
    alike = next((path for path in beside if path.stem.lower() == name.stem.lower()), None)
    return (
        f"{source.name} {lacks}{f' (there is {alike.name})' if alike else ''}. Correct its `image` "
        "paths or mathsticks.image_dir, or remove `image` from the records to have pictures drawn"
    )


def _checked(data: bytes, where: str) -> bytes:
    if not media_type(data):
        raise MatchboxError(f"{where}: not a PNG, JPEG or WebP picture")
    if len(data) > MAX_PICTURE_BYTES:
        raise MatchboxError(f"{where}: larger than the limit of {MAX_PICTURE_BYTES:,} bytes")
    return data


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _draw(puzzle: Puzzle, style: str) -> bytes:
    from matchbox.benchmarks.mathsticks.pictures.drawing import render_png  # it loads numpy

    return render_png(puzzle.problem, style)
