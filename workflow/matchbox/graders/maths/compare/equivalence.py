"""Decide whether two bound trees have the same value."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from matchbox.graders.maths.compare.asymptotics import is_order, main_term, same_growth
from matchbox.graders.maths.compare.evaluator import Evaluator, NoCaseError, infinity_sign
from matchbox.graders.maths.compare.groups import group_factors, is_group
from matchbox.graders.maths.compare.probing import OutOfRangeError, find_difference
from matchbox.graders.maths.compare.regions import (
    TESTS,
    can_be_region,
    is_region,
    region_difference,
)
from matchbox.graders.maths.compare.rewriting import expand, logarithm, sort_operands
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.tree import Node, branch

_COLLECTIONS = ("set", "list", "alternatives")
_SHAPES = {
    **dict.fromkeys(("brackets", "row"), "a tuple"),
    **dict.fromkeys(TESTS, "a condition"),
    "set": "a set",
    "builder": "a set",
    "list": "several values",
    "alternatives": "a hedge between values",
    "matrix": "a matrix",
    "text": "words",
    "dots": "an ellipsis",
    "cyclic": "a cyclic group",
    "operation": "an operation on sets or groups",
}
_MAX_LOGARITHMS = 3
_SMALL = 10


@dataclass(frozen=True)
class Comparison:
    budget: Budget

    def difference(self, gold: Node, answer: Node) -> str | None:
        """How the two differ, or None if they are equal. Raises if that can't be told."""
        self.budget.spend(5)
        if gold == answer:
            return None
        gold, answer = expand(gold), expand(answer)
        if answer.kind == "alternatives" and gold.kind not in _COLLECTIONS and not is_region(gold):
            hedges = any(self.difference(gold, option) for option in answer.args)
            return "it hedges between different answers" if hedges else None
        if _are_regions(gold, answer):
            return region_difference(_as_region(gold), _as_region(answer), self.budget)
        if _is_sequence(gold, answer):
            return self._in_order(gold.args, answer.args)
        if gold.kind in _COLLECTIONS and answer.kind in _COLLECTIONS:
            return self._in_any_order(gold.args, answer.args)
        if is_group(gold) or is_group(answer):
            factors = group_factors(gold), group_factors(answer)
            if any(f[0].args[0] != g for f, g in zip(factors, (gold, answer), strict=True) if f):
                return self._in_any_order(*factors) and "the groups have different factors"
        if _shape(gold) != _shape(answer):
            return f"it is {_shape(answer)}, and the gold answer is {_shape(gold)}"
        if gold.kind in _SHAPES:
            alike = gold.text == answer.text
            return self._in_order(gold.args, answer.args) if alike else "they are not alike"
        if infinity_sign(gold):
            return None if infinity_sign(gold) == infinity_sign(answer) else "the signs differ"
        return self._of_growth(gold, answer)

    def _in_order(self, gold: Sequence[Node], answer: Sequence[Node]) -> str | None:
        if len(gold) != len(answer):
            return f"it has {len(answer)} entries, not {len(gold)}"
        for place, pair in enumerate(zip(gold, answer, strict=True), 1):
            if self.difference(*pair):
                return f"entry {place} differs"
        return None

    def _in_any_order(self, gold: Sequence[Node], answer: Sequence[Node]) -> str | None:
        if any(g not in answer and all(self.difference(g, a) for a in answer) for g in gold):
            return "a member is missing"
        if any(a not in gold and all(self.difference(g, a) for g in gold) for a in answer):
            return "it has a member too many"
        return None

    def _of_growth(self, gold: Node, answer: Node) -> str | None:
        if is_order(gold) and is_order(answer) and gold.text == answer.text:
            same = same_growth(gold.args[0], answer.args[0], self.budget)
            return None if same else "the orders of growth differ"
        # Only a lone term can be an asymptotic formula.
        if gold.kind != "add" and not any(map(is_order, gold.walk())):
            answer = main_term(answer, self.budget) or answer
        return self._of_values(gold, answer, _MAX_LOGARITHMS)

    def _of_values(self, gold: Node, answer: Node, logarithms: int) -> str | None:
        try:
            return find_difference(partial(_agree, gold, answer), gold, answer, self.budget)
        except OutOfRangeError:
            if sort_operands(gold) == sort_operands(answer):
                return None
            if logarithms:
                with suppress(UndecidableError):
                    return self._of_values(logarithm(gold), logarithm(answer), logarithms - 1)
            raise


def _agree(gold: Node, answer: Node, at: Evaluator) -> bool:
    expected = at.value(gold)
    try:
        return at.calc.is_close(expected, at.value(answer))
    except NoCaseError:
        # Cases may leave out the small values that a plain formula doesn't mean to cover.
        floor = 0 if gold.kind == "cases" else _SMALL
        if all(value > floor for value in at.point.values()):
            return False
        raise


def _shape(node: Node) -> str:
    return "infinite" if infinity_sign(node) else _SHAPES.get(node.kind, "a single finite value")


def _as_region(node: Node) -> Node:
    if node.kind == "alternatives" and all(map(can_be_region, node.args)):
        first, *rest = node.args
        for part in rest:
            first = Node("operation", (first, part), "∪")
        return first
    return branch("set", *node.args) if node.kind in _COLLECTIONS else node


def _are_regions(gold: Node, answer: Node) -> bool:
    if gold.kind == answer.kind == "brackets":
        return False
    either = is_region(gold) or is_region(answer)
    return either and all(can_be_region(_as_region(node)) for node in (gold, answer))


def _is_sequence(gold: Node, answer: Node) -> bool:
    """A bare list stands for a tuple beside one, and 1, 2, ..., n has an order even in a set."""
    shapes = {(node.kind, node.text) for node in (gold, answer)}
    if shapes <= {("set", ""), ("list", "")}:
        return any(arg.kind == "dots" for arg in (*gold.args, *answer.args))
    if len(shapes) == 2 and all(len(node.args) > 2 for node in (gold, answer)):
        shapes = {(kind, text.replace("[]", "()")) for kind, text in shapes}
    return shapes <= {("brackets", "()"), ("list", "")}
