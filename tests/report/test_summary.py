import csv
from dataclasses import replace

import pytest

from made_up import lines, marked, results_of, unjudged
from matchbox.core.files import read_json
from matchbox.report.paper.latex import latex
from matchbox.report.tables.summary import Summary
from matchbox.report.tables.terminal import plain_table, score_table

PUZZLES, PROBLEMS = "mathsticks/visual", "arxivmath"


def both(name, puzzles, problems, **options):
    return marked(name, puzzles, **options), marked(name, problems, task=PROBLEMS, **options)


def test_tasks_weigh_the_same_and_a_mean_needs_every_task():
    rows = *both("a", "10" * 20, "1111"), *both("b", "1" * 40, "1110"), marked("part", "1" * 40)
    table = Summary.of(results_of(*rows)).table
    assert [(line["Model"], line["Mean"]) for line in lines(table)] == [
        ("b", "87.5%"),
        ("a", "75.0%"),
        ("part", "–"),
    ]


@pytest.mark.parametrize(("marks", "amend"), [("11??", None), ("11uu", unjudged)])
def test_an_incomplete_rows_mean_is_a_bound(marks, amend):
    summary = Summary.of(results_of(*both("m", marks * 25, "1" * 100, amend=amend)))
    (line,), (numbers,) = lines(summary.table), summary.csv_lines
    assert (line["Mean"], line[PUZZLES]) == ("≥75.0%", "≥50.0%")
    assert "incomplete: 50" in line["Model"] and "incomplete: 50" in numbers["marks"]
    assert (numbers["mean"], numbers["mean_upper_bound"], numbers["mean_ci95_high"]) == (0.75, 1, 1)


@pytest.mark.parametrize(
    ("marks", "said"), [("nnn1", "no answer"), ("ttt0", "cut off"), ("nntt", None)]
)
def test_a_score_that_is_mostly_about_form_says_so(marks, said):
    (row,) = Summary.of(results_of(*both("m", "10", marks))).rows
    assert row.marks == ((f"mostly {said} in {PROBLEMS}",) if said else ())


def test_one_task_needs_no_summary_and_a_diagnostic_task_does_not_count():
    results = results_of(*both("m", "10", "10"))
    assert Summary.of(results)
    tasks = results.tasks | {PUZZLES: replace(results.tasks[PUZZLES], diagnostic=True)}
    assert Summary.of(replace(results, tasks=tasks)) is None


def test_a_task_that_only_a_baseline_took_costs_no_model_its_mean():
    baseline = marked("random", "00", task="mathsticks/text", row={"kind": "baseline"})
    (row,) = Summary.of(results_of(*both("m", "10", "11"), baseline)).rows
    assert row.mean.value == 0.75


def test_every_format_says_which_part_of_each_set():
    summary = Summary.of(results_of(*both("m", "10" * 20, "10" * 20, set_size=200)))
    for text in (plain_table(summary.table), str(summary.csv_lines)):
        assert text.count("40 of 200") == 2 and "sample" in text
    assert "40 of 200" in " ".join(latex(summary.fractions).replace("\\\\", "").split())


def test_the_summary_opens_each_overview(results):
    assert (results / "leaderboard.md").read_text().split("## ")[1].startswith("Summary")
    page = (results / "report.html").read_text()
    assert page.index('<section id="summary">') == page.index("<section")
    scores = list(map(read_json, results.glob("**/*.score.json")))
    assert score_table(scores, results).startswith("Summary\nModel")
    assert max(map(len, score_table(scores, results).split("\n\n")[0].splitlines())) <= 100
    other_run = [score for score in scores if score["model"] != "able"]
    assert "Summary" not in score_table(other_run, results)


def test_the_papers_summary_has_a_column_for_each_task_as_fractions(results):
    with (results / "paper/summary.csv").open(encoding="utf-8", newline="") as file:
        able = next(csv.DictReader(file))
    assert (able["model"], able[PUZZLES], able[PROBLEMS]) == ("able", "1.0", "0.75")
    tasks = list(able)[1 : list(able).index("mean")]
    assert float(able["mean"]) == pytest.approx(sum(float(able[t]) for t in tasks) / len(tasks))
    assert "0.750" in (results / "paper/summary.tex").read_text()
