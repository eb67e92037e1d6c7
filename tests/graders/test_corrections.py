"""The judge's and the overrides' last word, and what `review` lists, without a whole run."""

import csv
from dataclasses import replace

import pytest

from matchbox.benchmarks.choice_order import as_shown
from matchbox.core.reply import Reply, Sample
from matchbox.core.task import Item
from matchbox.graders.boxed import grade_boxed
from matchbox.graders.overrides import Override, read_overrides
from matchbox.pipeline.judging import judgements
from matchbox.scoring.corrections import ADVICE_BY_REMARK, Case, Corrections, goes_to_judge, key_of
from matchbox.scoring.records import Record
from matchbox.scoring.review import Doubt, add_doubts

ITEM = Item("7", {"id": "7", "problem": "What is it?", "answer": "11"}, {})


def graded(reply):
    verdict = grade_boxed("11", reply)
    return Record(ITEM, "alpha", reply, verdict.outcome, verdict.reason, verdict.answer, 0)


def judged(record, sample, tmp_path, prompt="Is it right?"):
    cases = {Case.of("t", record): prompt}
    samples = [sample] if sample else []
    found = judgements(cases, tmp_path / "requests.jsonl", lambda _: samples, None, "judge")
    return Corrections({}, dict(zip(cases, found, strict=True))).apply("t", record)


def saying(text):
    return Sample("0", reply=Reply(text, finish_reason="stop", served_model="judge-0613"), key="k")


def overridden(record, **lines):
    overrides = {("t", "7", answer): Override(right, "", "") for answer, right in lines.items()}
    return Corrections(overrides, {}).apply("t", record)


@pytest.mark.parametrize(
    ("said", "outcome", "by"),
    [
        (r"The same. \boxed{correct}", "correct", "judge"),
        (r"Another value. \boxed{incorrect}", "wrong", "judge"),
        ("Hard to say.", "undecided", "rules"),
    ],
)
def test_a_record_keeps_what_the_judge_said_and_who_it_was(said, outcome, by, tmp_path):
    record = judged(graded(r"\boxed{XI}"), saying(said), tmp_path)
    assert (record.outcome, record.verdict_by, record.unjudged) == (outcome, by, False)
    assert (record.judge_reply, record.judge_model) == (said, "judge-0613")


@pytest.mark.parametrize("sample", [None, Sample("0", error="HTTP 500")])
def test_an_answer_that_the_judge_never_reached_is_marked(sample, tmp_path):
    record = judged(graded(r"\boxed{12}"), sample, tmp_path)
    assert (record.outcome, record.unjudged) == ("wrong", True)
    assert "not reached" in record.reason


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Reply(r"It seems \boxed{correct}", ending="truncated"), "token limit"),
        (Reply("", "Let me compare", "truncated"), "token limit"),
        (Reply("I cannot help.", ending="refused"), "matchbox review"),
        (Reply("", r"\boxed{correct}"), "--only-reasoning"),
        (Reply("", ending="empty"), "--unanswered"),
        (Reply("Let me compare", ending="unknown"), "--unknown"),
    ],
)
def test_so_is_one_on_which_the_judge_did_not_finish(reply, advice, tmp_path):
    record = judged(graded(r"\boxed{12}"), Sample("0", reply=reply), tmp_path)
    assert (record.outcome, record.unjudged) == ("wrong", True)
    assert advice in ADVICE_BY_REMARK[record.reason.rpartition("; ")[2]]


def test_a_withheld_answer_is_not_waiting_for_the_judge(tmp_path):
    record = judged(graded(r"\boxed{\text{correct}}"), None, tmp_path, prompt=None)
    assert not record.unjudged and "not shown" in record.reason


def test_a_clear_answer_with_no_box_can_be_reached(tmp_path):
    record = graded("So the answer is 11.")
    assert record.outcome == "no_answer" and goes_to_judge(record, "undecided")
    assert judged(record, saying(r"\boxed{correct}"), tmp_path).correct
    assert judged(record, saying(r"\boxed{wrong}"), tmp_path).outcome == "no_answer"
    assert overridden(record, **{"11": True}).correct
    assert not goes_to_judge(graded("I give up."), "rejected")


def test_a_verdict_on_the_same_text_leaves_a_cut_off_reply_alone(tmp_path):
    record = replace(graded(r"\boxed{XI}"), outcome="truncated")
    assert judged(record, saying(r"\boxed{correct}"), tmp_path) == record


def test_an_override_of_a_box_serves_its_sentence_unless_the_reply_takes_it_back():
    record = overridden(graded(r"It is $-\boxed{-11}$."), **{"-11": True})
    assert (record.outcome, record.extracted) == ("correct", "-11")
    denied = graded(r"It cannot be \boxed{11}.")
    assert overridden(denied, **{"11": True}).outcome == "undecided"
    assert overridden(denied, **{"11": False}).outcome == "wrong"
    assert overridden(denied, **{"11": False, denied.extracted: True}).correct


@pytest.mark.parametrize(("last_line", "outcome"), [("It is XI", "correct"), ("```", "wrong")])
def test_an_override_may_name_the_last_line_of_a_whole_reply(last_line, outcome):
    reply = f"print(11)\n{last_line}"
    record = Record(ITEM, "alpha", reply, "wrong", "", reply, 0)
    assert overridden(record, **{last_line: True}).outcome == outcome


def test_a_letter_is_corrected_as_the_choice_that_it_stood_for():
    item = Item("7", {"choices": ["oak", "elm"], "answer": "A"}, {})
    plain = Record(item, "alpha", "", "wrong", "", "B", 0)
    moved = replace(plain, item=as_shown(item, ["elm", "oak"]))
    assert key_of("t", plain) == key_of("t", replace(moved, extracted="A")) != key_of("t", moved)
    assert Case.of("t", plain) != Case.of("t", moved)


@pytest.mark.parametrize(
    "lines",
    [
        [",task,id,answer,correct,note", "0,t,1,x,true,"],
        ["My corrections", "Task;;ID;Extracted;Correct;;Note", "t;a;1;x;true;b;"],
    ],
)
def test_review_appends_under_the_columns_that_the_file_has(lines, tmp_path, monkeypatch):
    path = tmp_path / "overrides.csv"
    path.write_text("\n".join(lines))
    cells = {"task": "t", "id": "7", "answer": "1/2, or\nso", "correct": "false"}
    monkeypatch.setattr(Doubt, "cells", lambda _: cells)
    found = {("t", "7", "1/2, or so"): Doubt(None, None)}
    assert [add_doubts(path, found) for _ in range(2)] == [1, 0]
    marks = {key: override.correct for key, override in read_overrides(path).items()}
    assert marks == {("t", "1", "x"): True, ("t", "7", "1/2, or so"): False}
    *_, old, new = csv.reader(path.open(newline=""), delimiter=";" if lines[2:] else ",")
    assert len(new) == len(old)
