"""The records of a CSV or TSV file, whatever its separator and whatever stands above its header."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from matchbox.core.errors import MatchboxError
from matchbox.core.user_files.cells import column_key
from matchbox.core.user_files.utf8 import MAX_BYTES, read_lines
from matchbox.core.wording import one_line

_HEADER_WITHIN_LINES = 20

Records = Iterator[tuple[str, object]]


def csv_records(
    path: Path, needs: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str | None, Records]:
    """The separator comes first."""
    csv.field_size_limit(MAX_BYTES)
    lines, first = read_lines(path), ""
    for line, text in enumerate(islice(lines, _HEADER_WITHIN_LINES), 1):
        first = first or text.strip()
        for separator in ",;\t|":
            header = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            keys = set(map(column_key, header))
            if set(needs) <= keys | {aliases[key] for key in keys if key in aliases}:
                return separator, _body(path, lines, header, separator, line)
    if not first:
        return None, iter(())
    raise MatchboxError(
        f"{path}, line 1: no header with the columns {', '.join(needs)}; "
        f"the file starts with `{one_line(first, 100)}`"
    )


def _body(
    path: Path, lines: Iterator[str], header: list[str], separator: str, header_line: int
) -> Records:
    named = {index: name for index, name in enumerate(header) if name.strip()}
    if len(set(map(column_key, named.values()))) < len(named):
        raise MatchboxError(f"{path}, line {header_line}: two columns have the same name")
    width = max(named, default=-1) + 1
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and cells != header:
                if len(cells) < width or any(map(str.strip, cells[len(header) :])):
                    raise csv.Error(
                        f"{len(cells)} cells under {width} columns; "
                        f"a cell that holds {separator!r} or a line break needs quotes"
                    )
                yield f"line {line}", {name: cells[index] for index, name in named.items()}
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise MatchboxError(f"{path}, line {line}: not valid CSV: {error}") from None
