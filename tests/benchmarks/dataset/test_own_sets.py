"""A user's tables as items and requests."""

import base64
import io
import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
import yaml
from PIL import Image

from matchbox.benchmarks.dataset import baselines, grading, items, pictures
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
        ({f"q/{s}-0.jsonl": jsonl(rows(s)) for s in ("test", "train")}, ["q/1"]),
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
        ({"choices": "x, y"}, "only one choice"),
        ({"choices": "$|x|$|$y$"}, "cannot be told from the next"),
        ({"choices": ["x", "", "y"]}, "choice 2 is empty"),
        ({"choices": r"['\foo', '2']"}, "control character"),
        ({"date": "01/02/2026"}, "should be a date"),
        ({"image": "no.png"}, "is missing"),
        ({"image": "a.jsonl"}, "is not a PNG"),
        ({"problem": "See <image 2>.", "image": encoded(RED)}, "names a picture that is missing"),
        ({"problem": "See <image 1>."}, "names a picture that is missing"),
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
        ({"option_1": 0, "option_2": 1}, "choices"),
        ({"pool": ["A. x", "B. y"]}, "choices"),
        ({"figure": "a.png"}, "image"),
        ({"file": "a.png"}, "image"),
        ({"blob": encoded(RED)}, "image"),
        *(({name: "Think twice."}, "context") for name in ("hint", "context", "Passage", "body")),
    ],
)
def test_an_unused_column_is_refused_with_two_settings_that_work(row, part):
    save("a.png", RED)
    with pytest.raises(MatchboxError, match="models would not see") as refusal:
        load_row(row)
    used, unused = map(yaml.safe_load, re.findall("`(columns: .*?)`", str(refusal.value)))
    bare = load_row({}).requests
    assert list(used["columns"]) == [part] and load_row(row, **used).requests != bare
    assert load_row(row, **unused).requests == bare == load_row(row, columns={part: None}).requests


def test_columns_that_only_describe_a_problem_are_no_reason_to_refuse():
    row = {"img_type": "Diagrams", "has_image": True, "num_choices": 4, "context_length": 9}
    row |= {"hint": "", "options": [], "solution": "A. no B. no", "document": "d-7", "passage": "p"}
    assert load_row(row).requests == load_row({}).requests


def test_a_choice_that_columns_forgot_is_refused():
    with pytest.raises(MatchboxError, match=r"choices: \[a, b, c, d\]"):
        load_row(dict(zip("ABCD", "wxyz", strict=True)), columns={"choices": ["A", "B", "C"]})


@pytest.mark.parametrize("column", ["subset", "topic"])
@pytest.mark.parametrize("twin", ["ALGÈBRE", "Algèbre.", "Ａlgèbre", "Alge\u0300bre"])
def test_two_spellings_of_one_label_do_not_split_a_score(column, twin):
    labels = ["Algèbre", twin, "CO", "Co"]
    records = [rows(str(n), **{column: label})[0] for n, label in enumerate(labels)]
    sliced = {"slices": [column]} if column == "topic" else {}
    found = load_set(save("a.jsonl", jsonl(records)), **sliced)
    assert [item.slices[column] for item in found.items] == ["Algèbre", "Algèbre", "CO", "Co"]


@pytest.mark.parametrize(
    "choices",
    [
        *(["A.foo()", "B.foo()"], ["A.D. 79", "B.C. 44"], ["a.m.", "b.c."], ["A:B", "B:C"]),
        *(["(A) only", "(B) only"], ["(a)^2", "(b)^3"], ["(A) and (B)", "(B) and (C)"]),
    ],
    ids=str,
)
def test_choices_keep_their_text(choices):
    loaded = load_row({"choices": choices}, grader="choice", gold="letter")
    assert loaded.items[0].fields["choices"] == choices


