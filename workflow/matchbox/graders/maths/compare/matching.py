"""Compare two claims, part by part.

A part is passed over only where the other side is silent about it. Where the values or the units
differ, the answer is wrong. Where another part differs, it may be a slip of wording or a different
claim, which can't be told without the problem.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

from matchbox.graders.maths.compare.colons import as_quotients
from matchbox.graders.maths.compare.labels import same_names, with_arguments_of, with_constants_of
from matchbox.graders.maths.compare.members import has_named_members, member_difference
from matchbox.graders.maths.compare.qualifiers import check_conditions
from matchbox.graders.maths.compare.scalars import are_proportional, is_rounding, is_within
from matchbox.graders.maths.compare.values import value_difference
from matchbox.graders.maths.compare.words import check_words, has_prose
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.parse.binding import bind, bind_alone
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.names import variables_of
from matchbox.graders.maths.tree import Node, number, quotient, subtraction, symbol


def mismatch(gold: Claim, answer: Claim) -> str | None:
    """Why the answer is not the gold answer, or None if it is. Raises if that can't be told."""
    difference = _Matcher(Budget()).difference(gold, answer)
    if difference and (has_prose(gold.value) or has_prose(answer.value)):
        raise UndecidableError("it is prose, in other words than the gold answer's")
    return difference


def equation_of(claim: Claim) -> Node | None:
    """The left side less the right, if the claim is one equation."""
    lefts = [*claim.names, *(other.value for other in claim.restatements)]
    if len(lefts) != 1 or claim.unit or claim.definitions or claim.is_plural:
        return None
    equation = subtraction(as_quotients(lefts[0]), as_quotients(claim.value))
    return None if equation.has({"unread", "text", "cases", "relation", "sign"}) else equation


@dataclass(frozen=True)
class _Matcher:
    budget: Budget

    def difference(self, gold: Claim, answer: Claim) -> str | None:
        self.budget.spend(5)
        gold, answer = self._said_once(gold), self._said_once(answer)
        if has_named_members(gold, answer) or has_named_members(answer, gold):
            return member_difference(gold, answer, self.difference)
        if _is_option(gold, answer) or _is_option(answer, gold):
            return None
        answer = with_arguments_of(gold, answer)
        for renamed in () if gold.value == answer.value else with_constants_of(gold, answer):
            with suppress(UndecidableError):
                if not self._of_statements(gold, renamed):
                    return None
        return self._of_statements(gold, answer)

    def _said_once(self, claim: Claim) -> Claim:
        """7/20 or 0.35 is one value, in two forms."""
        if claim.value.kind != "alternatives":
            return claim
        first, *others = claim.members or [
            replace(claim, value=value) for value in claim.value.args
        ]
        with suppress(UndecidableError):
            if not any(self.difference(first, other) for other in others):
                return first
        return claim

    def _of_statements(self, gold: Claim, answer: Claim) -> str | None:
        if not self._same_equation(gold, answer):
            difference = value_difference(gold, answer, self.budget) or _left_difference(
                gold, answer
            )
            if difference:
                return difference
            self._check_links(gold)
            self._check_links(answer)
        if answer.is_approximate and not (gold.is_approximate or variables_of(answer.value)):
            raise UndecidableError("it gives only an approximation")
        check_words(gold, answer)
        check_conditions(gold, answer, self.budget)
        return None

    def _same_equation(self, gold: Claim, answer: Claim) -> bool:
        if (
            gold.names == answer.names
            and gold.left == answer.left == "name"
            and not gold.restatements
        ):
            return False  # their values will tell
        theirs, ours = equation_of(gold), equation_of(answer)
        return bool(theirs and ours and are_proportional(*bind(theirs, ours), self.budget))

    def _check_links(self, claim: Claim) -> None:
        """30 = 31 names two answers, as a hedge does."""
        bare = Claim(claim.value, claim.unit)
        for other in claim.restatements + claim.approximations:
            if other.value.has({"unread"}) or (
                other in claim.approximations and variables_of(other.value)
            ):
                continue
            try:
                differs = value_difference(bare, other, self.budget)
            except UndecidableError:
                continue
            value, link = bind(claim.value, other.value)
            is_near = other in claim.approximations and (
                other.unit != claim.unit
                or is_within(link, value, quotient(value, number(10)), self.budget)
            )
            if differs and not is_near and not is_rounding(link, value, self.budget):
                raise UndecidableError("the sides of its equation are not equal")


def _is_option(letter: Claim, other: Claim) -> bool:
    """B, beside "(B) 12"."""
    return bool(other.tag) and not letter.names and bind_alone(letter.value) == symbol(other.tag)


def _left_difference(gold: Claim, answer: Claim) -> str | None:
    """For claims whose right sides are equal."""
    if gold.names and answer.names:
        if same_names(gold, answer):
            return None
        if "side" in (gold.left, answer.left):
            return "it is not the same equation"
    elif gold.left == "side":
        return "it is not the same equation"
    elif answer.left == "side":
        raise UndecidableError("it is an equation, and the gold answer is one side of it")
    elif gold.left == "description":
        raise UndecidableError("the gold answer is an equation, and it is one side of that")
    if not same_names(gold, answer):
        raise UndecidableError("it gives the value to another name than the gold answer does")
    return None
