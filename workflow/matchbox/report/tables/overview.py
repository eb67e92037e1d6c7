"""The leaderboard.md that covers every task."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from matchbox.core.table import Table
from matchbox.core.wording import MARKS, METHOD
from matchbox.report.results import Results
from matchbox.report.tables.comparisons import comparison_tables
from matchbox.report.tables.details import group_tables
from matchbox.report.tables.markdown import bullets, document, escape, section
from matchbox.report.tables.release_dates import release_splits, release_table


def overview(results: Results) -> str:
    tables: list[Table] = []
    for board in results.boards:
        splits = release_splits(results, board)
        extras = [*group_tables(board), *([release_table(splits)] if splits else [])]
        tables += [board.table, *(replace(t, title=f"{board.title}: {t.title}") for t in extras)]
    tables += comparison_tables(results)
    blocks = [
        "Every answer is in [report.html](report.html), and in [items.csv](items.csv). "
        "Tables and figures for a paper are in [paper/](paper).",
        *_sections(tables),
        "## How sure are we?",
        "![Each row's accuracy, with its 95% interval](leaderboard.svg)",
        MARKS,
        METHOD,
    ]
    for appendix in results.appendices:
        findings = bullets(table.introduction for table in appendix.tables)
        link = f"See [the {appendix.name}]({appendix.link})."
        blocks += [f"## {escape(appendix.title)}", findings, link]
    return document("Leaderboard", *blocks)


def _sections(tables: Sequence[Table]) -> list[str]:
    """A note that several tables have is given once, after them all."""
    counts = Counter(note for table in tables for note in set(table.notes))
    shared = [note for table in tables for note in table.notes if counts[note] > 1]
    own = [replace(table, notes=[n for n in table.notes if counts[n] == 1]) for table in tables]
    return [*map(section, own), *(["## Notes", bullets(dict.fromkeys(shared))] if shared else [])]
