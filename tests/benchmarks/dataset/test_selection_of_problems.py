"""Which rows are asked, and in which order their choices are shown."""

from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchbox.benchmarks.choice_order import (
    as_shown,
    for_repeat,
    in_source_order,
    requests_of,
    unshuffled,
)
from matchbox.benchmarks.dataset import items, loading, planning
from matchbox.core.errors import MatchboxError
from matchbox.core.selection import sample_order
from matchbox.core.task import Item
from matchbox.pipeline.configuration import load_config
from own_sets import in_empty_folder, jsonl, load, load_row, load_set, save  # noqa: F401


def folder(*names):
    """Each file holds one problem, which is its own name."""
    for name in names:
        table = pd.DataFrame([{"problem": name, "answer": "1"}])
        is_parquet = name.endswith(".parquet")
        save(f"set/{name}", table.to_parquet() if is_parquet else table.to_csv(index=False))
    return "set"


def problems(loaded):
    return [item.fields["problem"] for item in loaded.items]


@pytest.mark.parametrize(
    ("taken", "others", "split"),
    [
        (["sums_test.csv"], ["sums_train.csv", "sums_val.csv"], None),
        (["data/test-00000-of-00001.parquet"], ["data/train-00000-of-00001.parquet"], None),
        (["data/test-00000-of-00001.parquet"], ["data/extra-00000-of-00001.parquet"], None),
        (["test/a.csv", "test/b.csv"], ["train/a.csv", "dev/a.csv"], None),
        (["my_eval/test.csv"], ["my_eval/train.csv"], None),
        (["Test1.csv", "Test2.csv"], ["Training set.csv", "scores.csv"], None),
        (["eval.csv"], ["train.csv"], None),
        (["test.csv"], ["testmini.csv"], None),
        (["train.csv"], [], None),
        (["contest.csv", "strain.csv"], [], None),
        (["algebra.csv", "unit_test.csv"], [], None),
        (["test.csv"], ["fewshot.csv"], None),
        (["a_train.csv"], ["a_test.csv"], "train"),
        (["valid.csv"], ["dev.csv", "test.csv"], "validation"),
        (["dev.csv"], ["test.csv"], "validation"),
        (["a_hard.csv"], ["a_easy.csv"], "hard"),
        (["test.csv", "train.csv"], [], "all"),
    ],
    ids=str,
)
def test_a_folders_split(taken, others, split):
    assert problems(load_set(folder(*taken, *others), split=split)) == taken


@pytest.mark.parametrize(
    ("names", "split", "message"),
    [
        (["train.csv", "val.csv"], None, "no test split, but train, validation. Write `split: "),
        (["train.csv", "problems.csv"], None, "and files that name no split"),
        (["train.csv"], "test", "there is no 'test'; the source has train"),
        (["a.csv"], "train", "the source has no splits"),
        (["a.csv", "b.xlsx"], None, r"b\.xlsx: only JSON"),
    ],
)
def test_a_folder_that_leaves_doubt_is_refused(names, split, message):
    with pytest.raises(MatchboxError, match=message):
        load_set(folder(*names), split=split)


def test_one_file_is_taken_whole_unless_its_rows_name_their_splits():
    assert problems(load_set(Path(folder("train.csv"), "train.csv"))) == ["train.csv"]
    with pytest.raises(MatchboxError, match="there is no 'test'"):
        load_set("set/train.csv", split="test")
    source = save("a.csv", "problem,answer,split\np,1,train\nq,1,test\n")
    assert problems(load_set(source)) == ["q"] and problems(load_set(source, split="train")) == [
        "p"
    ]


def test_a_slip_in_a_split_cell_drops_no_row():
    table = "problem,answer,split\np,1,train\nq,1,test\nr,1,{}\n"
    assert problems(load_set(save("a.csv", table.format("Test. ")))) == ["q", "r"]
    for slip in ("", "tset"):
        with pytest.raises(MatchboxError, match=f"`split` is '{slip}' in some rows"):
            load_set(save("a.csv", table.format(slip)))


def test_a_preset_whose_only_split_is_train_takes_a_copys_test_split():
    source = folder("train.csv", "test.csv")
    assert problems(load("arxivmath", arxivmath={"source": source})) == ["test.csv"]
    assert problems(load("aime-2024", datasets={"aime-2024": {"source": source}})) == ["test.csv"]


