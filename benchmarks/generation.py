"""All puzzles and solutions to Parquet, beside the bare numpy search that finds them."""

import sys

from measure import CHECKOUT, measure, project, row

RUNS = 3
BARE_SEARCH = """
from matchbox.benchmarks.mathsticks.board.rules import LEVELS
from matchbox.benchmarks.mathsticks.generation.expansion import batches
for level in LEVELS:
    for batch in batches(level):
        pass
"""


def cost(*arguments: object) -> str:
    """Of a whole process, imports included, in its quickest run."""
    with project() as folder:
        best = min(measure([sys.executable, *arguments], folder) for _ in range(RUNS))
    return f"{best.cpu_s:.1f} CPU s, {best.peak_mb:.0f} MB"


def main() -> None:
    row(
        "All puzzles and solutions, to Parquet",
        f"a bare numpy enumeration, {cost('-c', BARE_SEARCH)}",
        "5 CPU s, 600 MB",
        cost(CHECKOUT / "workflow/scripts/generate.py", "--output", "puzzles.parquet"),
    )


if __name__ == "__main__":
    main()
