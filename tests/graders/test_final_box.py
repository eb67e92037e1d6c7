import pytest

from matchbox.graders.final_box import REACH, closing_boxes, last_box


@pytest.mark.parametrize(
    ("response", "content"),
    [
        (r"\boxed{1} then \boxed{ \frac{2}{3} }", r"\frac{2}{3}"),
        (r"\boxed{{Move(A5, A0)}}", "{Move(A5, A0)}"),
        (r"\boxed{\left\{ x \right.}", r"\left\{ x \right."),
        (r"\boxed{a \\{b}}", r"a \\{b}"),
        (r"\boxed{1 + \boxed{2}}", r"1 + \boxed{2}"),
        (r"\boxed {4}}", "4"),
        (r"\boxed 42", "42"),
        (r"\\boxed{4}", "4"),
        (r"\fbox{4}", "4"),
        (r"\boxed{4}, in \boxed{} or \boxed{\,} or \boxed{...} as asked", "4"),
        (r"\boxed{\frac{1}{2} and then \boxed{4}", "4"),
        (r"} { \boxed{4} {", "4"),
        (r"<think>\boxed{3</think>\boxed{4}<think>\boxed{5}", "4"),
    ],
)
def test_finds_the_last_box(response, content):
    assert last_box(response) == content


@pytest.mark.parametrize(
    "response",
    ["", "4", r"\boxed{}", r"\boxed{4} \boxed{5", r"\boxed{4\}", r"\boxed{4}</think>", r"\boxed"],
)
def test_finds_no_box(response):
    assert last_box(response) is None


def test_text_of_any_length_may_surround_the_box():
    filler = "{" * 3 * REACH
    assert last_box(rf"\boxed{{3}}{filler}\boxed{{4}}{filler}") == "4"


def test_a_box_that_outruns_the_reach_counts_as_unclosed():
    assert last_box(rf"\boxed{{3}} \boxed{{{'4' * REACH}}}") is None


def test_boxes_come_with_the_text_around_them():
    boxes = closing_boxes(r"a \boxed{1} b \boxed{2} c")
    assert [(box.before, box.content, box.after) for box in boxes] == [
        ("a ", "1", " b "),
        (" b ", "2", " c"),
    ]
