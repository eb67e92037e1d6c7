"""Read the tables that users bring: JSON, JSONL, CSV, TSV or Parquet."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.files import Json
from matchbox.core.user_files.cells import cell_text, column_key
from matchbox.core.user_files.csv_records import csv_records
from matchbox.core.user_files.json_records import CutOffError, json_records
from matchbox.core.user_files.parquet_records import parquet_records
from matchbox.core.user_files.utf8 import read_text as read_text

MAX_ROWS = 1_000_000
WORKBOOKS = (".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Row:
    where: str  # file and line, for messages
    fields: Json
    separator: str | None = None  # of a CSV

    def text(self, column: str) -> str:
        """The cell as a person would see it, empty if it is missing."""
        try:
            return cell_text(self.fields.get(column))
        except ValueError as error:
            raise self.error(f"`{column}` {error}") from None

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
            raise CutOffError(self.cut_off)
        return self.rows


def read_table(
    path: Path, needs: Sequence[str], aliases: Mapping[str, str], *, allow_empty: bool = False
) -> Table:
    """All of `stream_rows`, or all that comes before the place where the file is cut off."""
    rows: list[Row] = []
    try:
        for row in stream_rows(path, needs, aliases, allow_empty=allow_empty):
            rows.append(row)
    except CutOffError as error:
        return Table(rows, error.where)
    return Table(rows, None)


def stream_rows(
    path: Path, needs: Sequence[str], aliases: Mapping[str, str], *, allow_empty: bool = False
) -> Iterator[Row]:
    """Rows under their `column_key`s. `needs` are the columns that mark a CSV's header."""
    suffix, separator = path.suffix.lower(), None
    if suffix in WORKBOOKS:
        raise MatchboxError(f"{path}: a workbook cannot be read; save it as CSV, in UTF-8")
    if suffix == ".parquet":
        records = parquet_records(path, MAX_ROWS)
    elif suffix in (".csv", ".tsv"):
        separator, records = csv_records(path, needs, aliases)
    else:
        records = json_records(path)
    count = 0
    for count, (place, record) in enumerate(records, 1):
        if count > MAX_ROWS:
            raise MatchboxError(f"{path}: more than the limit of {MAX_ROWS:,} records")
        where = f"{path}, {place}"
        yield Row(where, _tidy(where, record, aliases), separator)
    if not count and not allow_empty:
        raise MatchboxError(f"{path}: the file holds no records")


def _tidy(where: str, record: object, aliases: Mapping[str, str]) -> Json:
    if not isinstance(record, dict):
        raise MatchboxError(f"{where}: expected a record, as in {{...}}")
    fields: Json = {}
    for name, value in record.items():
        first = fields.setdefault(column_key(name), value)
        if first is not value and first != value:
            raise MatchboxError(f"{where}: two columns have the same name, `{column_key(name)}`")
    found = {name: fields[alias] for alias, name in aliases.items() if alias in fields}
    return fields | {name: value for name, value in found.items() if name not in fields}


def comparable_id(id: str) -> str:
    """Spreadsheets and pandas turn 00004879 into 4879 or 4879.0."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", id)
    return number[1] if number else id
