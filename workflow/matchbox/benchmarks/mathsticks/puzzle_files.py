"""Read a user's file of puzzles, in the release's form."""

import json
from collections.abc import Iterator
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.answer_key import KEY_FIELDS
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle, generated_id
from matchbox.benchmarks.mathsticks.board.rules import parse_equation
from matchbox.core.errors import MatchboxError
from matchbox.core.user_files import Row, comparable_id, read_table

ALIASES = {"equation": "problem"}
DRAWN_LIST = "drawn.json"  # among a file's pictures: the ids of those that are ours
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


def read_puzzles(path: Path, max_moves: int | None = None) -> list[Puzzle]:
    """With no `max_moves`, each puzzle has that of its own key."""
    puzzles: dict[str, tuple[Puzzle, Row]] = {}
    for row in _rows(path):
        puzzle = read_puzzle(row, max_moves)
        first, first_row = puzzles.setdefault(comparable_id(puzzle.id), (puzzle, row))
        if first is not puzzle:
            raise row.error(f"id {puzzle.id} is already used, at {first_row.where}")
    return [puzzle for puzzle, _ in puzzles.values()]


def read_equations(path: Path) -> list[str]:
    return list(map(read_equation, _rows(path)))


def embedded_pictures(path: Path, ids: set[str]) -> Iterator[tuple[str, bytes]]:
    """The pictures of these puzzles that a Parquet file holds, each after its puzzle's id."""
    for row in _rows(path) if path.suffix.lower() == ".parquet" else ():
        if isinstance(image := _image(row), bytes) and (id := _id(row)) in ids:
            yield id, image


def ids_without_picture(path: Path) -> set[str]:
    """The puzzles whose records neither name a picture nor hold one."""
    rows = [row for row in _rows(path) if not _image(row)]
    for row in (row for row in rows if "image" not in row.fields):
        for name, cell in row.fields.items():
            if isinstance(cell, str) and cell.strip().lower().endswith(_PICTURE_SUFFIXES):
                raise row.error(
                    f"`{name}` names a picture that models would not see; rename it to `image`, "
                    "or remove it to have pictures drawn"
                )
    return set(map(_id, rows))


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


def read_puzzle(row: Row, max_moves: int | None = None) -> Puzzle:
    image = _image(row)
    record = {
        "id": _id(row),
        "level": row.whole_number("level"),
        "problem": read_equation(row),
        "image": None if isinstance(image, bytes) else image,
        **{name: _nested(row, name) for name in KEY_FIELDS},
    }
    try:
        return Puzzle.from_record(record, max_moves)
    except MatchboxError as error:
        raise row.error(str(error)) from None


def _rows(path: Path) -> list[Row]:
    return read_table(path, ["problem"], ALIASES).whole()


def _id(row: Row) -> str:
    if "id" not in row.fields:
        return generated_id(read_equation(row))
    id, image = row.required("id"), _image(row)
    # The picture's name still has the zeros that a spreadsheet took from the id.
    in_name = Path(image).name.partition("_")[0] if isinstance(image, str) else id
    return in_name if comparable_id(in_name) == comparable_id(id) else id


def _image(row: Row) -> str | bytes:
    """A path, or the picture itself. `datasets` writes either as {bytes, path}."""
    match row.fields.get("image") or row.fields.get("images"):  # verl's column is a list
        case bytes(data) | {"bytes": bytes(data)} | [{"bytes": bytes(data)}]:
            return data
        case {"path": str(path)}:
            return path
    return row.text("image").strip().replace("\\", "/")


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
