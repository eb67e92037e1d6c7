"""The leaderboard.md that covers every task."""

from matchbox.benchmarks.mathsticks.release.audit_tables import AUDIT_TITLE
from matchbox.core.wording import MARKS, METHOD
from matchbox.report.results import Results
from matchbox.report.tables.markdown import document, escape, section
from matchbox.report.tables.regimes import regime_tables


def overview(results: Results) -> str:
    tables = [board.table for board in results.boards] + regime_tables(results.boards)
    blocks = [
        "Every answer is in [report.html](report.html), and in [items.csv](items.csv).",
        *map(section, tables),
        "## How sure are we?",
        "![Each row's accuracy, with its 95% interval](leaderboard.svg)",
        MARKS,
        METHOD,
    ]
    if results.audit:
        findings = "\n".join(f"- {escape(table.introduction)}" for table in results.audit)
        blocks += [f"## {AUDIT_TITLE}", findings, "See [the audit](mathsticks/audit.md)."]
    return document("Leaderboard", *blocks)
