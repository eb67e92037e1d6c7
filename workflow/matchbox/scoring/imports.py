"""Read a file of answers that was made elsewhere, and join it to items by id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Ending, Reply, Sample
from matchbox.core.task import Item
from matchbox.core.user_files import Row, Table, comparable_id, read_table

MAX_REPEATS = 1000
_NAMED = 10


@dataclass(frozen=True)
class Predictions:
    samples: list[Sample]
    repeats: int
    model: str | None  # if every record names the same one
    params: Json
    notes: list[str]


def read_predictions(
    path: Path, items: Sequence[Item], check: Callable[[Item, Row], None]
) -> Predictions:
    table = read_table(
        path, ["id", "response_raw"], {"response": "response_raw", "equation": "problem"}
    )
    notes = _cut_off_notes(table)
    if table.rows and not any({"response_raw", "error"} & set(row.fields) for row in table.rows):
        raise table.rows[0].error("no record has `response_raw`; is this a predictions file?")
    by_id = {comparable_id(item.id): item for item in items}

    samples: dict[tuple[str, int], Sample] = {}
    duplicates, strangers = [], []
    for row in table.rows:
        item = by_id.get(comparable_id(row.required("id")))
        if item is None:
            strangers.append(row.required("id"))
            continue
        check(item, row)
        sample = _sample(row, item)
        earlier = samples.get((sample.id, sample.repeat))
        if earlier:
            duplicates.append(sample.id)
        if sample.reply or not earlier:
            samples[sample.id, sample.repeat] = sample
    if strangers and not samples:
        raise MatchboxError(
            f"{path}: none of its ids ({_named(strangers)}) is among the items being scored"
        )

    repeats = 1 + max((repeat for _, repeat in samples), default=0)
    missing = [p.id for p in items for repeat in range(repeats) if (p.id, repeat) not in samples]
    for ids, what in (
        (missing, "missing, counted as unanswered"),
        (duplicates, "duplicate, where the last reply counts"),
        (strangers, "not among the items, left out"),
    ):
        if ids:
            notes.append(f"{len(ids)} {what}: {_named(ids)}")
    model, params = _model(table.rows), _params(table.rows)
    return Predictions(list(samples.values()), repeats, model, params, notes)


def _cut_off_notes(table: Table) -> list[str]:
    if not table.cut_off:
        return []
    # The folder is left out: results are shared, and should not depend on where a file lay.
    where = Path(table.cut_off).name
    return [f"{where}: the file is cut off; its {len(table.rows)} whole records count"]


def _sample(row: Row, item: Item) -> Sample:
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
        return Sample(item.id, repeat, error=str(row.fields.get("error") or "the reply was empty"))
    return Sample(item.id, repeat, Reply(text, ending=ending, finish_reason=finish or None))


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
