import html
import re
from dataclasses import replace
from fractions import Fraction
from math import floor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up import (
    ODD_NAME,
    board,
    dated,
    lines,
    marked,
    problem_row,
    results_of,
    unjudged,
    varied_rows,
)
from matchbox.core.table import Answers
from matchbox.core.task import Reference
from matchbox.core.verdict import Diagnosis
from matchbox.core.wording import dollars, one_line, percent, points
from matchbox.report.paper.latex import latex
from matchbox.report.tables.charts import cost_chart
from matchbox.report.tables.comparisons import comparisons
from matchbox.report.tables.details import detail_tables, diagnosis_tables
from matchbox.report.tables.headline import paired_finding
from matchbox.report.tables.markdown import body, escape
from matchbox.report.tables.overview import further_tables, overview
from matchbox.report.tables.provenance_words import provenance
from matchbox.report.tables.spreadsheets import score_lines, text_lines
from matchbox.report.tables.terminal import score_table

PRICED = {"price": {"input": 100, "output": 200}}


def names(*rows):
    return [line["Model"] for line in lines(board(*rows).table)]


def terminal(*rows):
    return score_table([score for _, score in rows]).splitlines()


@given(st.integers(1, 4000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_a_share_rounds_as_its_exact_fraction_would(counts):
    tenths = floor(Fraction(*counts) * 1000 + Fraction(1, 2))
    assert percent(counts[0] / counts[1]) == f"{tenths // 10}.{tenths % 10}%"


def test_a_half_goes_up_in_every_kind_of_number():
    assert [percent(1 / 16), percent(1 / 8, 0), percent(0.285, 0)] == ["6.3%", "13%", "29%"]
    assert [dollars(1.005), dollars(1234.125), dollars(0.00005)] == [
        "$1.01",
        "$1,234.13",
        "$0.0001",
    ]
    assert [points(-1 / 16), points(-0.0001)] == ["-6.3", "0.0"]


def test_every_score_that_missing_answers_could_raise_is_marked_as_a_bound():
    (line,) = lines(board(problem_row("m", [[r"\boxed{x/2}", ""], [None, ""]], row=PRICED)).table)
    assert line["Model"] == "m (incomplete: 1 unanswered)"
    assert line["Unanswered (bounds)"] == "1 (25.0% to 50.0%)"
    bounds = [line[name] for name in ("Accuracy", "pass@2", "Majority vote", "Cost")]
    assert bounds == ["≥25.0%", "≥50.0%", "≥50.0%", "≥$0.60"]


def judged(record):
    by = {"0": "judge", "1": "override"}.get(record.item.id)
    return replace(record, verdict_by=by, rule_outcome="undecided") if by else record


def test_answers_that_the_rules_did_not_settle_show_in_every_format():
    rows = marked("m", "111ttu", amend=judged), marked("plain", "100000")
    line, _ = lines(board(*rows).table)
    shown = ("Correct", "By rules", "Truncated", "Undecided", "Judged", "Overridden")
    assert [line[name] for name in shown] == ["3/6", "1/6", "2", "1", "1", "1"]
    for text in (body(board(*rows).table), "\n".join(terminal(*rows))):
        assert all(name.lower() in text.lower() for name in shown)
    assert not set(shown[1:]) & set(lines(board(rows[1]).table)[0])


def test_each_linked_number_is_that_of_the_answers_that_it_names():
    rows = [
        marked(name, marks, ("L1", "L2"), amend=judged)
        for name, marks in (("a", "11?t0u1"), ("b", "101??00"))
    ]
    records = {score["model"]: records for records, score in rows}
    leaderboard = board(*rows)
    cells = [
        (column.name, cell)
        for table in (leaderboard.table, detail_tables(leaderboard)[0])
        for column in table.columns
        for cell in column.cells
        if column.name not in ("Rank (range)", "Model", "95% interval", "If undecided right")
        and cell.value
    ]
    assert len(cells) > 20
    for name, cell in cells:
        link = cell.answers
        behind = [
            record
            for record in records[link.model]
            if link.outcome in (None, record.outcome)
            and link.verdict_by in (None, record.verdict_by)
            and not (link.correct_by_rules and (record.rule_outcome or record.outcome) != "correct")
            and link.slice in (None, *record.item.slices.items())
        ]
        share = sum(record.correct for record in behind) / len(behind)
        assert cell.value == (share if cell.text.endswith("%") else len(behind)), name
    _, paired, *_ = detail_tables(leaderboard)
    task = leaderboard.task
    assert paired.lines[0][2].answers == Answers(task, "a", against=(task, "b"))


@pytest.mark.parametrize(
    ("options", "tag"),
    [
        ({"prompt": "terse.txt"}, "terse.txt prompt"),
        ({"pictures": "release"}, "release pictures"),
        ({"scoring": "published"}, "published rule"),
        ({"row": {"system": "Be brief.\n"}}, "system “Be brief.”"),
        ({"row": {"revision": "2000"}}, "revision 2000"),
    ],
)
def test_a_variants_difference_shows_in_its_row(options, tag):
    usual = {"pictures": "generated"}
    rows = marked("a", "0", **usual), marked("b", "0", **usual), marked("c", "1", **usual | options)
    assert names(*rows) == [f"c ({tag})", "a", "b"]
    assert (
        tag.replace("“", '"').replace("”", '"') in "".join(terminal(*rows)) or "scoring" in options
    )


def test_an_ablation_of_two_names_what_each_had():
    assert names(marked("a", "1"), marked("b", "0", prompt="x.txt")) == [
        "a (own prompt)",
        "b (x.txt prompt)",
    ]
    brief = {"system": "Be brief."}
    assert names(marked("a", "1"), marked("b", "0", row=brief)) == ["a", "b (system “Be brief.”)"]
    shared = [marked(name, "1", row=brief) for name in "ab"]
    assert names(*shared, marked("c", "0")) == ["a", "b", "c (no system prompt)"]
    assert "system “Be brief.”" in board(*shared).table.introduction


def test_variants_that_start_alike_are_still_told_apart():
    start = "You are a careful mathematician. "
    systems = names(*(marked(n, "1", row={"system": start + n}) for n in "ab"))
    prompts = names(*(marked(n, "1", prompt="p.txt", prompt_sha256=n * 64) for n in "ab"))
    for shown in (systems, prompts):
        assert len({name[1:] for name in shown}) == 2


def test_entries_of_one_model_show_only_the_parameters_that_differ():
    sent = {"a": {"effort": "high", "seed": 1}, "b": {"effort": "low", "seed": 1}}
    rows = [marked(n, "1", row={"model": "m", "params": params}) for n, params in sent.items()]
    other = marked("c", "1", row={"model": "other", "params": {"seed": 2}})
    assert names(*rows, other) == ["a (effort=high)", "b (effort=low)", "c"]


def test_a_published_reference_stands_under_the_ranking():
    people = Reference("People", 92, 100, {"L1": 0.96}, "As published.")
    text = body(board(marked("m", "10", ("L1", "L2"), reference=people)).table)
    assert "People *(published reference)* | 92.0% |  | 92/100 | 96.0% |  |" in text
    assert "- As published." in text


@pytest.mark.parametrize(
    ("others", "finding"),
    [
        (["0" * 20], "a scores highest with 90.0%, significantly ahead of every other model."),
        (["00" + "1" * 18], "a and b tie for first with 90.0%."),
        (
            ["1" * 17 + "00?", "0" * 20],
            "a scores highest with 90.0%, but the lead over b (≥85.0%) is not significant.",
        ),
        (
            ["1" * 8 + "?" * 12, "0" * 20],
            "a scores highest with 90.0%, significantly ahead of every other model that can be "
            "placed. Too incomplete to place: b (40.0% to 100.0%, with 12 unanswered).",
        ),
    ],
)
def test_the_headline_claims_what_the_tests_show(others, finding):
    rows = map(marked, "abc", ["1" * 18 + "00", *others])
    assert board(*rows).table.finding == finding


def test_a_row_with_no_answer_ties_with_nobody():
    finding = board(marked("a", "??"), marked("b", "00")).table.finding
    assert finding.startswith("b scores highest with 0.0%. Too incomplete to place: a")
    assert "nothing to compare" in board(marked("a", "??"), marked("b", "??")).table.finding


def test_a_pairs_finding_is_the_same_in_either_order():
    baseline = marked("z", "0" * 8, row={"kind": "baseline"})
    a, b, c, z = board(
        marked("a", "1" * 8), marked("b", "1110" * 2), marked("c", "0" * 8), baseline
    ).rows
    assert paired_finding(c, a) == paired_finding(a, c)
    assert re.fullmatch(
        r"a \(100.0%\) is 100.0 points ahead of c .* 0.023.* is significant.", paired_finding(c, a)
    )
    assert "not significant" in paired_finding(b, a)
    assert "not tested" in paired_finding(z, a)


def test_provenance_tells_none_sent_from_not_recorded():
    price = {"input": 0.075, "output": 3.0, "date": "2026-02-01"}
    facts = {"seed": 0, "data_version": "v2"}
    asked = marked("a", "1", row={"price": price}, prompt_template="Go.\nNow.", facts=facts)
    imported = marked("b", "0", row={"kind": "imported"}, prompt="unknown", pictures="unknown")
    ours, theirs = map(provenance, board(asked, imported).rows)
    for label in ("System prompt", "Parameters", "Pictures"):
        assert (ours[label], theirs[label]) == ("none sent", "not recorded")
    assert (ours["Prompt text"], theirs["Prompt text"]) == ("Go.\nNow.", "not recorded")
    assert (ours["Seed"], ours["Data version"]) == ("0", "v2")
    assert ours["Price"] == "$0.075 input, $3 output, per million tokens, on 2026-02-01"


@pytest.mark.parametrize("count", [1, 3, 50])
def test_any_number_of_subsets_gives_a_narrow_table_and_loses_none(count):
    groups = ["Accuracy", *(f"a subset with a long name, {n}" for n in range(1, count))]
    rows = [marked(name, "10?" * 50, groups, task="arxivmath", row=PRICED) for name in "ab"]
    assert max(map(len, terminal(*rows))) <= 100
    assert len(terminal(*rows)) == 4
    table = board(*rows).table
    assert len(table.columns) == (10 if count == 3 else 7)
    assert lines(table)[0]["Accuracy"] == "≥33.3%"
    assert all(group in overview(results_of(*rows)) for group in groups)


def test_a_crowded_terminal_table_keeps_every_caveat_within_its_width():
    model_info = PRICED | {
        "system": "Answer as briefly as you can.",
        "revision": "checkpoint-12000",
    }
    rows = marked("a-long-name-" * 3, "11tu?", row=model_info, amend=judged), marked("b", "00000")
    text = terminal(*rows)
    assert max(map(len, text)) <= 100
    for caveat in ("incomplete", "Answer as briefly", "checkpoint-12000", "truncated", "undecided"):
        assert caveat.lower() in " ".join(" ".join(text).split()).lower()


def test_the_overview_gives_each_note_once():
    results = results_of(*varied_rows())
    text = overview(results)
    notes = [note for leaderboard in results.boards for note in leaderboard.table.notes]
    assert len(notes) > len(set(notes))
    assert {text.count(escape(note)) for note in notes} == {1}


@given(st.text(st.characters() | st.sampled_from("|\\<>&*_`[]$\n\0\ud800")))
def test_escaped_markdown_is_one_line_of_the_same_text(text):
    escaped = escape(text)
    assert not re.search(r"[|<>*`\[\]$\n\\]", re.sub(r"\\.", "", escaped))
    assert html.unescape(re.sub(r"\\(.)", r"\1", escaped)) == one_line(text)


def test_odd_names_leave_every_markdown_table_whole(results):
    text = (results / "leaderboard.md").read_text(encoding="utf-8")
    assert escape(ODD_NAME) in text
    assert "<" not in text
    tables = [block.splitlines() for block in text.split("\n\n") if block.startswith("|")]
    assert len(tables) == 7 and "Where answers went wrong" in text
    for table in tables:
        assert len({re.sub(r"\\.", "", line).count("|") for line in table}) == 1


@pytest.mark.parametrize("name", ["leaderboard.md", "arxivmath/leaderboard.md", "report.html"])
def test_the_sample_is_never_called_arxiv_math(results, name):
    text = (results / name).read_text(encoding="utf-8")
    assert "Sample maths problems" in text
    assert "ArXiv-Math" not in text.replace("not ArXiv-Math", "")


def test_the_terminal_table_has_a_block_for_each_task():
    rows = [
        marked("random", "00", row={"kind": "baseline"}),
        problem_row("m\x1b[2J", [["a"], [r"\boxed{-3}"]]),
        marked("m", "1?"),
    ]
    puzzles, problems = score_table([score for _, score in rows]).split("\n\n")
    assert puzzles.splitlines() == [
        "MathSticks, visual (board rule)",
        "Model              Accuracy   95% interval  Correct  Unanswered (bounds)",
        "m (incomplete)      >=50.0%  9.5% to 90.5%      1/2  1 (50.0% to 100.0%)",
        "random (baseline)      0.0%  0.0% to 65.8%      0/2                    0",
    ]
    assert problems.startswith("Sample maths problems")
    assert "\x1b" not in problems


def test_a_format_mismatch_shows_in_every_leaderboard():
    row = marked("m", "nnnn")
    assert lines(board(row).table)[0]["No answer"] == "4"
    for text in (body(board(row).table), "".join(terminal(row)), latex(board(row).table)):
        assert "no answer" in text.lower()


def test_undecided_answers_show_their_bound_and_hold_back_the_headline():
    table = board(marked("a", "1" * 20), marked("b", "1" * 8 + "u" * 12)).table
    assert [line["If undecided right"] for line in lines(table)] == ["", "100.0%"]
    assert table.finding.endswith("the lead over b (40.0%) is not significant.")


def every_table(*rows):
    results = results_of(*rows)
    tables = [compared.table for compared in comparisons(results)]
    for own in results.boards:
        tables += [own.table, *detail_tables(own), *further_tables(results, own).values()]
    return tables


def diagnosed(record):
    kinds = [Diagnosis("misread", None, ("8 as 9", "8 as 9")), Diagnosis("does not say")]
    return replace(dated(record), diagnosis=kinds[int(record.item.id) % 2])


def test_every_table_marks_what_the_judge_never_reached_and_the_part_of_the_set():
    options = {
        "groups": list("abcdefg"),
        "amend": lambda record: unjudged(diagnosed(record)),
        "row": PRICED | {"released": "2026-01-10"},
        "set_size": 200,
    }
    rows = [
        marked(name, ["11", "1u"] * 20, task=f"mathsticks/{regime}", **options)
        for name in "ab"
        for regime in ("visual", "symbolic")
    ]
    assert (rows[0][1]["part_of_set"], rows[0][1]["set_size"]) == ("40 of 200", 200)
    tables = every_table(*rows)
    assert len({table.title for table in tables}) == 10
    for table in tables:
        for text in (body(table), latex(table), str(text_lines(table))):
            assert "40 of 200" in text, table.title
        assert "not judged" in str(text_lines(table)), table.title
    line = lines(board(rows[0]).table)[0]
    assert (line["Accuracy"], line["Not judged (bounds)"]) == ("≥75.0%", "20 (75.0% to 100.0%)")
    assert "40 of 200" in terminal(rows[0])[0]
    assert score_lines(board(rows[0]))[0]["part_of_set"] == "40 of 200"


def test_diagnoses_are_shares_of_the_answers_that_are_not_correct():
    row = marked(
        "m", "0000101", amend=lambda record: diagnosed(record) if record.item.id != "3" else record
    )
    assert row[1]["diagnoses"]["misread"] == {"count": 2, "share": 0.5}
    shares, confusions = diagnosis_tables(board(row)).values()
    assert lines(shares) == [
        {"Model": "m", "Wrong answers": "4", "Does not say": "50.0% (2)", "Misread": "50.0% (2)"}
    ]
    assert lines(confusions) == [{"Model": "m", "8 as 9": "2"}]


def test_people_are_marked_counted_and_take_no_rank():
    people = marked("class", ["110", "1", "", ""], "aabb", row={"kind": "people", "people": 3})
    leaderboard = board(people, marked("m", "1000", "aabb"))
    line = lines(leaderboard.table)[0]
    assert line["Model"] == "class (people: 3 took part, 2 of 4 items)"
    assert (line["Rank (range)"], line["Correct"], line["b"]) == ("–", "3/4", "")
    assert "pass@3" not in line and not leaderboard.scope


def test_the_best_buy_is_the_complete_row_with_the_cheapest_correct_answer():
    def priced(name, marks, price):
        return marked(name, marks, row={"price": {"input": price, "output": 0}})

    rows = priced("dear", "1111", 1000), priced("fair", "1100", 100), priced("gappy", "1???", 1)
    table = board(*rows).table
    assert [line["Cost per correct"] for line in lines(table)] == ["$1.00", "$0.20", ""]
    assert any("fair (50.0%), at $0.20 a correct answer" in note for note in table.notes)


def test_a_partly_unknown_cost_is_a_lower_bound_and_off_the_frontier():
    def unpriced(record):
        return replace(record, cost_usd=None) if record.item.id == "0" else record

    leaderboard = board(marked("m", "11", row=PRICED, amend=unpriced))
    assert lines(leaderboard.table)[0]["Cost"] == "≥$0.20"
    assert cost_chart(leaderboard).lines["frontier"] == []


def test_an_import_brings_no_pictures_into_a_task_that_has_none():
    imported = marked("theirs", "10", row={"kind": "imported"}, pictures="unknown")
    assert "pictures" not in board(marked("ours", "10"), imported).table.introduction
    beside = board(*(marked(name, "10", pictures="generated") for name in "ab"), imported)
    assert beside.marks["theirs"].setup == ("unknown pictures",)
