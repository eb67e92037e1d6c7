"""The tidy table: one line for each task, model, item and repeat."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from matchbox.benchmarks.mathsticks.board.slices import KEY_SLICES
from matchbox.core.files import Json, replacing
from matchbox.scoring.row import Row

_TEXT, _COUNT, _REAL = pa.string(), pa.int64(), pa.float64()
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(["task", "source", "model", "provider", "kind", "id"], _TEXT),
        "repeat": _COUNT,
        "level": _COUNT,
        **dict.fromkeys([*KEY_SLICES, "subset", "problem", "gold", "extracted", "outcome"], _TEXT),
        "correct": pa.bool_(),
        **dict.fromkeys(["reason", "error", "finish_reason"], _TEXT),
        **{f"{kind}_tokens": _COUNT for kind in ("input", "output", "reasoning", "cached")},
        **dict.fromkeys(["cost_usd", "latency_s"], _REAL),
        **dict.fromkeys(["served_model", "answered_at", "response_raw"], _TEXT),
    }
)
_FORMULA = re.compile(r"[\t\r\n]|\s*+[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


def item_lines(row: Row, records: Iterable[Json]) -> Iterator[Json]:
    for record in records:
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
        yield {name: _encodable(fields.get(name)) for name in _SCHEMA.names}


def write_parquet(path: Path, lines: Sequence[Json]) -> None:
    with replacing(path) as temporary:
        pq.write_table(pa.Table.from_pylist(lines, _SCHEMA), temporary, compression="zstd")


def write_csv(path: Path, lines: Sequence[Json]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_SCHEMA.names)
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
