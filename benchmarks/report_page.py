"""How the report's page loads with 13 models on 400 puzzles. Needs playwright and chromium."""

import random
import shutil
import subprocess
import sys
from base64 import b64encode
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import sync_playwright

from matchbox.bundle import BUNDLE
from matchbox.files import read_jsonl, write_json, write_jsonl

MODELS, PER_LEVEL, REPLY_WORDS, LOADS = 13, 100, 600, 5
WORDS = ["the", "stick", "digit", "segment", "move", "so", "A5", "becomes", "**9**", "is\n"]


def build_report(folder: Path) -> Path:
    """Run the workflow on made-up answers of about 3 kB each."""

    def snakemake(target: str, **config: object) -> None:
        write_json(folder / "config.json", {"benchmarks": ["mathsticks"], **config})
        command = [sys.executable, "-m", "snakemake", target, "-s", str(BUNDLE / "Snakefile")]
        options = ["--cores=8", "--configfile=config.json"]
        subprocess.run(command + options, cwd=folder, check=True, capture_output=True)

    subset = "results/mathsticks/subset.jsonl"
    snakemake(subset, mathsticks={"per_level": PER_LEVEL})
    puzzles = list(read_jsonl(folder / subset))
    keys = [(p["mode_1_solution"] + p["mode_2_solution"])[0]["moves"] for p in puzzles]
    draw = random.Random(0)
    for model in range(MODELS):
        answers = []
        for puzzle, key in zip(puzzles, keys, strict=True):
            moves = ", ".join(key if draw.random() < model / MODELS else draw.choice(keys))
            reply = " ".join(draw.choices(WORDS, k=REPLY_WORDS)) + rf" \boxed{{{moves}}}"
            answers.append({"id": puzzle["id"], "response_raw": reply})
        write_jsonl(folder / "answers" / f"made-up-{model}.jsonl", answers)
    snakemake("all", models=[], mathsticks={"per_level": PER_LEVEL, "import_results": ["answers"]})
    return folder / "results" / "report.html"


def seconds_until_interactive(report: Path) -> float:
    """From navigation until the whole file has loaded and a click has opened an item."""
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(LOADS):
            with browser.new_page() as page:
                start = perf_counter()
                page.goto(report.as_uri())
                page.locator("#answers button").first.click()
                page.wait_for_selector("dialog .board")
                times.append(perf_counter() - start)
    return median(times)


def main() -> None:
    with TemporaryDirectory() as folder:
        report = build_report(Path(folder))
        seconds, page = seconds_until_interactive(report), report.read_bytes()
        copies = [page.count(b64encode(png.read_bytes())) for png in report.parent.rglob("*.png")]
    work = f"Report page, {MODELS} models x {len(copies)} items"
    print(f"| {work}: loaded, with an item open | {seconds:.2f} s |")
    print(f"| {work}: size | {len(page) / 1e6:.1f} MB |")
    print(f"| {work}: pictures embedded exactly once | {copies.count(1)} of {len(copies)} |")


if __name__ == "__main__":
    main()
