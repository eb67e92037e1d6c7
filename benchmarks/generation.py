"""All puzzles and solutions to Parquet, beside the bare numpy search that finds them."""

import subprocess
import sys
from tempfile import TemporaryDirectory

RUNS = 3
BARE_SEARCH = """
from matchbox.sticks.board import LEVELS
from matchbox.sticks.expansion import batches
for level in LEVELS:
    for batch in batches(level):
        pass
"""
WHOLE_STAGE = """
from pathlib import Path
from matchbox.sticks.enumeration import write_puzzles
write_puzzles(Path("puzzles.parquet"))
"""
# The process's own high-water mark: ru_maxrss would count its parent's memory too.
REPORT = """
import re, time
with open("/proc/self/status") as status:
    print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", status.read())[1])
"""


def cost(code: str) -> str:
    """CPU time and peak memory of a whole process, imports included, in its quickest run."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-c", code + REPORT]
        reports = [subprocess.check_output(command, cwd=folder) for _ in range(RUNS)]
    seconds, kibibytes = min(tuple(map(float, report.split())) for report in reports)
    return f"{seconds:.1f} CPU s, {kibibytes * 1024 / 1e6:.0f} MB"


def main() -> None:
    print(
        f"| All puzzles and solutions, to Parquet | a bare numpy enumeration, {cost(BARE_SEARCH)} "
        f"| 5 CPU s, 600 MB | {cost(WHOLE_STAGE)} |"
    )


if __name__ == "__main__":
    main()
