"""CSV files that are safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from matchbox.core.files import Json, replacing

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
