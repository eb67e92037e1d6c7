import json
from itertools import combinations

import pytest

from graders.maths.grading_cases import misgraded, shared_cases
from matchbox.graders.boxed import gold_problem, grade_boxed


@pytest.fixture(scope="module")
def golds(shared):
    lines = (shared / "arxivmath" / "problems.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line)["answer"] for line in lines]


@pytest.mark.parametrize("name", ["grading-cases", "real-boxes"])
def test_every_case_is_graded_as_labelled(shared, name):
    cases = shared_cases(shared, name)
    assert cases
    assert misgraded(cases) == []


def test_each_gold_parses_and_equals_itself(golds):
    for gold in golds:
        assert gold_problem(gold) is None
        # Adding nothing gets past the shortcut for identical text.
        disguised = gold.replace(",", "+0,") if gold.startswith("(") else f"{gold}+0"
        assert grade_boxed(gold, rf"\boxed{{{disguised}}}").correct


def test_golds_of_different_values_differ(golds):
    spellings = {gold.replace(r"\tfrac", r"\frac") for gold in golds}
    pairs = combinations(sorted(spellings), 2)
    assert [(a, b) for a, b in pairs if grade_boxed(a, rf"\boxed{{{b}}}").correct] == []
