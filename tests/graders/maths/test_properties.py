"""Rewrites of an expression are accepted, and perturbations are not."""

from hypothesis import given, settings
from hypothesis import strategies as st

from matchbox.graders.boxed import gold_problem, grade_boxed
from matchbox.graders.maths.read.notation import SPELLINGS


def fill(template, a, b):
    return template.replace("#1", a).replace("#2", b)


# Every expression is positive, so that each rewrite is valid and each perturbation is a change.
_LEAVES = st.integers(1, 99).map(str) | st.sampled_from(["n", "N", "x", r"\alpha", r"\pi", "f(n)"])
_FORMS = st.sampled_from(
    [
        "#1+#2",
        r"(#1)\cdot(#2)",
        r"\frac{#1}{#2}",
        r"\sqrt{#1}",
        "(#1)^{2}",
        r"\ln(2+#1)",
        r"\max(#1,#2)",
        r"\lceil #1\rceil",
    ]
)
expressions = st.recursive(
    _LEAVES, lambda parts: st.builds(fill, _FORMS, parts, parts), max_leaves=4
)

rewrites = st.sampled_from(
    [
        ("#1+#2", "#2+#1"),
        ("(#1)(#2)", r"\left(#2\right)\times\left(#1\right)"),
        ("(#1+#2)^2", "(#1)^2+2(#1)(#2)+(#2)^2"),
        (r"\frac{#1}{#2}", "(#1)(#2)^{-1}"),
        (r"\sqrt{(#1)(#2)}", r"(#1)^{1/2}\sqrt{#2}"),
        (r"\ln\frac{#1}{#2}", r"\log(#1)-\log(#2)"),
        (r"\min(#1,#2)", r"#1+#2-\max\{#2,#1\}"),
        (r"\{#1,#2\}", r"\{#2,#1\}"),
    ]
)
dressings = st.sampled_from(
    ["#1", "c^* = #1", r"\displaystyle #1.", r"#1 \text{ for all } n \ge 2", r"\text{exactly } #1"]
)
perturbations = st.sampled_from(
    [
        "#1+1",
        "#1+10^{-40}",
        "(#1)(1+10^{-40})",
        "-(#1)",
        "#1+#2",
        "(#1,#1)",
        r"#1 \text{ or } #1+#2",
        r"\text{at least } #1",
    ]
)


def accepts(gold, answer):
    return grade_boxed(gold, rf"\boxed{{{answer}}}").correct


@settings(max_examples=60)
@given(rewrites, dressings, expressions, expressions)
def test_rewrites_are_accepted(rewrite, dressing, a, b):
    gold, answer = (fill(side, a, b) for side in rewrite)
    assert accepts(gold, dressing.replace("#1", answer))


@given(perturbations, expressions, expressions)
def test_perturbations_are_not(perturbation, a, b):
    assert not accepts(a, fill(perturbation, a, b))


@settings(max_examples=30)
@given(st.fractions(), st.fractions())
def test_fractions_are_compared_exactly(a, b):
    answer = rf"\frac{{{3 * b.numerator}}}{{{3 * b.denominator}}}"
    assert accepts(str(b), answer)
    assert accepts(str(a), answer) == (a == b)


_PIECES = [*SPELLINGS, *"{}()[]^_+-/,=|!.&012nxe ", r"\text{", r"\frac", r"\begin{cases}", "\\\\"]
noise = st.text() | st.lists(st.sampled_from(_PIECES), max_size=12).map(" ".join)


@given(noise, noise)
def test_any_text_gets_a_verdict_with_a_reason(gold, answer):
    verdict = grade_boxed(gold, rf"\boxed{{{answer}}}")
    assert verdict.outcome in ("correct", "wrong", "undecided", "no_answer")
    assert verdict.reason
    assert gold_problem(gold) != ""
