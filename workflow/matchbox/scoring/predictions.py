"""Read a file of MathSticks answers that was made elsewhere, and join it to puzzles by id."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.puzzle_sets import (
    ALIASES,
    comparable_id,
    read_equation,
    read_puzzle,
)
from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Ending, Reply, Sample
from matchbox.core.user_files import Row, Table, read_table

MAX_REPEATS = 1000
_NAMED = 10


@dataclass(frozen=True)
class Predictions:
    puzzles: Sequence[Puzzle]
    samples: list[Sample]
    repeats: int
    model: str | None  # if every record names the same one
    params: Json
    notes: list[str]


def read_predictions(path: Path, puzzles: Sequence[Puzzle] | None) -> Predictions:
    """Without `puzzles`, the file's own records say what was asked."""
    table = read_table(path, ["id", "response_raw"], ALIASES | {"response": "response_raw"})
    notes = _cut_off_notes(table, labelled=puzzles is not None)
    if table.rows and not any({"response_raw", "error"} & set(row.fields) for row in table.rows):
        raise table.rows[0].error("no record has `response_raw`; is this a predictions file?")
    if puzzles is None:
        puzzles = _own_puzzles(table)
    by_id = {comparable_id(puzzle.id): puzzle for puzzle in puzzles}

    samples: dict[tuple[str, int], Sample] = {}
    duplicates, strangers = [], []
    for row in table.rows:
        puzzle = by_id.get(comparable_id(row.required("id")))
        if puzzle is None:
            strangers.append(row.required("id"))
            continue
        sample = _sample(row, puzzle)
        earlier = samples.get((sample.id, sample.repeat))
        if earlier:
            duplicates.append(sample.id)
        if sample.reply or not earlier:
            samples[sample.id, sample.repeat] = sample
    if strangers and not samples:
        raise MatchboxError(
            f"{path}: none of its ids ({_named(strangers)}) is among the puzzles being scored; "
            "answers to the release's puzzles need the release's puzzle set"
        )

    repeats = 1 + max((repeat for _, repeat in samples), default=0)
    missing = [p.id for p in puzzles for repeat in range(repeats) if (p.id, repeat) not in samples]
    for ids, what in (
        (missing, "missing, counted as unanswered"),
        (duplicates, "duplicate, where the last reply counts"),
        (strangers, "not among the puzzles, left out"),
    ):
        if ids:
            notes.append(f"{len(ids)} {what}: {_named(ids)}")
    model, params = _model(table.rows), _params(table.rows)
    return Predictions(puzzles, list(samples.values()), repeats, model, params, notes)


def _cut_off_notes(table: Table, *, labelled: bool) -> list[str]:
    if not table.cut_off:
        return []
    rest = "the rest are unanswered" if labelled else "give --label to count the rest"
    # The folder is left out: results are shared, and should not depend on where a file lay.
    where = Path(table.cut_off).name
    return [f"{where}: the file is cut off; its {len(table.rows)} whole records count, and {rest}"]


def _own_puzzles(table: Table) -> list[Puzzle]:
    rows = {comparable_id(row.required("id")): row for row in table.rows or table.whole()}
    for row in rows.values():
        if not row.text("problem"):
            raise row.error("the record has no `problem`; name the puzzle set with --label")
    return list(map(read_puzzle, rows.values()))


def _sample(row: Row, puzzle: Puzzle) -> Sample:
    if row.text("problem") and read_equation(row) != puzzle.problem:
        raise row.error(f"id {puzzle.id} is {puzzle.problem}, but this record has another puzzle")
    repeat = row.whole_number("repeat") or 0
    if repeat >= MAX_REPEATS:
        raise row.error(f"`repeat` is past the limit of {MAX_REPEATS}")
    text, finish, outcome = map(row.text, ("response_raw", "finish_reason", "outcome"))
    ending: Ending = "complete"
    if outcome == "truncated" or finish == "length":
        ending = "truncated"
    elif outcome == "refused" or finish == "content_filter":
        ending = "refused"
    elif not text.strip() and outcome != "no_answer":
        return Sample(
            puzzle.id, repeat, error=str(row.fields.get("error") or "the reply was empty")
        )
    return Sample(puzzle.id, repeat, Reply(text, ending=ending, finish_reason=finish or None))


def _model(rows: Sequence[Row]) -> str | None:
    names = [row.fields.get("model") for row in rows]
    same = names and isinstance(names[0], str) and names.count(names[0]) == len(names)
    return str(names[0]).strip() if same else None


def _params(rows: Sequence[Row]) -> Json:
    texts = {row.text("temperature") for row in rows}
    try:
        (temperature,) = {float(text.replace(",", ".")) for text in texts if text}
    except ValueError:
        return {}
    return {"temperature": temperature} if 0 <= temperature < 100 else {}


def _named(ids: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    more = f" and {len(distinct) - _NAMED} more" if len(distinct) > _NAMED else ""
    return ", ".join(distinct[:_NAMED]) + more
