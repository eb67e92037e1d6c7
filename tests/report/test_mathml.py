import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchbox.core.files import read_jsonl
from matchbox.report.html.mathml import typeset, typeset_answer, typeset_prose


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node[2])


def tags(nodes):
    return [tag for tag, _, _ in elements(nodes)]


def text(nodes):
    return "".join(node if isinstance(node, str) else text(node[2]) for node in nodes)


def test_prose_is_typeset_between_every_kind_of_delimiter():
    nodes = typeset_prose(
        r"$a$ \(b\) $$c$$ \[d\] \begin{equation}e\end{equation} **f $g$** \$5 \$6"
    )
    displays = [attributes["display"] for tag, attributes, _ in elements(nodes) if tag == "math"]
    assert displays == ["inline", "inline", "block", "block", "block", "inline"]
    assert text(nodes) == r"a b c d e f g \$5 \$6"


@pytest.mark.parametrize(
    ("latex", "shown"),
    [(r"\mathbb R", "ℝ"), (r"\Bigl\{ a<b \Bigr\}", "{a<b}"), (r"$\alpha$", "α")],
)
def test_symbols_become_characters(latex, shown):
    assert text(typeset_answer(latex)) == shown


@pytest.mark.parametrize(
    "latex",
    [
        "x^",
        "x+" * 5000,
        "{" * 900 + "x" + "}" * 900,
        r"\def\a{\a\a}\a",
        r"\sideset{_a}{_a}" * 40 + "x",
    ],
    ids=["broken", "long", "deep", "macro", "doubling"],
)
def test_what_cannot_be_typeset_is_shown_as_source(latex):
    assert typeset(latex, "inline") == ("code", {}, [latex])


PIECES = [
    *(r"\href{javascript:a}", r"\style{position:fixed}", r"\class{a}", r"\color{url(a)}"),
    *(r"\hspace{9999em}", r"\text{<img src=a>}", r"\unicode{x3c}", r"\frac", "{x}", "x", "^", "&"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_link_style_or_foreign_element_gets_through(latex):
    nodes = [typeset(latex, "inline")]
    assert all(tag == "code" or tag.startswith("m") for tag in tags(nodes))
    for _, attributes, _ in elements(nodes):
        assert not {"href", "style", "class", "mathcolor"} & set(attributes)
        assert "9999em" not in attributes.values()


def test_every_real_problem_and_gold_answer_is_typeset(shared):
    for problem in read_jsonl(shared / "arxivmath" / "problems.jsonl"):
        nodes = typeset_prose(problem["problem"]) + typeset_answer(problem["answer"])
        assert "code" not in tags(nodes)
        assert "$" not in text(nodes)
