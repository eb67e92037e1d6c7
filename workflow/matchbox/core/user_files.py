"""Read the tables that users bring: JSON, JSONL, CSV, TSV or Parquet."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json

MAX_BYTES = 1_000_000_000
MAX_ROWS = 1_000_000
_HEADER_WITHIN_LINES = 20
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")  # a mark survives inside files joined by `cat`


@dataclass(frozen=True)
class Row:
    where: str  # file and line, for messages
    fields: Json
    separator: str | None = None  # of a CSV

    def text(self, column: str) -> str:
        """The cell as text, empty if it is missing."""
        value = self.fields.get(column)
        if isinstance(value, dict | list):
            raise self.error(f"`{column}` should be text")
        return "" if value is None else str(value)

    def required(self, column: str) -> str:
        if not (text := self.text(column).strip()):
            raise self.error(f"`{column}` is missing or empty")
        return text

    def whole_number(self, column: str) -> int | None:
        if not (text := self.text(column).strip()):
            return None
        with suppress(ValueError):
            if (number := float(text)).is_integer() and 0 <= number < 1e15:
                return int(number)
        raise self.error(f"`{column}` should be a whole number, not {text[:40]!r}")

    def error(self, cause: str) -> MatchboxError:
        return MatchboxError(f"{self.where}: {cause}")


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    cut_off: str | None  # where the file ends, if that is in the middle of its records

    def whole(self) -> list[Row]:
        if self.cut_off:
            raise MatchboxError(f"{self.cut_off}: the file ends in the middle of its records")
        return self.rows


class _CutOffError(Exception):
    pass


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    _check_size(path, max_bytes)
    try:
        # Incremental, so that a file cut off inside a character still opens.
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(path.read_bytes())
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MatchboxError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None
    return re.sub(r"\r\n?", "\n", text)


def read_table(path: Path, needs: Sequence[str], aliases: Mapping[str, str]) -> Table:
    """Rows with lower-case column names. `needs` are the columns that mark a CSV's header."""
    suffix, separator = path.suffix.lower(), None
    if suffix in (".xlsx", ".xls", ".ods"):
        raise MatchboxError(f"{path}: a workbook cannot be read; save it as CSV, in UTF-8")
    if suffix == ".parquet":
        records = _parquet_records(path)
    elif suffix in (".csv", ".tsv"):
        separator, records = _csv_records(path, needs, aliases)
    else:
        records = _json_records(path)
    rows: list[Row] = []
    cut_off = None
    try:
        for place, record in records:
            if not isinstance(record, dict):
                raise MatchboxError(f"{path}, {place}: expected a record, as in {{...}}")
            if len(rows) == MAX_ROWS:
                raise MatchboxError(f"{path}: more than the limit of {MAX_ROWS:,} records")
            rows.append(Row(f"{path}, {place}", _tidy(record, aliases), separator))
    except _CutOffError as error:
        cut_off = f"{path}, {error}"
    if not rows and not cut_off:
        raise MatchboxError(f"{path}: the file holds no records")
    return Table(rows, cut_off)


def _check_size(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise MatchboxError(f"{path}: no such file")
    if path.stat().st_size > max_bytes:
        raise MatchboxError(f"{path}: larger than the limit of {max_bytes:,} bytes")


def _tidy(record: Json, aliases: Mapping[str, str]) -> Json:
    fields = {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in record.items()}
    return {name: fields[alias] for alias, name in aliases.items() if alias in fields} | fields


def _json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """A list of records, or one after another. Decimals stay the text that was typed."""
    text = read_text(path).rstrip()
    decoder = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)
    in_list = text.lstrip().startswith("[")
    position = text.index("[") + 1 if in_list else 0
    line, counted = 1, 0
    while True:
        gap = _BETWEEN_RECORDS.match(text, position)
        position = gap.end() if gap else position
        line, counted = line + text.count("\n", counted, position), position
        if position == len(text) and in_list:
            raise _CutOffError(f"line {line}")
        if position == len(text) or (in_list and position == len(text) - 1 and text[-1] == "]"):
            return
        try:
            record, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            ran_out = re.fullmatch(r"[\w\\.+-]{0,11}", text[error.pos : error.pos + 12])
            if text[position] == "{" and (ran_out or error.msg.startswith("Unterminated")):
                raise _CutOffError(f"line {line}") from None
            where = f"{path}, line {error.lineno}"
            raise MatchboxError(f"{where}: not valid JSON: {error.msg}") from None
        except (ValueError, RecursionError):
            raise MatchboxError(f"{path}, line {line}: a value is too long or too deep") from None
        yield f"line {line}", record


def _csv_records(
    path: Path, needs: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, Iterator[tuple[str, Json]]]:
    csv.field_size_limit(MAX_BYTES)
    file = io.StringIO(read_text(path))
    for line, text in enumerate(islice(file, _HEADER_WITHIN_LINES), 1):
        for separator in ",;\t|":
            header = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            if set(needs) <= set(_tidy(dict.fromkeys(header), aliases)):
                return separator, _csv_body(path, file, header, separator, line)
    raise MatchboxError(f"{path}, line 1: no header with the columns {', '.join(needs)}")


def _csv_body(
    path: Path, file: io.StringIO, header: list[str], separator: str, header_line: int
) -> Iterator[tuple[str, Json]]:
    names = [name.strip().lower() for name in header if name.strip()]
    if len(set(names)) < len(names):
        raise MatchboxError(f"{path}, line {header_line}: two columns have the same name")
    width = max(index for index, name in enumerate(header, 1) if name.strip())
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and cells != header:
                if len(cells) < width or any(map(str.strip, cells[len(header) :])):
                    raise csv.Error(
                        f"{len(cells)} cells under {width} columns; "
                        f"a cell that holds {separator!r} or a line break needs quotes"
                    )
                yield f"line {line}", dict(zip(header, cells, strict=False))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise MatchboxError(f"{path}, line {line}: not valid CSV: {error}") from None


def _parquet_records(path: Path) -> Iterator[tuple[str, Json]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    _check_size(path, MAX_BYTES)
    try:
        batches = pq.ParquetFile(path).iter_batches()
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield f"row {number}", record
    except (pa.ArrowException, OSError) as error:
        raise MatchboxError(f"{path}: not a readable Parquet file: {error}") from None


def comparable_id(id: str) -> str:
    """Spreadsheets and pandas turn 00004879 into 4879 or 4879.0."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", id)
    return number[1] if number else id
