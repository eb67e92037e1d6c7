"""CSV files that are safe to open in a spreadsheet, and the table of every answer."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchbox.core.files import Json, replacing
from matchbox.core.table import Table
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.results import Results
from matchbox.scoring.ranking import Row
from matchbox.scoring.records import Record

_TEXT, _COUNT, _REAL = pa.string(), pa.int64(), pa.float64()
_GROUP_BYTES = 8_000_000
_FIRST = {
    **dict.fromkeys(["task", "source", "model", "provider", "kind", "id"], _TEXT),
    "repeat": _COUNT,
}
_LAST = {
    **dict.fromkeys(["problem", "gold", "extracted", "outcome"], _TEXT),
    "correct": pa.bool_(),
    **dict.fromkeys(["reason", "error", "finish_reason"], _TEXT),
    **{f"{kind}_tokens": _COUNT for kind in ("input", "output", "reasoning", "cached")},
    **dict.fromkeys(["cost_usd", "latency_s"], _REAL),
    **dict.fromkeys(["served_model", "answered_at", "response_raw", "verdict_by"], _TEXT),
    **dict.fromkeys(["rule_outcome", "item_date"], _TEXT),
    "unjudged": pa.bool_(),
    **dict.fromkeys(["diagnosis", "person", "marks", "part_of_set"], _TEXT),
    **dict.fromkeys(["turns", "tool_calls"], _COUNT),
    "choices": _TEXT,
}


def write_items(folder: Path, results: Results, columns: Mapping[str, str]) -> None:
    """items.csv and items.parquet, in one pass that holds a few megabytes at a time.

    `columns` are the benchmarks' own, each with its kind: str or int.
    """
    own = {
        name: _COUNT if kind == "int" else _TEXT
        for name, kind in columns.items()
        if name not in _FIRST | _LAST
    }
    slices = {board.task: _slice_columns(results, board, own) for board in results.boards}
    of_slices = {column: _TEXT for named in slices.values() for column in named.values()}
    schema = pa.schema(_FIRST | own | of_slices | _LAST)
    lines = (
        _line(board, row, record, own, slices[row.task])
        for board in results.boards
        for row in board.rows
        for record in results.records(row.task, row.model)
    )
    with (
        csv_writer(folder / "items.csv", schema.names) as write_lines,
        replacing(folder / "items.parquet") as temporary,
        pq.ParquetWriter(temporary, schema, compression="zstd") as parquet,
    ):
        for group in _groups(lines):
            write_lines(group)
            parquet.write_table(pa.Table.from_pylist(group, schema))


def marks_text(board: Leaderboard, row: Row) -> str:
    return "; ".join(board.marks[row.model].tags)


def _slice_columns(results: Results, board: Leaderboard, own: Json) -> dict[str, str]:
    """The column of each slice that is text. A user's slice can have a name that is taken."""
    first = board.fullest
    fields = next(iter(results.records(board.task, first.model))).item.fields
    return {
        name: name if own.get(name) == _TEXT else f"slice_{name}"
        for name in first.slices
        if not (own.get(name) == _COUNT and isinstance(fields.get(name), int))
    }


def _line(
    board: Leaderboard, row: Row, record: Record, own: Json, slices: Mapping[str, str]
) -> Json:
    found, item = record.to_json(), record.item
    choices = item.fields.get("choices")
    found |= (found["usage"] or {}) | {
        "task": row.task,
        "source": row.provenance["source"],
        "provider": row.provider,
        "kind": row.kind,
        "marks": marks_text(board, row),
        "part_of_set": row.part_of_set,
        "gold": item.fields.get("answer"),
        "choices": json.dumps(choices, ensure_ascii=False) if choices else None,
        "correct": record.correct,
        "unjudged": record.unjudged,
        "tool_calls": record.tool_calls if row.provenance.get("tools") else None,
        "diagnosis": record.diagnosis.kind if record.diagnosis and not record.correct else None,
    }
    line = {name: found.get(name) for name in (*_FIRST, *_LAST)}
    for name, kind in own.items():
        value = item.fields.get(name)
        line[name] = value if kind == _TEXT or isinstance(value, int) else None
    line |= {column: item.slices.get(name) for name, column in slices.items()}
    kinds = _FIRST | own | _LAST
    return {name: _text(v) if kinds.get(name, _TEXT) == _TEXT else v for name, v in line.items()}


