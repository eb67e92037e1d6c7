"""Grade a boxed answer against the gold answer."""

from collections.abc import Sequence

from matchbox.core.verdict import Verdict
from matchbox.graders.maths.compare.matching import mismatch
from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.dressing import explain_unread, read_answer
from matchbox.graders.maths.read.cleanup import tokenise
from matchbox.graders.maths.read.extraction import extract_answer
from matchbox.graders.reply_text import gold_text, reply_text


def grade_boxed(gold: object, response: object) -> Verdict:
    """Whether the final box of `response` holds the same value as `gold`. Never raises."""
    answer = extract_answer(reply_text(response))
    if answer is None:
        return Verdict("no_answer", "the reply does not end on a complete, non-empty box")
    return _grade(gold_text(gold), answer)


def gold_problem(gold: str) -> str | None:
    """Why this gold answer can't be parsed. Such an answer matches only its own spelling."""
    try:
        explain_unread(read_answer(tokenise(gold)).value)
    except UndecidableError as error:
        return str(error)
    return None


def same_answer(a: str, b: str) -> bool:
    """Whether two extracted answers are equivalent, whichever is taken as the gold one."""
    return _grade(a, b).correct or _grade(b, a).correct


def group_answers(answers: Sequence[str]) -> list[list[str]]:
    """The camps of equivalent answers, each with its duplicates, in order of first appearance."""
    camps: dict[str, list[str]] = {}
    leaders: dict[str, str] = {}
    for answer in answers:
        if answer not in leaders:
            leaders[answer] = next((other for other in camps if same_answer(other, answer)), answer)
        camps.setdefault(leaders[answer], []).append(answer)
    return list(camps.values())


def _difference(gold: str, answer: str) -> str | None:
    if gold.strip() == answer.strip():
        return None
    expected = tokenise(gold)
    given = tokenise(answer, expect_list="," in expected)
    if expected and expected == given:
        return None
    return mismatch(read_answer(expected), read_answer(given))


def _grade(gold: str, answer: str) -> Verdict:
    try:
        difference = _difference(gold, answer)
    except UndecidableError as error:
        problem = gold_problem(gold)
        reason = f"the gold answer can't be read: {problem}" if problem else f"can't tell: {error}"
        return Verdict("undecided", reason, answer)
    if difference:
        return Verdict("wrong", f"not the gold answer: {difference}", answer)
    return Verdict("correct", "equal to the gold answer", answer)
