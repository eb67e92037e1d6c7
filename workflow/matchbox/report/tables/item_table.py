"""The tidy table: one line for each task, model, item and repeat."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchbox.core.files import Json, replacing
from matchbox.scoring.records import Record
from matchbox.scoring.row import Row

_TEXT, _COUNT, _REAL = pa.string(), pa.int64(), pa.float64()
_FORMULA = re.compile(r"[\t\r\n]|\s*+[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def item_schema(columns: Mapping[str, str]) -> pa.Schema:
    """`columns` are the benchmarks' own, each with its kind: str or int."""
    return pa.schema(
        {
            **dict.fromkeys(["task", "source", "model", "provider", "kind", "id"], _TEXT),
            "repeat": _COUNT,
            **{name: _COUNT if kind == "int" else _TEXT for name, kind in columns.items()},
            **dict.fromkeys(["problem", "gold", "extracted", "outcome"], _TEXT),
            "correct": pa.bool_(),
            **dict.fromkeys(["reason", "error", "finish_reason"], _TEXT),
            **{f"{kind}_tokens": _COUNT for kind in ("input", "output", "reasoning", "cached")},
            **dict.fromkeys(["cost_usd", "latency_s"], _REAL),
            **dict.fromkeys(["served_model", "answered_at", "response_raw", "verdict_by"], _TEXT),
        }
    )


def item_lines(schema: pa.Schema, row: Row, records: Iterable[Record]) -> Iterator[Json]:
    for record in map(Record.to_json, records):
        fields = {
            **record["slices"],
            **record,
            **(record["usage"] or {}),
            "task": row.provenance["task"],
            "source": row.provenance["source"],
            "provider": row.provider,
            "kind": row.kind,
            "gold": record.get("answer"),
            "correct": record["outcome"] == "correct",
        }
        yield {name: _encodable(fields.get(name)) for name in schema.names}


def write_parquet(path: Path, schema: pa.Schema, lines: Sequence[Json]) -> None:
    with replacing(path) as temporary:
        pq.write_table(pa.Table.from_pylist(lines, schema), temporary, compression="zstd")


def write_csv(path: Path, schema: pa.Schema, lines: Sequence[Json]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(schema.names)
        writer.writerows(map(_inert, line.values()) for line in lines)


def _encodable(value: object) -> object:
    """UTF-8 has no form for a lone surrogate."""
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _inert(value: object) -> object:
    """Text that a spreadsheet will not run as a formula, nor pandas cut short at a NUL."""
    if not isinstance(value, str):
        return value
    guard = "'" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else ""
    return guard + value.replace("\0", "\\x00")