def test_a_cell_of_many_spaces_is_split():
    loaded = load_row({"choices": f"A. x{' ' * 500_000}y B. z"}, grader="choice")
    assert loaded.items[0].fields["choices"] == [f"x{' ' * 500_000}y", "z"]


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\frac12", r"2\times3", r"\beta + \theta", r"(x\right)", r"\rho", r"\text{m}"),
        *(r"A \to B", r"\tan x", r"a \neq b", r"\nu", r"x_\nu", r"\binom42"),
    ],
)
def test_latex_that_json_has_eaten_is_restored(latex):
    line = '{"problem": "Is it $@$?", "answer": "@"}\n'
    line += '{"problem": "p", "answer": "A", "choices": ["$@$", "no"]}'
    found = load_set(save("a.jsonl", line.replace("@", latex)), columns={"choices": "choices"})
    first, second = (item.fields for item in found.items)
    assert (first["problem"], first["answer"]) == (f"Is it ${latex}$?", latex)
    assert second["choices"][0] == f"${latex}$"


@pytest.mark.parametrize(
    "text", ["a\tan apple", "$5\tan egg, $6", "$$\ne^x\n$$", "$\\pi +\ne$", "x\ntimes", "a\r\nb"]
)
def test_real_tabs_and_line_breaks_stay(text):
    assert load_row({"problem": text}).items[0].fields["problem"] == text


@pytest.mark.parametrize(
    ("wrap", "ids"),
    [
        (lambda records: {"version": 2, "data": records}, ["a/1", "a/2"]),
        (lambda records: dict(zip(["Q-1", "Q-2"], records, strict=True)), ["Q-1", "Q-2"]),
        (lambda records: {"items": dict(zip("xy", records, strict=True))}, ["x", "y"]),
        (lambda records: {"train": rows("t"), "test": records}, ["a/1", "a/2"]),
        (lambda records: {"sums": records[:1], "roots": records[1:]}, ["sums/1", "roots/2"]),
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_records_inside_a_json_object(wrap, ids, indent):
    loaded = load_set(save("a.json", json.dumps(wrap(rows("p", "q")), indent=indent)))
    assert loaded.ids == ids and [item.fields["problem"] for item in loaded.items] == ["p", "q"]


def test_a_template_takes_any_column_but_the_gold():
    template = r"{Meta.Topic}{n} {hints.1} {problem} \boxed{n} x^{n} \frac{n}{n} {answer} {other}"
    row = {"meta": {"topic": "sums"}, "n": 7, "hints": ["no", "{n}"], "answer": "42"}
    (request,) = load_row(row, prompt=str(save("own.txt", template))).requests
    assert request.prompt == r"sums7 {n} p \boxed{n} x^{n} \frac{n}{n} {answer} {other}"


def test_a_column_that_one_record_lacks_is_empty_there():
    source = save("a.jsonl", jsonl(rows("p", hint="Count.") + rows("q")))
    loaded = load_set(source, prompt=str(save("own.txt", "{hint}|{problem}")))
    assert [request.prompt for request in loaded.requests] == ["Count.|p", "|q"]


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        ("{problem}", "Count.\n\np"),
        ("{problem} {hint}", "p Count."),
        ("{problem} {context}", "p Count."),
    ],
)
def test_context_is_sent_once(template, prompt):
    entry = {"columns": {"context": "hint"}, "prompt": str(save("own.txt", template))}
    loaded = load_row({"hint": "Count."}, **entry)
    assert loaded.requests[0].prompt == prompt
    assert grading.case(loaded.task, loaded.items[0])[0] == "Count.\n\np"


def test_a_models_own_prompt_takes_columns_too():
    save("a.jsonl", jsonl(rows("p", hint="Count.")))
    model = {"name": "m", "prompts": {"set": str(save("own.txt", "{problem} {hint}"))}}
    entry = {"source": "a.jsonl", "columns": {"hint": None}}
    loaded = load("set", datasets={"set": entry}, models=[model])
    assert "Count" not in loaded.requests[0].prompt
    assert items.request(loaded.task, loaded.items[0], "{problem} {hint}").prompt == "p Count."


