"""The graders `choice` and `exact`, and a user's own."""

import re
import sys
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchbox.core.errors import MatchboxError
from matchbox.graders.choice import grade_choice
from matchbox.graders.exact import grade_exact
from own_sets import in_empty_folder, load_row, save  # noqa: F401

CHOICES = ["Rome", "Paris", "Oslo", "A or B"]
MODULES = (f"own_grader_{n}" for n in count())


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        *((rf"\boxed{{{box}}}", "correct") for box in ("B", "(b)", r"\textbf{(B) }Paris", "Paris")),
        *((reply, "correct") for reply in ("B", "So.\n**Answer:** B", r"\boxed{A}. No: \boxed{B}")),
        *((rf"\boxed{{{box}}}", "wrong") for box in ("A", "E", "AB", "B, C", "A or B")),
        *((rf"\boxed{{{box}}}", "undecided") for box in ("B. Rome", "not B", "Paris or Rome")),
        *((reply, "no_answer") for reply in ("B is a city", r"<think>\boxed{B}</think>", "")),
    ],
)
def test_choice(reply, outcome):
    assert grade_choice("B", CHOICES, reply).outcome == outcome


@given(
    letters=st.permutations("ABC"),
    joint=st.sampled_from([" or ", ", or maybe "]),
    form=st.sampled_from(
        [r"\boxed{X~Y}", r"\boxed{X}~\boxed{Y}", r"$\boxed{X}$~Y.", r"X~\boxed{Y}", "Answer: X~Y"]
    ),
)
def test_a_hedge_is_right_for_neither_choice(letters, joint, form):
    reply = form.replace("X", letters[0]).replace("Y", letters[1]).replace("~", joint)
    assert not any(grade_choice(gold, CHOICES[:3], reply).correct for gold in letters)


@pytest.mark.parametrize(
    ("gold", "reply", "outcome"),
    [
        ("New York", r"\boxed{\text{New  York}}", "correct"),
        ("New York", "New York", "correct"),
        ("5%", r"Answer: 5\%", "correct"),
        ("CO", r"\boxed{Co}", "wrong"),
        ("1/2", r"\boxed{0.5}", "wrong"),
        ("cat", r"\boxed{dog} or \boxed{cat}", "wrong"),
        ("cat", "It may be a cat", "no_answer"),
    ],
)
def test_exact(gold, reply, outcome):
    assert grade_exact(gold, reply).outcome == outcome


@pytest.fixture
def graded_by(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)

    def load(code):
        module = next(MODULES)
        save(f"{module}.py", code)
        return load_row({"N": 7}, grader=f"{module}:grade")

    return load


@pytest.mark.parametrize(
    ("returned", "outcome"),
    [
        ("(gold, response, item['columns']) == ('A', 'x', {'n': 7})", "correct"),
        ("0.0", "wrong"),
        ("'no_answer'", "no_answer"),
        ("{'outcome': 'undecided', 'reason': 'why'}", "undecided"),
    ],
)
def test_what_an_own_grader_may_return(graded_by, returned, outcome):
    loaded = graded_by(f"def grade(gold, response, item): return {returned}")
    assert loaded.grade("<think>y</think>x").outcome == outcome


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "has no such function"),
        ("def grade(:", "cannot be loaded: SyntaxError"),
        ("import not_installed", "No module named 'not_installed'"),
        ("def grade(a): ...", "should take (gold, response)"),
        ("def grade(response, gold): ...", "the gold first"),
        ("def grade(a, b): 1 / 0", "on item a/1: ZeroDivisionError: division by zero (own_grader_"),
        ("def grade(a, b): return None", "it should return True"),
        ("def grade(a, b): return 0.5", "it should return True"),
    ],
)
def test_a_faulty_own_grader_gives_a_message_and_no_verdict(graded_by, code, message):
    with pytest.raises(MatchboxError, match=re.escape(message)):
        graded_by(code).grade("x")