def test_the_loader_gives_another_splits_rows(tmp_path):
    entry = {"source": folder("a_test.csv", "a_train.csv")}
    recipe = planning.plan("set", load_config([], {"datasets": {"set": entry}})).stages["recipe"]
    loaded = loading.load(recipe.of_split("train"), tmp_path, print)
    assert [problem.problem for problem in loaded.problems.values()] == ["a_train.csv"]


@given(sizes=st.lists(st.integers(1, 40), min_size=1, max_size=5), seed=st.integers(0, 9))
def test_every_start_of_the_order_is_in_proportion(sizes, seed):
    groups = {f"{g}/{n}": str(g) for g, size in enumerate(sizes) for n in range(size)}
    order, taken = sample_order(groups, seed), Counter()
    assert sorted(order) == sorted(groups)
    assert sample_order(dict(reversed(groups.items())), seed) == order
    for count, id in enumerate(order, 1):
        taken[groups[id]] += 1
        assert all(abs(taken[str(g)] - count * n / len(order)) < 2 for g, n in enumerate(sizes))


def test_a_limit_samples_a_sorted_file():
    records = [
        {"problem": f"p{n}", "answer": str(n // 100), "subset": "rare" if n < 8 else "usual"}
        for n in range(200)
    ]
    source = save("a.jsonl", jsonl(records))
    few, more = load_set(source, limit=40), load_set(source, limit=50)
    assert 0.35 <= few.accuracy(lambda item: r"\boxed{0}") <= 0.65
    assert Counter(item.slices["subset"] for item in more.items) == {"rare": 2, "usual": 48}
    assert set(few.ids) < set(more.ids) and few.ids != load_set(source, limit=40, seed=1).ids
    assert few.description.set_size == 200 and "40 of 200 problems" in few.description.text
    assert load_set(source, limit=200).description.set_size is None


def test_a_sections_limit_and_repeats_overrule_the_top_levels():
    config = {"limit": 2, "repeats": 3, "arxivmath": {"limit": 5, "repeats": 16}}
    assert (
        len(load("arxivmath", **config).items) == 5 and len(load("arxivmath", limit=2).items) == 2
    )
    assert planning.plan("arxivmath", load_config([], config)).repeats == 16


def quiz(golds, choices=("w", "x", "y", "z"), **entry):
    records = [{"problem": f"p{n}", "choices": choices, "answer": g} for n, g in enumerate(golds)]
    return load_set(save("a.jsonl", jsonl(records)), grader="choice", gold="letter", **entry)


@pytest.mark.parametrize(
    ("golds", "entry", "is_shuffled"),
    [
        ("AAAAAA", {}, True),
        ("CCCCCC", {"limit": 1}, True),
        ("AAAAAB", {}, False),
        ("AA", {}, False),
        ("AAAAAA", {"shuffle": False}, False),
        ("AB", {"shuffle": True}, True),
        ("AB", {"shuffle": True, "choices": ["x", "y", "Both A and B"]}, True),
        ("AB", {"shuffle": True, "choices": ["A", "B", "C"]}, False),
        ("AB", {"shuffle": True, "choices": ["A and C", "B and C"]}, True),
    ],
)
def test_when_choices_are_shuffled(golds, entry, is_shuffled):
    loaded = quiz(golds, **entry)
    assert {item.shuffle for item in loaded.items} == {is_shuffled}
    assert loaded.task.varies_by_repeat or not is_shuffled


@pytest.mark.parametrize("right", ["None of the above", "A and C", "x"])
def test_a_right_choice_in_its_own_column_does_not_stay_first(right):
    source = save("a.jsonl", jsonl([{"problem": "p", "answer": right, "wrong": ["y", "z", "w"]}]))
    loaded = load_set(source, grader="choice", columns={"choices": ["answer", "wrong"]})
    assert loaded.accuracy(lambda item: r"\boxed{A}", repeats=60) < 0.4


def test_always_a_scores_chance_and_each_repeat_is_sent_as_it_is_recorded():
    loaded = quiz("A" * 100)
    assert 0.19 < loaded.accuracy(lambda item: r"\boxed{A}", repeats=4) < 0.31
    assert loaded.accuracy(lambda item: r"\boxed{w}", repeats=4) == 1
    item = loaded.items[0]
    sent = requests_of(item, 3, lambda shown: items.request(loaded.task, shown, "{choices}"))
    for repeat, request in enumerate(sent):
        assert request.repeat == repeat
        assert request.prompt.split()[1::2] == for_repeat(item, repeat).fields["choices"]
    # Paid answers are stored under these orders.
    assert ["".join(request.prompt.split()[1::2]) for request in sent] == ["xywz", "zxyw", "zwxy"]


@given(id=st.text(max_size=5), repeat=st.integers(0, 99), gold=st.sampled_from(["B", "A, C", "E"]))
def test_a_shuffle_moves_the_gold_with_its_text(id, repeat, gold):
    choices = ["v", "w", "x", "y", "None of the above"]
    item = Item(id, {"choices": choices, "answer": gold}, {}, shuffle=True)
    shown = for_repeat(item, repeat)

    def texts(one):
        return {one.fields["choices"]["ABCDE".index(x)] for x in one.fields["answer"].split(", ")}

    assert texts(shown) == texts(item) and shown.fields["choices"][-1] == choices[-1]
    assert in_source_order(shown, shown.fields["answer"]) == gold
    assert as_shown(item, shown.fields["choices"]).fields["answer"] == shown.fields["answer"]


@pytest.mark.parametrize("other", ["dev", "validation"])
def test_rows_for_development_are_not_scored_beside_test_rows(other):
    assert problems(load_set(save("a.csv", f"problem,answer,split\np,1,{other}\nq,1,test\n"))) == [
        "q"
    ]


@pytest.mark.parametrize(
    "wording",
    [
        "Both {A} and {B}",
        "both {a} and {b}",
        "{A} but not {B}",
        "{A}, {B} and {C} are all correct",
        "Neither ({A}) nor ({B}) is true.",
        "Options {A} & {C}",
        "Vitamins A and C",
        "a bird",
    ],
)
@pytest.mark.parametrize("gold", "AD")
def test_a_choice_that_names_others_keeps_its_meaning_and_no_letter_gains(wording, gold):
    def worded(choices):
        letters = ["ABCD"[choices.index(tree)] for tree in ("oak", "elm", "ash")]
        return wording.format(
            **dict(zip("ABCabc", [*letters, *map(str.lower, letters)], strict=True))
        )

    trees = ["oak", "elm", "ash"]
    loaded = quiz(gold * 100, [*trees, worded(trees)])
    assert 0.17 < loaded.accuracy(lambda item: rf"\boxed{{{gold}}}", repeats=2) < 0.33
    for item in loaded.items:
        shown = for_repeat(item, 0)
        choices = shown.fields["choices"]
        assert set(choices) == {*trees, worded(choices)}
        right = choices["ABCD".index(shown.fields["answer"])]
        assert right == ("oak" if gold == "A" else worded(choices))
        assert unshuffled(shown).fields["choices"] == item.fields["choices"]


def test_letters_that_are_the_problems_own_move_as_they_are():
    choices = ["A only", "B only", "Both A and B", "Neither"]
    shown = [for_repeat(item, 0).fields["choices"] for item in quiz("A" * 9, choices).items]
    assert all(sorted(each) == sorted(choices) for each in shown)
    assert len({each[0] for each in shown}) > 1


@pytest.mark.parametrize(
    ("problem", "last"),
    [("Do A and B meet?", "Both A and B"), ("Which?", "Option B with a catalyst")],
)
def test_letters_that_may_mean_either_are_refused_where_the_gold_has_one_place(problem, last):
    rows = [{"problem": f"p{n}", "choices": list("wxyz"), "answer": "A"} for n in range(5)]
    rows[2] |= {"problem": problem, "choices": [*"wxy", last]}
    source = save("a.jsonl", jsonl(rows))
    with pytest.raises(MatchboxError, match=r"line 3: .*`shuffle: true`"):
        load_set(source, grader="choice")
    kept = load_set(source, grader="choice", shuffle=True).items
    assert [item.shuffle for item in kept] == [True, True, False, True, True]
