"""Scores as plain text, for the command line."""

from collections.abc import Sequence

from matchbox.core.files import Json
from matchbox.core.table import Column, columns_of
from matchbox.core.wording import one_line
from matchbox.report.tables.score_cells import name_cell, score_cells
from matchbox.scoring.row import Row, best_first


def score_table(scores: Sequence[Json]) -> str:
    """One block for each task, set of items and scoring rule, best row first."""
    blocks: dict[tuple[str, ...], list[Json]] = {}
    for score in scores:
        key = tuple(score["provenance"][name] for name in ("task", "items_sha256", "scoring"))
        blocks.setdefault(key, []).append(score)
    return "\n\n".join(_block(list(map(Row.from_json, best_first(b)))) for b in blocks.values())


def _block(rows: Sequence[Row]) -> str:
    provenance = rows[0].provenance
    lines = [{"Model": name_cell(row), **score_cells(row)} for row in rows]
    body = ("  ".join(line) for line in zip(*map(_aligned, columns_of(lines)), strict=True))
    return "\n".join([f"{provenance['title']} ({provenance['scoring']} rule)", *body])


def _aligned(column: Column) -> list[str]:
    # Not every console's encoding has the sign.
    texts = [one_line(column.name), *(cell.plain.replace("≥", ">=") for cell in column.cells)]
    width = max(map(len, texts))
    return [text.rjust(width) if column.numeric else text.ljust(width) for text in texts]
