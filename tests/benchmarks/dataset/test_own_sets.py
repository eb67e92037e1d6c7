"""A user's tables as items and requests."""

import base64
import re
from collections import Counter

import pandas as pd
import pytest

from matchbox.benchmarks.dataset import baselines, grading, items
from matchbox.core.errors import MatchboxError
from own_sets import in_empty_folder, jsonl, load, load_row, load_set, picture, save  # noqa: F401

RED, BLUE, GREEN = picture(), picture("blue", "JPEG"), picture("green", "WEBP")


def rows(*problems, **more):
    return [{"problem": problem, "answer": "1", **more} for problem in problems]


def parquet(records):
    return pd.DataFrame(records).to_parquet()


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        (
            {
                f"q/data/test-0000{n}-of-00002.parquet": parquet(rows(f"a{n}", f"b{n}"))
                for n in (0, 1)
            },
            ["q/1", "q/2", "q/3", "q/4"],
        ),
        (
            {f"{s}/test.jsonl": jsonl(rows(s)) for s in ("autumn", "spring")},
            ["autumn/1", "spring/1"],
        ),
        ({f"{s}.jsonl": jsonl(rows(s, id="x")) for s in "ab"}, ["a/x", "b/x"]),
        ({f"{s}.jsonl": jsonl(rows(s, subset="s")) for s in "ab"}, ["s/1", "s/2"]),
        ({f"q/{s}-0.jsonl": jsonl(rows(s)) for s in ("test", "train")}, ["q/test/1", "q/train/1"]),
        ({"a.jsonl": jsonl(rows("p", "q")), "a.parquet": parquet(rows("p", "q"))}, ["a/1", "a/2"]),
        (
            {"a.json": '[{"question": "p", "answer": 1, "id": "007"}]', "notes.json": '{"a": 1}'}
            | {"dataset_infos.json": "{}", ".cache/x.jsonl": "junk"},
            ["007"],
        ),
    ],
)
def test_a_folders_problems_each_count_once(files, ids):
    for name, content in files.items():
        save(f"set/{name}", content)
    assert load_set("set").ids == ids


@pytest.mark.parametrize(
    "cell",
    [
        *(["x", "y z"], {"B": "y z", "A": "x"}, {"text": ["x", "y z"], "label": ["A", "B"]}),
        *([{"label": "A", "text": "x"}, {"label": "B", "text": "y z"}], ["A. x", "B. y z"]),
        *('["x", "y z"]', "['x', 'y z']", "['x' 'y z']", "x|y z", "x; y z", "x\ny z"),
        *("(A) x (B) y z", "A. x\nB. y z", "A) x | B) y z", ["x", "y z", None]),
    ],
    ids=str,
)
@pytest.mark.parametrize("gold", ["(b)", "y z"])
def test_choices_in_any_form_are_lettered(cell, gold):
    loaded = load_row({"choices": cell, "answer": gold}, grader="choice")
    assert "p\n\nA. x\nB. y z\n\n" in loaded.requests[0].prompt
    assert grading.case(loaded.task, loaded.items[0]) == ("p\n\nA. x\nB. y z", "B. y z")


