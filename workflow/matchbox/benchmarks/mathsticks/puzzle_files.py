"""Read a user's file of puzzles, in the release's form."""

import json
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import parse_equation
from matchbox.core.errors import MatchboxError
from matchbox.core.user_files import Row, comparable_id, read_table

ALIASES = {"equation": "problem"}
MAX_PICTURE_BYTES = 20_000_000
_KEY_FIELDS = ("mode_1_solution", "mode_2_solution", "option_answer")


def read_puzzles(path: Path) -> list[Puzzle]:
    puzzles: dict[str, tuple[Puzzle, Row]] = {}
    for row in read_table(path, ["id", "problem"], ALIASES).whole():
        puzzle = read_puzzle(row)
        first, first_row = puzzles.setdefault(comparable_id(puzzle.id), (puzzle, row))
        if first is not puzzle:
            raise row.error(f"id {puzzle.id} is already used, at {first_row.where}")
    return [puzzle for puzzle, _ in puzzles.values()]


def puzzles_in_predictions(path: Path) -> list[Puzzle]:
    """What was asked, by a predictions file's own records."""
    table = read_table(path, ["id"], ALIASES)
    rows = {comparable_id(row.required("id")): row for row in table.rows or table.whole()}
    for row in rows.values():
        if not row.text("problem"):
            raise row.error("the record has no `problem`; name the puzzle set with --label")
    return list(map(read_puzzle, rows.values()))


def read_equation(row: Row) -> str:
    text = row.required("problem")
    try:
        return parse_equation(text)
    except MatchboxError as error:
        raise row.error(str(error)) from None


def read_puzzle(row: Row) -> Puzzle:
    id, image = row.required("id"), row.text("image").strip().replace("\\", "/")
    # The picture's name still has the zeros that a spreadsheet took from the id.
    in_name = Path(image).name.partition("_")[0]
    record = {
        "id": in_name if comparable_id(in_name) == comparable_id(id) else id,
        "level": row.whole_number("level"),
        "problem": read_equation(row),
        "image": image,
        **{name: _nested(row, name) for name in _KEY_FIELDS},
    }
    try:
        return Puzzle.from_record(record)
    except MatchboxError as error:
        raise row.error(str(error)) from None


def _nested(row: Row, name: str) -> object:
    """A CSV holds lists and mappings as JSON text."""
    value = row.fields.get(name)
    if not isinstance(value, str):
        return value
    try:
        # The key holds no apostrophes, so this also reads what pandas writes.
        return json.loads(value.replace("'", '"').strip() or "null")
    except (ValueError, RecursionError):
        raise row.error(f"`{name}` should be JSON") from None


def find_picture(puzzle: Puzzle, folder: Path) -> Path:
    image = Path(puzzle.image)
    # A puzzle set must not be able to send any other file to an endpoint.
    if image.is_absolute() or ".." in image.parts:
        raise MatchboxError(f"the `image` of puzzle {puzzle.id} should be a path inside {folder}")
    path = folder / image
    if not path.is_file():
        raise MatchboxError(f"{path}: the picture of puzzle {puzzle.id} is missing")
    with path.open("rb") as file:
        if not file.read(4).startswith((b"\x89PNG", b"\xff\xd8")):
            raise MatchboxError(f"{path}: not a PNG or JPEG picture")
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise MatchboxError(f"{path}: larger than the limit of {MAX_PICTURE_BYTES:,} bytes")
    return path