def _groups(lines: Iterable[Json]) -> Iterator[list[Json]]:
    group, size = [], 0
    for line in lines:
        group.append(line)
        size += sum(len(value) if isinstance(value, str) else 8 for value in line.values())
        if size > _GROUP_BYTES:
            yield group
            group, size = [], 0
    yield from [group] if group else []


def _text(value: object) -> str | None:
    """UTF-8 has no form for a lone surrogate."""
    return None if value is None else str(value).encode(errors="backslashreplace").decode()


_FORMULA = re.compile(r"[\t\r\n]|\s*+[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


@contextmanager
def csv_writer(path: Path, names: Sequence[str]) -> Iterator[Callable[[Iterable[Json]], None]]:
    """Yield a function that adds lines. A value that a line lacks is blank."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_inert, names))
        yield lambda lines: writer.writerows([_inert(line.get(n)) for n in names] for line in lines)


def _inert(value: object) -> object:
    """Text that a spreadsheet will not run as a formula, nor pandas cut short at a NUL."""
    if not isinstance(value, str):
        return value
    guard = "'" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else ""
    return guard + value.replace("\0", "\\x00")


def write_csv(path: Path, lines: Sequence[Json]) -> None:
    with csv_writer(path, list(dict.fromkeys(name for line in lines for name in line))) as write:
        write(lines)


def text_lines(table: Table) -> list[Json]:
    """A table as the text of its cells."""
    names = [column.name for column in table.columns]
    scope = {"part_of_set": table.scope.removesuffix(" items")} if table.scope else {}
    return [dict(zip(names, (c.plain for c in line), strict=True)) | scope for line in table.lines]


def score_lines(board: Leaderboard) -> list[Json]:
    """A leaderboard as one unrounded value a cell."""
    lines = [dict(_score_line(board, row)) for row in board.rows]
    if people := board.reference:
        counts = {"accuracy": people.accuracy, "correct": people.correct, "total": people.total}
        groups = {f"{board.grouping}={group}": share for group, share in people.groups.items()}
        lines.append({"model": people.name, "kind": "published reference", **counts, **groups})
    return lines


def _score_line(board: Leaderboard, row: Row) -> Iterator[tuple[str, object]]:
    series = row.provenance.get("series") or {}
    passes = row.pass_at_k_bounds.get(str(row.repeats)) or (None, None)
    yield from {"model": row.model, "provider": row.provider, "kind": row.kind}.items()
    yield "variant", "; ".join(board.marks[row.model].setup)
    yield from {"marks": marks_text(board, row), "part_of_set": row.part_of_set}.items()
    yield "rank", row.rank
    yield from zip(("rank_best", "rank_worst"), row.rank_range or (None, None), strict=True)
    yield "accuracy", row.accuracy
    yield from zip(("ci95_low", "ci95_high"), row.ci95, strict=True)
    yield "accuracy_upper_bound", row.accuracy_bounds[1]
    yield "accuracy_if_undecided_right", row.accuracy_if_undecided_right
    yield from {"total": row.total, **row.outcomes, "unjudged": row.unjudged}.items()
    yield from {"rule_correct": row.rule_correct, "repeats": row.repeats}.items()
    yield from zip(("pass_at_repeats", "pass_at_repeats_upper_bound"), passes, strict=True)
    votes = row.majority_vote_bounds or (None, None)
    yield from zip(("majority_vote", "majority_vote_upper_bound"), votes, strict=True)
    for name in ("cost_usd", "cost_known_usd", "cost_per_correct_usd", "output_tokens_per_answer"):
        yield name, getattr(row, name)
    yield from {"series": series.get("name"), "step": series.get("step")}.items()
    for name, tallies in row.slices.items():
        yield from ((f"{name}={value}", tally["accuracy"]) for value, tally in tallies.items())
