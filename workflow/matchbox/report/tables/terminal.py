"""Scores as plain text, for the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import wrap
from unicodedata import east_asian_width

from matchbox.core.files import Json
from matchbox.core.table import Cell, Column
from matchbox.core.wording import one_line
from matchbox.report.tables.leaderboard import MODEL, PROVIDER, RANK, Leaderboard
from matchbox.scoring.row import Row, best_first

_WIDTH = 100
_GAP = "  "
# Not every console's encoding has these.
_ASCII = str.maketrans({"≥": ">=", "“": '"', "”": '"', "…": "..."})


def score_table(scores: Sequence[Json]) -> str:
    """One block for each task, set of items and scoring rule, best row first."""
    blocks: dict[tuple[str, ...], list[Json]] = {}
    for score in scores:
        key = tuple(score["provenance"][name] for name in ("task", "items_sha256", "scoring"))
        blocks.setdefault(key, []).append(score)
    boards = (Leaderboard(list(map(Row.from_json, best_first(b))), None) for b in blocks.values())
    return "\n\n".join("\n".join(_block(board)) for board in boards)


def _block(board: Leaderboard) -> Iterator[str]:
    columns = {c.name: _aligned(c) for c in board.table.columns if c.name not in (RANK, PROVIDER)}
    names = [_name(board, row) for row in board.rows]
    columns[MODEL] = _aligned(Column(MODEL, names))
    # Where the table is too wide these give way, in this order: leaderboard.md has them all.
    extras = [name for name in columns if name.startswith("pass@") or name == "Majority vote"]
    for spare in (list(board.group_columns), extras, ["Cost"]):
        if not _fits(columns):
            columns = {name: texts for name, texts in columns.items() if name not in spare}
    # Then what qualifies a score goes to a line under its row, last column first.
    under: list[list[str]] = [[] for _ in board.rows]
    if not _fits(columns):
        under = [list(board.variants.differences[row.model]) for row in board.rows]
        bare = [Cell(row.model, tags=_kinds(row)) for row in board.rows]
        columns[MODEL] = _aligned(Column(MODEL, bare))
    cells = {column.name: column.cells for column in board.table.columns}
    while not _fits(columns) and list(columns)[-1] not in ("95% interval", "Correct"):
        name, _ = columns.popitem()
        for remarks, cell in zip(under, cells[name], strict=True):
            remarks += [f"{name.lower()}: {cell.text}"] if cell.text != "0" else []

    yield _plain(f"{board.title} ({board.rows[0].provenance['scoring']} rule)")
    for line, remarks in zip(zip(*columns.values(), strict=True), [[], *under], strict=True):
        yield _GAP.join(line).rstrip()
        text = _plain("; ".join(remarks))
        yield from wrap(text, _WIDTH, initial_indent=_GAP, subsequent_indent=_GAP)


def _kinds(row: Row) -> tuple[str, ...]:
    """Its tags without their counts, which have columns."""
    return tuple(tag.partition(":")[0] for tag in row.tags)


def _name(board: Leaderboard, row: Row) -> Cell:
    return replace(board.name_cell(row), tags=_kinds(row) + board.variants.differences[row.model])


def _fits(columns: dict[str, list[str]]) -> bool:
    return _width(_GAP.join(texts[0] for texts in columns.values())) <= _WIDTH


def _plain(text: str) -> str:
    return one_line(text, 1000).translate(_ASCII)


def _width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def _aligned(column: Column) -> list[str]:
    texts = list(map(_plain, [column.name, *(cell.plain for cell in column.cells)]))
    width = max(map(_width, texts))
    padded = ((text, " " * (width - _width(text))) for text in texts)
    return [space + text if column.numeric else text + space for text, space in padded]
