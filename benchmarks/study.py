"""The CPU of a whole study, beside that of the first release, which is taken from git's history."""

import json
import sys
from pathlib import Path

from last_release import COMMIT, last_release
from measure import BASELINES, CHECKOUT, measure, model, project, row
from stand_in import stand_in, take_sizes

REGIMES = ["visual", "text", "read", "symbolic"]
MODELS, PUZZLES, PROBLEMS, REPEATS, RUNS = 5, 40, 102, 2, 2


def study_s(checkout: Path, url: str) -> float:
    with project(
        repeats=REPEATS,
        models=[*(model(url, f"wait-0-{n}") for n in range(MODELS)), BASELINES[1]],
        mathsticks={"regimes": REGIMES, "per_level": PUZZLES // 4},
        arxivmath={"source": "problems.jsonl"},
    ) as folder:
        problems = (
            {"problem": f"What is ${n}/7$? " * 30, "answer": rf"\frac{{{n}}}{{7}}"}
            for n in range(PROBLEMS)
        )
        (folder / "problems.jsonl").write_text("\n".join(map(json.dumps, problems)))
        cpu_s = run_s(checkout, folder)
    assert len(take_sizes(url)) == MODELS * REPEATS * (PUZZLES * len(REGIMES) + PROBLEMS)
    return cpu_s


def default_run_s(checkout: Path, url: str) -> float:
    with project() as folder:
        return run_s(checkout, folder)


def run_s(checkout: Path, folder: Path) -> float:
    command = [sys.executable, "-m", "snakemake", "-s", checkout / "Snakefile", "--cores=8"]
    return measure(command, folder).cpu_s


def main() -> None:
    with last_release() as released, stand_in() as url:
        for work, target, cost_s in (
            ("5 models and a baseline on 5 tasks", "0.6 times", study_s),
            ("The default run", "no more", default_run_s),
        ):
            runs = [(cost_s(released, url), cost_s(CHECKOUT, url)) for _ in range(RUNS)]
            before, now = map(min, zip(*runs, strict=True))
            ours = f"{now:.1f} CPU s, {now / before:.2f} times"
            row(work, f"commit {COMMIT}, {before:.1f} CPU s", target, ours)


if __name__ == "__main__":
    main()
