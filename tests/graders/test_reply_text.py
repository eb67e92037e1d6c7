from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from matchbox.graders.boxed import grade_boxed
from matchbox.graders.reply_text import gold_text, reply_text

USER = {"role": "user", "content": r"Is it \boxed{1}?"}
THOUGHT = {"type": "thinking", "thinking": "hm", "text": "hm"}


def said(content, **fields):
    return {"role": "assistant", "content": content, **fields}


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (None, ""),
        (float("nan"), ""),
        ([], ""),
        ("two", "two"),
        (b"two", "two"),
        (USER, ""),
        ([USER], ""),
        (said("two", reasoning_content="hm"), "two"),
        ({"content": "two"}, "two"),
        (SimpleNamespace(role="assistant", content="two"), "two"),
        ([said("one"), USER, said("two"), {"role": "tool", "content": "3"}], "two"),
        ([said("one"), USER, said(None, tool_calls=[])], ""),
        (np.array([USER, said("two")]), "two"),
        ([THOUGHT, {"type": "text", "text": "tw"}, {"type": "text", "text": "o"}], "two"),
        ([{"type": "reasoning"}, said([THOUGHT, {"type": "output_text", "text": "two"}])], "two"),
    ],
)
def test_a_reply_is_what_the_model_said_last(reply, text):
    assert reply_text(reply) == text


@pytest.mark.parametrize(
    ("gold", "text"),
    [
        (7, "7"),
        (7.0, "7"),
        (1e-7, "0.0000001"),
        (1e22, "1" + "0" * 22),
        (float("-inf"), r"-\infty"),
        (float("nan"), ""),
        (None, ""),
        (True, "True"),
        (Fraction(-2, 6), "-1/3"),
        (Decimal("1.50"), "1.50"),
        (np.int64(7), "7"),
        (np.float32(0.1), "0.1"),
        (2 - 1j, "2 - 1i"),
        ((1, 0.5), "(1, 0.5)"),
        ([1, 200], "1, 200"),
        ({2, 1}, r"\{1, 2\}"),
    ],
)
def test_a_gold_is_written_as_a_person_would(gold, text):
    assert gold_text(gold) == text


def test_the_boxed_grader_takes_them():
    assert grade_boxed(0.5, [USER, said(r"\boxed{\frac12}")]).correct
    assert grade_boxed(1, [USER]).outcome == grade_boxed(1, None).outcome == "no_answer"
    assert grade_boxed(None, r"\boxed{None}").outcome == "undecided"
