"""Results as a run would leave them, from made-up replies and without Snakemake."""

import runpy
from dataclasses import replace

from matchbox.benchmarks import registry
from matchbox.benchmarks.mathsticks.board.puzzle import Puzzle
from matchbox.benchmarks.mathsticks.board.rules import format_moves
from matchbox.benchmarks.mathsticks.items import as_item
from matchbox.benchmarks.mathsticks.pictures.drawing import render_png
from matchbox.core.bundle import BUNDLE
from matchbox.core.files import plain, typed, write_json
from matchbox.core.reply import Reply, Sample, Usage
from matchbox.core.task import Description, Item, Task
from matchbox.core.verdict import Verdict
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.scoring.provenance import Entrant, Setup
from matchbox.scoring.records import score_records, write_records
from matchbox.scoring.summary import summarise

PUZZLES = [Puzzle.from_equation(e) for e in ("8-9=3", "5-9=4", "16-3=5", "25+4=20", "35-20=25")]
PROBLEMS = [
    {"id": f"sample/{n}", "subset": "sample", "problem": text, "answer": gold, "source": None}
    for n, (text, gold) in enumerate(
        [(r"Halve $x \in \mathbb R$.", r"\frac{x}{2}"), (r"Find \[2 - 5.\]", "-3")], 1
    )
]
MARKS = {"1": "correct", "0": "wrong", "?": "unanswered"}


def solved(puzzle):
    return rf"\boxed{{{format_moves(puzzle.solutions[0].moves)}}}"


def plan_in(folder):
    """Every regime and the sample problems, whatever the working directory's config says."""
    settings = {
        "results": folder,
        "models": [{"name": "random", "baseline": "random"}],
        "mathsticks": {"regimes": ["visual", "text", "read", "symbolic"]},
    }
    return Plan(load_config([BUNDLE / "config/config.yaml"], settings))


TASKS = plan_in("results").tasks


def scored(name, items, replies, task="arxivmath", row=None, grade=None, **setup):
    """One row's records and score. `replies` has a list of repeats for each item.

    `row` holds fields of its Entrant, and `setup` of its Setup, or the task's `scoring`.
    """
    usage = Usage(input_tokens=1000, output_tokens=500)
    samples = [
        Sample(item.id, repeat, Reply(text, usage=usage, served_model="served-1"))
        if text is not None
        else Sample(item.id, repeat, error="HTTP 500")
        for item, repeats in zip(items, replies, strict=True)
        for repeat, text in enumerate(repeats)
    ]
    entrant = typed(Entrant, {"name": name, "kind": "model"} | (row or {}))
    task = replace(TASKS[task], scoring=setup.pop("scoring", TASKS[task].scoring))
    grading = registry.grading(task.package)
    grade = grade or (lambda item, reply: grading.grade(task, item, reply))
    records = score_records(items, samples, len(replies[0]), entrant, grade)
    asked = replace(Setup.of(task, items, Description("Made up.")), **{"prompt": "own"} | setup)
    return records, summarise(records, task, asked, entrant, (), grading.camps(task))


def marked(name, marks, **options):
    """A row from one word of marks an item, one mark a repeat: 1 right, 0 wrong, ? unanswered."""
    items = [Item(str(n), {"id": str(n)}, {"level": "L1"}) for n in range(len(marks))]
    options["grade"] = lambda item, mark: Verdict(MARKS[mark], "")
    replies = [[None if mark == "?" else mark for mark in word] for word in marks]
    return scored(name, items, replies, **{"task": "mathsticks/visual"} | options)


def puzzle_row(name, reply, regime="visual", **options):
    items = list(map(as_item, PUZZLES))
    replies = [[reply(puzzle)] for puzzle in PUZZLES]
    return scored(name, items, replies, f"mathsticks/{regime}", **options)


def problem_row(name, replies, **options):
    items = [Item(p["id"], p, {"subset": p["subset"]}) for p in PROBLEMS]
    return scored(name, items, replies, **options)


def script(name):
    return runpy.run_path(str(BUNDLE / "workflow" / "scripts" / f"{name}.py"))["main"]


def write_results(folder, rows):
    """Write the rows' files, and run the leaderboard and report stages on them."""
    for puzzle in PUZZLES:
        picture = folder / "mathsticks" / "image" / puzzle.image
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(render_png(puzzle.problem))
    tasks = {}
    for records, score in rows:
        task, name = score["provenance"]["task"], score["model"]
        files = folder / task / f"{name}.score.json", folder / task / f"{name}.json"
        write_json(files[0], score)
        write_records(files[1], records)
        tasks.setdefault(task, []).append(files)
    for task, files in tasks.items():
        outputs = (folder / task / f"leaderboard.{suffix}" for suffix in ("json", "md"))
        script("leaderboard")(*zip(*files, strict=True), *outputs)
    plan = plan_in(folder)
    shown = typed(list[Task], plain([plan.tasks[task] for task in tasks]))
    comparisons = [found.comparison for found in plan.benchmarks.values() if found.comparison]
    script("tables")(folder, shown, comparisons, [], list(plan.columns().items()))
    script("report")(folder, shown, comparisons, [])
    return folder


# A name is also a file's, so its closing tag is in the provider.
ODD_NAME = "=1+1|<img src=x onerror=alert(1)> $\\x$ *b* 模型"
ODD_PROVIDER = "</script><b>P</b>|\nQ"
ODD_REPLY = '=HYPERLINK("x") </script><!--<script><img src=x onerror=alert(1)> | \0 \ud800 {{ 1 }}'
LONG_REPLY = "word " * 300_000 + "the end"


def varied_rows():
    odd = {"provider": ODD_PROVIDER, "price": {"input": 1, "output": 2}}
    odd_box = r"\boxed{\href{http://127.0.0.1:9/}{x}\text{</math><img src=x>}}"
    return [
        puzzle_row("able", solved, row={"price": {"input": 100, "output": 200}}),
        puzzle_row("patchy", lambda puzzle: solved(puzzle) if puzzle.level == 1 else None),
        puzzle_row(ODD_NAME, lambda puzzle: ODD_REPLY if puzzle.level < 4 else LONG_REPLY, row=odd),
        puzzle_row("random", lambda _: r"\boxed{Move(A1, Z9)}", row={"kind": "baseline"}),
        puzzle_row("able", lambda puzzle: rf"\boxed{{{puzzle.problem}}}", "read"),
        puzzle_row("able", solved, "symbolic"),
        problem_row("able", [[r"\boxed{x/2}", r"\boxed{0.5x}"], [r"\boxed{-3}", r"\boxed{3}"]]),
        problem_row(ODD_NAME, [[odd_box, ODD_REPLY], [r"\boxed{-x}", None]], row=odd),
    ]
