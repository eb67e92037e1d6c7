"""The answers that a person should look at, in the form of an overrides file."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from matchbox.benchmarks import registry
from matchbox.benchmarks.choice_order import in_source_order, is_letters, unshuffled
from matchbox.core.errors import MatchboxError
from matchbox.core.task import Task
from matchbox.core.user_files import column_key, read_text
from matchbox.core.wording import one_line
from matchbox.graders.overrides import ALIASES, COLUMNS, Key, read_lines
from matchbox.scoring.corrections import is_in_doubt, key_of
from matchbox.scoring.records import Record

_CONTEXT = ("gold", "verdict", "reason", "models", "problem")


@dataclass(frozen=True)
class Doubt:
    task: Task
    record: Record
    models: dict[str, None] = field(default_factory=dict)

    def cells(self) -> dict[str, str]:
        task, record = self.task, self.record
        item, answer = record.item, in_source_order(record.item, record.extracted or "")
        # Show the choices under the letters that the line uses.
        if is_letters(answer) and "choice_order" in item.fields:
            item = unshuffled(item)
        case = registry.judging(task.package).case(task, item) if task.judged else ("", "")
        return {
            "task": task.name,
            "id": record.item.id,
            "answer": answer,
            "gold": case[1],
            "verdict": f"{record.outcome} ({record.verdict_by})",
            "reason": record.reason,
            "models": ", ".join(self.models),
            "problem": one_line(case[0], 2000),
        }


def doubts(rows: Iterable[tuple[Task, Iterable[Record]]]) -> dict[Key, Doubt]:
    """The answers that are still in doubt, and those on which the judge differs from the rules."""
    found: dict[Key, Doubt] = {}
    for task, records in rows:
        for record in records:
            differs = record.verdict_by == "judge" and record.outcome != record.rule_outcome
            is_open = record.verdict_by == "rules" and is_in_doubt(record)
            # A task with no judge has its own rule for what is no answer.
            is_open = is_open and (task.judged or record.outcome == "undecided")
            if (differs or is_open) and (key := key_of(task.name, record)):
                found.setdefault(key, Doubt(task, record)).models[record.model] = None
    return found


def add_doubts(path: Path, found: Mapping[Key, Doubt]) -> int:
    """Appends those that the file lacks, in its own columns. Returns how many."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise MatchboxError(f"{path}: corrections are written as CSV; name a file with --output")
    lines = dict(read_lines(path)) if path.exists() else {}
    first = next(iter(lines.values()), None)
    separator = (first and first.separator) or ("\t" if path.suffix.lower() == ".tsv" else ",")
    columns = _header(path, separator) if first else [*COLUMNS, *_CONTEXT]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    if not first:
        text.write("\ufeff")  # by which spreadsheets know UTF-8
        writer.writerow(columns)
    elif not path.read_bytes().endswith((b"\n", b"\r")):
        text.write("\r\n")
    new = [doubt.cells() for key, doubt in found.items() if key not in lines]
    writer.writerows([_as_text(cells.get(name, "")) for name in columns] for cells in new)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab" if first else "wb") as file:
        file.write(text.getvalue().encode(errors="backslashreplace"))
    return len(new)


def _header(path: Path, separator: str) -> list[str]:
    """Every column in its place, with those that have no name, such as pandas' index."""
    for line in read_text(path).splitlines():
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        names = [column_key(cell) for cell in cells]
        if {"task", "id", "correct"} <= set(names):
            return names if "answer" in names else [ALIASES.get(name, name) for name in names]
    raise MatchboxError(f"{path}: no header with the columns {', '.join(COLUMNS[:4])}")


def _as_text(cell: str) -> str:
    """A spreadsheet would run =1+1, and would save 1/2 as a date and 0.50 as 0.5."""
    stripped = cell.lstrip()
    at_risk = stripped.startswith(tuple("=+-@＝＋－＠")) or (
        stripped[:1].isdigit()
        and not (stripped.isdigit() and len(stripped) < 12 and stripped[0] != "0")
    )
    return "'" * (at_risk and cell != "0") + cell
