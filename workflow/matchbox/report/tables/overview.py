"""The leaderboard.md that covers every task."""

from matchbox.core.wording import MARKS, METHOD
from matchbox.report.results import Results
from matchbox.report.tables.comparisons import comparison_tables
from matchbox.report.tables.markdown import document, escape, section


def overview(results: Results) -> str:
    tables = [board.table for board in results.boards] + comparison_tables(results)
    blocks = [
        "Every answer is in [report.html](report.html), and in [items.csv](items.csv).",
        *map(section, tables),
        "## How sure are we?",
        "![Each row's accuracy, with its 95% interval](leaderboard.svg)",
        MARKS,
        METHOD,
    ]
    for appendix in results.appendices:
        findings = "\n".join(f"- {escape(table.introduction)}" for table in appendix.tables)
        blocks += [f"## {appendix.title}", findings, f"See [the {appendix.name}]({appendix.link})."]
    return document("Leaderboard", *blocks)
