"""The tidy table: one line for each task, model, item and repeat."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from matchbox.core.files import Json, replacing
from matchbox.report.results import Results
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.spreadsheet import csv_writer
from matchbox.scoring.records import Record
from matchbox.scoring.row import Row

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
        _line(row, record, own, slices[row.task])
        for row, records in results.rows()
        for record in records
    )
    with (
        csv_writer(folder / "items.csv", schema.names) as write_csv,
        replacing(folder / "items.parquet") as temporary,
        pq.ParquetWriter(temporary, schema, compression="zstd") as parquet,
    ):
        for group in _groups(lines):
            write_csv(group)
            arrays = [
                _column([line.get(field.name) for line in group], field.type) for field in schema
            ]
            parquet.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _slice_columns(results: Results, board: Leaderboard, own: Json) -> dict[str, str]:
    """The column of each slice that is text. A user's slice can have a name that is taken."""
    first = board.rows[0]
    fields = results.records[board.task, first.model][0].item.fields
    return {
        name: name if own.get(name) == _TEXT else f"slice_{name}"
        for name in first.slices
        if not (own.get(name) == _COUNT and isinstance(fields.get(name), int))
    }


def _line(row: Row, record: Record, own: Json, slices: Mapping[str, str]) -> Json:
    found, item = record.to_json(), record.item
    found |= (found["usage"] or {}) | {
        "task": row.task,
        "source": row.provenance["source"],
        "provider": row.provider,
        "kind": row.kind,
        "gold": item.fields.get("answer"),
        "correct": record.correct,
    }
    line = {name: found.get(name) for name in (*_FIRST, *_LAST)}
    for name, kind in own.items():
        value = item.fields.get(name)
        line[name] = value if kind == _TEXT or isinstance(value, int) else None
    line |= {column: item.slices.get(name) for name, column in slices.items()}
    return {name: _encodable(value) for name, value in line.items()}


def _groups(lines: Iterable[Json]) -> Iterator[list[Json]]:
    group, size = [], 0
    for line in lines:
        group.append(line)
        size += sum(len(value) if isinstance(value, str) else 8 for value in line.values())
        if size > _GROUP_BYTES:
            yield group
            group, size = [], 0
    yield from [group] if group else []


def _column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """From buffers, because `pa.array` imports pandas, which costs more than the whole table."""
    data: list[object]
    if kind == _TEXT:
        texts = [b"" if value is None else str(value).encode() for value in values]
        data = [array("i", accumulate(map(len, texts), initial=0)), b"".join(texts)]
    elif kind == pa.bool_():
        data = [_bits(values)]
    else:
        data = [array("q" if kind == _COUNT else "d", (value or 0 for value in values))]
    known = _bits([value is not None for value in values])
    return pa.Array.from_buffers(kind, len(values), list(map(pa.py_buffer, [known, *data])))


def _bits(flags: Sequence[bool]) -> bytes:
    return np.packbits(flags, bitorder="little").tobytes()


def _encodable(value: object) -> object:
    """UTF-8 has no form for a lone surrogate."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
