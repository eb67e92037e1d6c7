"""Shuffled choices, limits and cut-off replies, together with imports and overrides."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest

from matchbox.benchmarks.choice_order import as_shown, for_repeat
from matchbox.benchmarks.import_files import imports_of
from matchbox.cli.score import _set_in
from matchbox.core.errors import MatchboxError
from matchbox.core.files import write_json
from matchbox.core.reply import Reply, Sample
from matchbox.graders.overrides import read_overrides
from matchbox.report.tables.leaderboard import Leaderboard
from matchbox.report.tables.marks import TOLD_WHEN_WRONG, Marks
from matchbox.report.tables.results import Results
from matchbox.report.tables.spreadsheets import write_items
from matchbox.scoring.corrections import Corrections
from matchbox.scoring.provenance import ModelInfo, Setup
from matchbox.scoring.ranking import Row, rank
from matchbox.scoring.records import write_records
from matchbox.scoring.review import add_doubts, doubts
from matchbox.scoring.scorer import Scorer
from own_sets import in_empty_folder, jsonl, load_row, load_set, save  # noqa: F401

TREES = ["oak", "elm", "ash", "fir"]


def scorer_of(loaded):
    return Scorer(
        loaded.task, loaded.items, Setup.of(loaded.task, loaded.items, loaded.description)
    )


def quiz(count=8):
    rows = [{"id": f"q{n}", "problem": f"Tree {n}?", "choices": TREES} for n in range(count)]
    source = save("quiz.jsonl", jsonl(row | {"answer": "A"} for row in rows))
    return scorer_of(load_set(source, grader="choice", shuffle=True))


def always_right(scorer, name="m", repeats=2):
    samples = [
        Sample(item.id, n, Reply(rf"\boxed{{{for_repeat(item, n).fields['answer']}}}"))
        for item in scorer.items
        for n in range(repeats)
    ]
    return scorer.of_samples(ModelInfo(name, "model"), samples, repeats)


def imported(scorer, path):
    (row,) = imports_of("import_results", [Path(path)], scorer.task.name)
    return scorer.of_import(ModelInfo(row.name, "imported"), row)


def items_csv(*rows):
    records = {row.model_info.name: row.records for row in rows}
    board = Leaderboard.from_json(rank([row.score() for row in rows], records.get))
    write_items(Path(), Results({}, [board], lambda _, name: records[name], [], []), {})
    return "items.csv"


@pytest.mark.parametrize("grader", ["choice", "boxed"])
@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (r"So \boxed{x=2}. The answer is B. Wait, let me", "truncated"),
        (r"I need \boxed{} at the end. The answer is B", "truncated"),
        ("Answer: B\n\n\\boxed{C", "truncated"),
        (r"\boxed{A}. No wait, the answer is B. Hmm, but", "truncated"),
        (r"So the answer is \boxed{B}. Let me check", "correct"),
    ],
)
def test_only_a_right_box_earns_a_cut_off_choice_its_point(grader, text, outcome):
    row = {"choices": TREES, "answer": "B"}
    scorer = scorer_of(load_row(row, grader=grader, columns={"choices": "choices"}))
    cut = Sample(scorer.items[0].id, 0, Reply(text, ending="truncated"))
    assert scorer.of_samples(ModelInfo("m", "model"), [cut], 1).records[0].outcome == outcome


def test_an_override_of_a_passage_holds_for_one_order_of_the_choices():
    scorer = quiz(1)
    orders = [["elm", "oak", "ash", "fir"], ["ash", "fir", "oak", "elm"]]
    samples = [Sample("q0", n, Reply(r"\boxed{B. ash}")) for n in range(2)]
    row = scorer.of_samples(
        ModelInfo("m", "model"), samples, 2, lambda i, n: as_shown(i, orders[n])
    )
    path = Path("o.csv")
    assert add_doubts(path, doubts([(scorer.task, row.records)])) == 2
    lines = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert [line["gold"] for line in lines] == ["B. oak", "C. oak"]
    accepted = {key: lines[0][key] for key in ("task", "id", "answer")} | {"correct": True}
    overrides = read_overrides(save("o.jsonl", jsonl([accepted])))
    corrected = row.corrected(Corrections(overrides, {}))
    assert [record.outcome for record in corrected.records] == ["correct", "undecided"]


def test_the_table_of_items_shows_shuffled_choices_and_imports_with_its_score():
    scorer = quiz()
    assert imported(scorer, items_csv(always_right(scorer))).score()["correct"] == 16


def test_so_does_one_whose_choices_name_each_other():
    choices = ["oak", "elm", "ash", "A and B", "B and C"]
    rows = [{"problem": f"Tree {n}?", "choices": choices, "answer": "D"} for n in range(30)]
    scorer = scorer_of(load_set(save("quiz.jsonl", jsonl(rows)), grader="choice"))
    row = always_right(scorer)
    again = imported(scorer, items_csv(row))
    assert again.score()["correct"] == 60
    assert [r.item.fields["choices"] for r in again.records] == [
        r.item.fields["choices"] for r in row.records
    ]


def test_a_table_of_two_models_is_not_one_row():
    scorer = quiz()
    path = items_csv(always_right(scorer, "one"), always_right(scorer, "two"))
    with pytest.raises(MatchboxError, match="several runs on the same items"):
        imported(scorer, path)


def test_a_letter_of_moved_choices_is_not_read_in_the_sources_order():
    path = save("p.csv", "id,target,response\nq0,C,Answer: C\nq1,A,Answer: A\nq2,D,Answer: A\n")
    row = imported(quiz(3), path)
    assert [record.outcome for record in row.records] == ["unanswered", "correct", "unanswered"]
    assert any("another gold letter" in note for note in row.notes)


@pytest.mark.parametrize("fields", [{"may_be_copy": True}, {"temperature": 0}, {}])
def test_imported_copies_have_no_pass_at_k(fields):
    scorer = quiz()
    write_records(Path("m.json"), (replace(r, **fields) for r in always_right(scorer).records))
    assert ("pass_at_k" in imported(scorer, "m.json").score()) == (not fields)


def test_imported_answers_that_had_feedback_keep_its_mark():
    scorer = quiz()
    told = (replace(r, outcome_by_turn=("wrong", "correct")) for r in always_right(scorer).records)
    write_records(Path("m.json"), told)
    score = imported(scorer, "m.json").score()
    assert Marks.among([Row.from_json(score)])["m"].flags == (TOLD_WHEN_WRONG,)
    assert "accuracy_by_turn" not in score


def test_a_reply_to_a_problem_outside_the_limit_is_not_given_to_its_worked_example():
    sums = [{"problem": f"What is {n} + {n}?", "answer": str(2 * n)} for n in range(1, 7)]
    scorer = scorer_of(load_set(save("sums.jsonl", jsonl(sums)), limit=2))
    first, second = (item.fields for item in scorer.items)
    outside = next(row for row in sums if row["answer"] not in (first["answer"], second["answer"]))
    example = f"Q: {first['problem']}\nA: {first['answer']}\n\n"
    lines = [
        {
            "doc_id": number,
            "doc": {"question": asked["problem"]},
            "arguments": {"0": {"arg_0": f"{example}Q: {asked['problem']}\nA:", "arg_1": {}}},
            "resps": [[f"#### {asked['answer']}"]],
            "target": asked["answer"],
        }
        for number, asked in enumerate([outside, second])
    ]
    row = imported(scorer, save("m/samples_sums_2026-01-01T00-00-00.jsonl", jsonl(lines)))
    assert [record.outcome for record in row.records] == ["unanswered", "correct"]


@pytest.mark.parametrize(
    "cell",
    [
        ' ["elm",\xa0"fir", "oak", "ash"] ',
        "['elm' 'fir'\n 'oak' 'ash']",
        {"B": "fir", "A": "elm", "C": "oak", "D": "ash"},
        "{'text': ['elm', 'fir', 'oak', 'ash'], 'label': ['A', 'B', 'C', 'D']}",
        "elm | fir | oak | ash",
        "elm\nfir\noak\nash",
        "(A) elm (B) fir (C) oak (D) ash",
    ],
)
def test_an_imported_cell_of_choices_shows_their_order_in_any_form(cell):
    path = save("p.jsonl", jsonl([{"id": "q0", "choices": cell, "response": "Answer: C"}]))
    assert imported(quiz(1), path).records[0].outcome == "correct"


@pytest.mark.parametrize(
    ("row", "entry", "reply"),
    [
        ({"answer": "Paris"}, {"grader": "exact"}, "Answer: Paris"),
        ({"answer": "B"}, {"grader": "choice", "columns": {"choices": None}}, "Answer: (B)"),
        ({"choices": TREES, "answer": "AC"}, {"grader": "choice", "several": "any"}, "Answer: C"),
        ({"answer": "3.14159", "dp": 2}, {"columns": {"precision": "dp"}}, r"\boxed{3.14}"),
        ({"answer": "['1.5', '2.5']"}, {}, r"\boxed{2.5}"),
    ],
)
def test_our_records_alone_are_graded_as_they_were_in_their_run(row, entry, reply):
    scorer = scorer_of(load_row(row, **entry))
    first = scorer.of_samples(ModelInfo("m", "model"), [Sample("a/1", 0, Reply(reply))], 1)
    write_records(Path("m.json"), first.records)
    write_json(Path("m.score.json"), first.score())
    again = scorer_of(load_set(**_set_in(Path("m.json"), Path(), None)))
    assert first.score()["correct"] == imported(again, "m.json").score()["correct"] == 1


@pytest.mark.parametrize(
    ("row", "answers"),
    [
        ({"answer": "1.2", "precision": 1}, ["1.21", "1.19", "1.51", "1.52", "1.5"]),
        ({"choices": ["oak", "elm", "elm"], "answer": "A"}, "AABCB"),
    ],
)
def test_wrong_answers_vote_together_where_right_ones_would(row, answers):
    scorer = scorer_of(load_row(row, grader="choice" if "choices" in row else "boxed"))
    samples = [Sample("a/1", n, Reply(rf"\boxed{{{each}}}")) for n, each in enumerate(answers)]
    score = scorer.of_samples(ModelInfo("m", "model"), samples, 5).score()
    assert (score["correct"], score["majority_vote"]) == (2, 0)
