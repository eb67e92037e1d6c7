import html
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matchbox.report.published import Published
from matchbox.report.tables.regimes import regime_tables

from made_up import ODD_NAME, PUBLISHED, marked, problem_row
from matchbox.core.wording import one_line
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.markdown import body, escape
from matchbox.report.tables.terminal import score_table
from matchbox.scoring.ranking import rank


def board(*rows):
    records = {score["model"]: records for records, score in rows}
    entries = rank([score for _, score in rows], records.get)
    return Leaderboard.from_json(entries, Published.read(PUBLISHED))


def lines(table):
    names = [column.name for column in table.columns]
    return [dict(zip(names, (cell.plain for cell in line), strict=True)) for line in table.lines]


def test_an_incomplete_row_is_marked_and_bounded():
    (line,) = lines(board(marked("m", "10??")).table)
    assert line["Model"] == "m (incomplete)"
    assert line["Accuracy"] == "≥25.0%"
    assert line["Unanswered (bounds)"] == "2 (25.0% to 75.0%)"


@pytest.mark.parametrize("key", ["prompt", "pictures", "scoring"])
def test_a_row_with_another_set_up_says_so(key):
    table = board(marked("a", "0"), marked("b", "0"), marked("c", "1", **{key: "other"})).table
    assert [line["Model"] for line in lines(table)] == ["c (set-up 2)", "a", "b"]
    assert "set-up 2" in table.notes[1] and "other" in table.notes[1]


@pytest.mark.parametrize(
    ("task", "release_subset", "shown"),
    [("visual", True, True), ("visual", False, False), ("read", True, False)],
)
def test_people_stand_only_beside_what_they_were_measured_on(task, release_subset, shown):
    row = marked("m", "1", task=f"mathsticks/{task}", release_subset=release_subset)
    text = body(board(row).table)
    assert ("People *(published reference)* | 92.0%" in text) == ("Ji et al." in text) == shown


@pytest.mark.parametrize(("origin", "label"), [("release", "OpenAI GPT"), ("mine.json", None)])
def test_only_the_releases_rows_get_a_provider_from_their_name(origin, label):
    _, score = marked("gpt-x", "1", row={"imported_from": origin})
    assert Published.read(PUBLISHED).provider(score) == label


@pytest.mark.parametrize(
    ("second", "finding"),
    [
        ("0" * 20, "a is significantly ahead of every other model."),
        ("1" * 19 + "0", "No single leader: a and b could each be first."),
        ("?" * 20, "could each be first, once unanswered items are allowed for."),
    ],
)
def test_the_finding_says_who_is_really_ahead(second, finding):
    assert board(marked("a", "1" * 20), marked("b", second)).table.finding.endswith(finding)


def test_regimes_split_the_loss_of_complete_rows():
    visual = board(marked("a", "1000"), marked("b", "100?"), marked("once", "0000"))
    told = board(*(marked(name, "1110", task="mathsticks/symbolic") for name in "ab"))
    (table,) = regime_tables([visual, told])
    losses = [(line["Lost to seeing"], line["Lost to reasoning"]) for line in lines(table)]
    assert losses == [("50.0", "25.0"), ("", "25.0")]
    assert regime_tables([visual]) == []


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
    assert len(tables) == 5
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
        "Model              Accuracy   95% interval  Correct     L1  Unanswered (bounds)",
        "m (incomplete)      >=50.0%  9.5% to 90.5%      1/2  >=50%  1 (50.0% to 100.0%)",
        "random (baseline)      0.0%  0.0% to 65.8%      0/2     0%                    0",
    ]
    assert problems.startswith("Sample maths problems")
    assert "\x1b" not in problems


def test_the_terminal_table_needs_no_heavy_library():
    code = "import sys, matchbox.report.tables.terminal; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "jinja2", "pyarrow"} & set(modules)