@pytest.mark.parametrize(
    ("gold", "answer", "letter"),
    [("letter", "A", "A"), ("text", "A", "B"), ("from_0", 2, "C"), ("from_1", 2, "B")],
)
def test_the_gold_setting_settles_how_a_choice_is_named(gold, answer, letter):
    row = {"one": "B", "two": "A", "three": "O", "answer": answer}
    loaded = load_row(row, columns={"choices": ["one", "two", "three"]}, gold=gold)
    assert loaded.grade(rf"\boxed{{{letter}}}").correct


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"choices": ["B", "A"]}, "is ambiguous: the letter of choice A, and the text of choice B"),
        ({"answer": "C"}, "names none of the choices"),
        ({"answer": 1}, "set `gold: from_0`"),
        ({"choices": ["x", "x"], "answer": "x"}, "the text of both A and B"),
        ({"choices": "x, y"}, "only one choice"),
        ({"choices": "$|x|$|$y$"}, "cannot be told from the next"),
        ({"choices": ["x", "", "y"]}, "choice 2 is empty"),
        ({"choices": r"['\frac12', '2']"}, "control character"),
        ({"date": "01/02/2026"}, "should be a date"),
        ({"image": "no.png"}, "is missing"),
        ({"image": "a.jsonl"}, "is not a PNG"),
        ({"image": "https://example.invalid/a.png"}, "never fetched"),
        ({"image": encoded(RED[:8] + b"a secret")}, "is damaged"),
        *(({"image": encoded(data[:-20])}, "is damaged") for data in (RED, BLUE, GREEN)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_row_gets_its_file_and_line(row, message):
    with pytest.raises(MatchboxError, match=rf"a\.jsonl, line 1: .*{re.escape(message)}"):
        load_row({"choices": ["x", "y"]} | row, grader="choice")


@pytest.mark.parametrize("part", ["id", "problem", "subset", "choices", "image", "date"])
def test_a_column_that_was_named_must_exist(part):
    with pytest.raises(MatchboxError, match="`typo` is missing: the columns are problem, answer"):
        load_row({}, columns={part: "Typo"})


@pytest.mark.parametrize(
    "cell",
    [
        ["figures/r.png", "figures\\b.jpg", "g.webp"],
        "figures/r.png; figures/b.jpg; g.webp",
        [encoded(RED), f"data:image/png;base64,{encoded(BLUE)}", encoded(GREEN)],
        [RED, BLUE, GREEN],
        [{"bytes": RED, "path": "x"}, {"bytes": BLUE, "path": None}, {"path": "g.webp"}],
    ],
    ids=range(5),
)
def test_pictures_are_sent_unchanged_and_in_order(cell):
    for name, data in {"figures/r.png": RED, "figures/b.jpg": BLUE, "g.webp": GREEN}.items():
        save(f"set/{name}", data)
    (request,) = load_set(save("set/a.parquet", parquet(rows("p", image=cell)))).requests
    assert [found.read() for found in request.pictures] == [RED, BLUE, GREEN]


@pytest.mark.parametrize(
    ("row", "part"),
    [
        ({"Options": "x|y"}, "choices"),
        ({"a": 1, "b": 2, "c": 3}, "choices"),
        ({"pool": ["A. x", "B. y"]}, "choices"),
        ({"file": "a.png"}, "image"),
        ({"blob": encoded(RED)}, "image"),
    ],
)
def test_an_unused_column_gets_a_warning_until_it_is_declined(row, part, capsys):
    load_row(row)
    assert f"models will not see `{next(iter(row)).lower()}`" in capsys.readouterr().err
    load_row(row, columns={part: None})
    assert not capsys.readouterr().err


@pytest.mark.parametrize("column", ["subset", "topic"])
@pytest.mark.parametrize("twin", ["ALGÈBRE", "Algèbre.", "Ａlgèbre", "Alge\u0300bre"])
def test_two_spellings_of_one_label_do_not_split_a_score_in_silence(column, twin, capsys):
    records = [*rows("a", **{column: "Algèbre"}), *rows("b", **{column: twin})]
    sliced = {"slices": [column]} if column == "topic" else {}
    found = load_set(save("a.jsonl", jsonl(records)), **sliced)
    labels, said = {item.slices[column] for item in found.items}, capsys.readouterr().err
    if "\u0300" in twin:
        assert labels == {"Algèbre"} and not said
    else:
        assert len(labels) == 2 and f"a.jsonl, line 2: the {column} {twin!r}" in said


def test_a_prompt_is_filled_once_and_keeps_its_other_braces():
    save("own.txt", r"{problem} {question} \boxed{} {choices}")
    row = {"problem": r"\1 {choices}", "choices": ["{problem}", "y"]}
    (request,) = load_row(row, grader="choice", prompt="own.txt").requests
    assert request.prompt == "\\1 {choices} {question} \\boxed{} A. {problem}\nB. y"
    for template, lacks in (("{choices}", "{problem}"), ("{problem}", "{choices}")):
        with pytest.raises(MatchboxError, match=f"must hold {lacks}"):
            load_row(row, grader="choice", prompt=str(save("own.txt", template)))


def test_random_picks_evenly_among_the_choices():
    loaded = load_row({"choices": ["x", "y", "z"]}, grader="choice")
    replies = (baselines.answer("random", loaded.task, loaded.requests[0], n) for n in range(900))
    picks = Counter(loaded.grade(reply).answer for reply in replies)
    assert set(picks) == set("ABC") and min(picks.values()) > 250


def test_slices_and_dates():
    (item,) = load_row({"Level": 5, "date": "2026/3/4"}, slices=["Level"]).items
    assert item.slices == {"subset": "a", "level": "5"} and items.date_of(item) == "2026-03-04"
    maths = rows("p", source=2512.0081) + rows("q", competition="arxiv/march") + rows("r")
    found = load("arxivmath", arxivmath={"source": str(save("m.jsonl", jsonl(maths)))}).items
    assert list(map(items.date_of, found)) == ["2025-12", "2026-03", None]


def test_a_later_month_says_that_it_does_not_compare():
    source = str(save("copy.jsonl", jsonl(rows("p"))))
    loaded = load("arxivmath-0826", datasets={"arxivmath-0826": {"source": source}})
    assert "does not compare" in items.describe(loaded.task, loaded.items).text
