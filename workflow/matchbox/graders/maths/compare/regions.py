"""Compare sets of real numbers, however they are written, by probing around their end points."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from matchbox.graders.maths.compare.evaluator import NUMBER_SETS, Evaluator, infinity_sign
from matchbox.graders.maths.compare.points import free_variables
from matchbox.graders.maths.compare.probing import find_difference
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.tree import Node, branch, symbol

TESTS = ("relation", "all", "any", "not", "property")
_NUDGE = Fraction(1, 10**12)


def is_region(node: Node) -> bool:
    """Not (a, b), which is taken for an interval only beside something that is one."""
    if node.kind in ("subscript", "power"):
        return node.args[1].kind == "bounded"
    if node.kind == "brackets":
        return len(node.args) == 2 and node.text != "()"
    return node.kind in ("builder", *TESTS) or node.text in ("∪", "∩", "∖", "ℝ")


def can_be_region(node: Node) -> bool:
    pair = node.kind == "brackets" and len(node.args) == 2
    return is_region(node) or pair or node.kind == "set" or node.text in NUMBER_SETS


def region_difference(gold: Node, answer: Node, budget: Budget) -> str | None:
    if gold.kind in TESTS and answer.kind in TESTS:
        subject = _subject(gold, set())
        gold, answer = (branch("builder", subject, test) for test in (gold, answer))
    gold, answer = _as_set(gold, answer), _as_set(answer, gold)
    difference = find_difference(partial(_agree, gold, answer), gold, answer, budget)
    return difference and "the sets have different members"


def _as_set(node: Node, other: Node) -> Node:
    if node.kind not in TESTS:
        return node
    return branch("builder", _subject(node, set(free_variables(other))), node)


def _subject(test: Node, parameters: set[str]) -> Node:
    """The variable that an inequality is about: the one most often alone on a side."""
    variables = [name for name in free_variables(test) if name not in parameters]
    if not variables:
        raise UndecidableError("a relation has no variable to be solved for")
    sides = [side for node in test.walk() if node.kind == "relation" for side in node.args]
    return max(map(symbol, variables), key=sides.count)


def _agree(gold: Node, answer: Node, at: Evaluator) -> bool:
    calc = at.calc
    known = {*at.point, "π", "e"}
    ends = {Fraction(0), *(at.value(end) for end in _ends(branch("set", gold, answer), known))}
    for end in (sign * end for end in ends for sign in (1, -1)):
        near = [calc.add(end, step) for step in (-_NUDGE, _NUDGE)]
        integers = [calc.floor(end) + step for step in range(-2, 4)]
        for probe in (end, *near, *integers, 1000 * end):
            if at.contains(gold, probe) != at.contains(answer, probe):
                return False
    return True


def _ends(node: Node, known: set[str]) -> Iterator[Node]:
    """The largest parts that are plain numbers at this point."""
    structural = node.has({"set", "brackets", "bounded", "builder", "infinity", *TESTS})
    if not structural and node.symbols() <= known:
        yield node
    elif not infinity_sign(node):
        for arg in node.args:
            yield from _ends(arg, known)