def test_nested_columns_play_parts():
    record = {"q": {"stem": "p", "choices": ["x", "y"]}, "key": "B", "meta": {"topic": "t"}}
    source = save("a.jsonl", jsonl([record]))
    columns = {"problem": "q.stem", "answer": "key", "subset": "meta.topic"}
    with pytest.raises(MatchboxError, match=r"would not see `q\.choices`"):
        load_set(source, columns=columns)
    loaded = load_set(source, columns=columns | {"choices": "q.choices"})
    assert loaded.ids == ["t/1"] and "p\n\nA. x\nB. y" in loaded.requests[0].prompt


def parts(request):
    return [part if isinstance(part, str) else part.read() for part in request.messages[0].content]


@pytest.mark.parametrize(
    ("problem", "sent"),
    [
        ("a <image 2> b <image1> c", ["a ", BLUE, " b ", RED, " c"]),
        ("a <image 2> b", [RED, "a ", BLUE, " b"]),
        ("<image_0> <image_1>", [RED, BLUE]),
        ("a <image> b <image>", ["a ", RED, " b ", BLUE]),
        ("<image 1> a <image 2> b <image 1>", ["<image 1>", RED, " a ", BLUE, " b <image 1>"]),
        ("the tag <image>", [RED, BLUE, "the tag <image>"]),
    ],
    ids=range(6),
)
def test_pictures_go_where_the_text_names_them(problem, sent):
    row = {"problem": problem, "image": [encoded(RED), encoded(BLUE)]}
    assert parts(load_row(row, prompt=str(save("t.txt", "{problem}"))).requests[0]) == sent


def test_numbered_columns_and_a_picture_of_the_solution():
    row = {"problem": "a <image 3>", "image_1": None, "image_2": encoded(RED)}
    row |= {"image_3": encoded(BLUE), "explanation": "As <image 2> shows."}
    entry = {"columns": {"image": ["image_1", "image_2", "image_3"]}}
    loaded = load_row(row, prompt=str(save("t.txt", "{problem}")), **entry)
    assert parts(loaded.requests[0]) == ["a ", BLUE]


def sent_as(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    data = load_row({"image": encoded(file.getvalue())}).requests[0].pictures[0].read()
    return None if data == file.getvalue() else Image.open(io.BytesIO(data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_picture_is_turned_upright(kind):
    image, exif = Image.new("RGB", (60, 20), "white"), Image.Exif()
    image.paste("black", (0, 0, 30, 20))
    exif[0x0112] = 1
    assert sent_as(image, kind, exif=exif) is None
    exif[0x0112] = 6  # its left edge is the top
    upright = sent_as(image, kind, exif=exif)
    assert upright.size == (20, 60) and 0x0112 not in upright.getexif()
    assert upright.getpixel((10, 5))[0] < 30 and upright.getpixel((10, 55))[0] > 225


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_becomes_white(mode):
    image = Image.new("RGBA", (4, 4), (0, 0, 0, 0))
    image.putpixel((0, 0), (0, 0, 0, 255))
    flat = sent_as(image.convert(mode), "PNG")
    assert (flat.getpixel((0, 0)), flat.getpixel((3, 3))) == ((0, 0, 0), (255, 255, 255))
    assert sent_as(Image.new("RGBA", (4, 4), "red"), "PNG") is None


def test_a_converted_picture_outlasts_another_encoder(monkeypatch):
    Image.new("RGBA", (40, 40)).save("a.png")
    before = load_row({"image": "a.png"}).requests
    monkeypatch.setattr(pictures, "_as_sent", lambda data: RED)
    assert load_row({"image": "a.png"}).requests == before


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


def test_a_broken_link_to_a_table_is_refused_and_not_passed_over():
    save("set/test/algebra.csv", "problem,answer\np,1\n")
    save("set/train/algebra.csv", "problem,answer\nq,1\n")
    Path("set/train/geometry.csv").symlink_to("../../blobs/1")
    assert len(load_set("set").items) == 1
    Path("set/test/geometry.csv").symlink_to("../../blobs/2")
    with pytest.raises(MatchboxError, match=r"test/geometry\.csv: .*blobs/2, which is missing"):
        load_set("set")
