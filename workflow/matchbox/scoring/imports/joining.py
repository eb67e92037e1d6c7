"""Read answers that were made elsewhere, and join them to items."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.reply import Sample
from matchbox.core.task import Item
from matchbox.core.user_files import MAX_ROWS, Row, comparable_id, read_table
from matchbox.scoring.imports import harness_logs, plain_tables
from matchbox.scoring.imports.by_prompt import PromptIndex
from matchbox.scoring.imports.prediction import Prediction

Check = Callable[[Item, Row], None]
_NAMED = 10


@dataclass(frozen=True)
class Predictions:
    samples: list[Sample]
    repeats: int
    model: str | None  # if every record names the same one
    params: Json
    notes: list[str]


def read_predictions(path: Path, items: Sequence[Item], check: Check) -> Predictions:
    """`path` is a file, or EvalScope's folder of one model's files."""
    notes: list[str] = []
    files = sorted(path.glob("[!.]*.jsonl")) if path.is_dir() else [path]
    found = [prediction for file in files for prediction in _read(file, notes)]
    joined = list(zip(_items_of(found, items, check), found, strict=True))
    strangers = [p.id or Path(p.row.where).name for item, p in joined if item is None]
    samples, duplicates = _samples([(item, p) for item, p in joined if item])
    if strangers and not samples:
        raise MatchboxError(
            f"{path}: none of its ids ({_named(strangers)}) is among the items being scored; "
            "are these answers to another set of items?"
        )
    repeats = 1 + max((repeat for _, repeat in samples), default=0)
    if repeats * len(items) > MAX_ROWS:
        raise MatchboxError(f"{path}: {repeats} repeats are past the limit of {MAX_ROWS:,} records")
    missing = [i.id for i in items for repeat in range(repeats) if (i.id, repeat) not in samples]
    for ids, what in (
        (missing, "missing, counted as unanswered"),
        (duplicates, "duplicate, where the last reply counts"),
        (strangers, "not among the items, left out"),
    ):
        if ids:
            notes.append(f"{len(ids)} {what}: {_named(ids)}")
    models = {prediction.model for prediction in found}
    if len(models - {None}) > 1:
        notes.append(f"its records name several models: {_named(sorted(filter(None, models)))}")
    model = models.pop() if len(models) == 1 else None
    return Predictions(list(samples.values()), repeats, model, _params(found), notes)


def _read(path: Path, notes: list[str]) -> Iterator[Prediction]:
    if path.suffix.lower() == ".eval":
        return harness_logs.inspect_archive(path)
    table = read_table(path, plain_tables.NEEDS, plain_tables.ALIASES)
    if table.cut_off:
        # The folder is left out: results are shared, and should not depend on where a file lay.
        where = Path(table.cut_off).name
        notes.append(f"{where}: the file is cut off; its {len(table.rows)} whole records count")
    if table.rows and harness_logs.is_inspect(table.rows[0]):
        return harness_logs.inspect_json(table.rows[0])
    if table.rows and all(map(harness_logs.is_evalscope, table.rows)):
        return map(harness_logs.evalscope_prediction, table.rows)
    return plain_tables.table_predictions(table.rows)


def _items_of(
    found: Sequence[Prediction], items: Sequence[Item], check: Check
) -> Iterator[Item | None]:
    exact = {item.id: item for item in items}
    alike = Counter(comparable_id(item.id) for item in items)
    loose = {comparable_id(i.id): i for i in items if alike[comparable_id(i.id)] == 1}
    index = cache(lambda: PromptIndex(items))
    for prediction in found:
        id = prediction.id or ""
        item = exact.get(id) or loose.get(comparable_id(id))
        if prediction.prompt is None:
            if item:
                check(item, prediction.row)
        elif item is None or _is_a_count(id):
            asked = index().find(prediction.prompt)
            if len(asked) > 1 and item not in asked:
                twins = _named([twin.id for twin in asked])
                raise prediction.row.error(
                    f"its prompt fits several items, and no id tells which: {twins}"
                )
            item = item if item in asked else next(iter(asked), None)
        yield item


def _is_a_count(id: str) -> bool:
    """A harness numbers samples that have no id, so such a number may be any item's."""
    return id.isdigit() and not id.startswith("00")


def _samples(
    joined: Sequence[tuple[Item, Prediction]],
) -> tuple[dict[tuple[str, int], Sample], list[str]]:
    """Repeats may be numbered from 0, from 1 or by their seeds: only their order counts."""
    numbers = sorted({p.repeat for _, p in joined if p.repeat is not None})
    ranks = {number: rank for rank, number in enumerate(numbers)}
    samples: dict[tuple[str, int], Sample] = {}
    seen, duplicates = Counter[str](), []
    for item, prediction in joined:
        repeat = seen[item.id] if prediction.repeat is None else ranks[prediction.repeat]
        seen[item.id] += 1
        if earlier := samples.get((item.id, repeat)):
            duplicates.append(item.id)
        if prediction.reply or not earlier:
            samples[item.id, repeat] = Sample(item.id, repeat, prediction.reply, prediction.error)
    return samples, duplicates


def _params(found: Sequence[Prediction]) -> Json:
    try:
        (temperature,) = {float(p.temperature.replace(",", ".")) for p in found if p.temperature}
    except ValueError:
        return {}
    return {"temperature": temperature} if 0 <= temperature < 100 else {}


def _named(ids: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(ids))
    more = f" and {len(distinct) - _NAMED} more" if len(distinct) > _NAMED else ""
    return ", ".join(distinct[:_NAMED]) + more
