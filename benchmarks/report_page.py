"""How the report's page loads with 13 models on 400 puzzles. Needs playwright and chromium."""

import random
import shutil
from base64 import b64encode
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

from matchbox.core.files import read_jsonl, write_json, write_jsonl
from measure import MATCHBOX, measure, project, row

MODELS, PER_LEVEL, REPLY_WORDS, LOADS = 13, 100, 600, 5
WORDS = ["the", "stick", "digit", "segment", "move", "so", "A5", "becomes", "**9**", "is\n"]


def build_report(folder: Path) -> Path:
    """Run the workflow on made-up answers of about 3 kB each."""

    subset = "results/mathsticks/subset.jsonl"
    measure([*MATCHBOX, "run", subset], folder)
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
    write_json(folder / "more.json", {"models": [], "mathsticks": {"import_results": ["answers"]}})
    measure([*MATCHBOX, "run", "--configfile", "more.json"], folder)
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
    with project(benchmarks=["mathsticks"], mathsticks={"per_level": PER_LEVEL}) as folder:
        report = build_report(folder)
        seconds, page = seconds_until_interactive(report), report.read_bytes()
        copies = [page.count(b64encode(png.read_bytes())) for png in report.parent.rglob("*.png")]
    row(
        f"The report of {MODELS} models x {len(copies)} puzzles, loaded and an item opened",
        "",
        "2 s, each picture embedded once",
        f"{seconds:.1f} s, {copies.count(1)} pictures once each, {len(page) / 1e6:.0f} MB",
    )


if __name__ == "__main__":
    main()
