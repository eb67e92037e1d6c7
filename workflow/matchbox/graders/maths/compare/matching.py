"""Compare two answers as they were read, with their labels, chains and qualifiers."""

from matchbox.graders.maths.compare.equivalence import Comparison
from matchbox.graders.maths.compare.points import free_variables
from matchbox.graders.maths.compare.probing import find_difference
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.parse.binding import bind, bind_alone
from matchbox.graders.maths.parse.dressing import Answer, explain_unread
from matchbox.graders.maths.parse.parsing import check_tree
from matchbox.graders.maths.tree import Node, branch, number, product, subtraction


def mismatch(gold: Answer, answer: Answer) -> str | None:
    """Why the answer is not the gold answer, or None if it is. Raises if that can't be told."""
    budget = Budget()
    equation, other = _equation(gold), _equation(answer)
    if equation and other and _same_equation(equation, other, budget):
        return None
    if equation and _is_implicit(equation, gold.value):
        return "it is not the same equation"
    expected, given = _comparable(gold, answer)
    if expected != given:
        explain_unread(branch("list", expected, given))
    expected, given = bind(expected, given)
    difference = Comparison(budget).difference(expected, given)
    if difference and _differ_by_degree_sign(expected, given):
        return None
    if difference and _is_rounding(given, expected, budget):
        return "a rounded decimal is not the exact value"
    if not difference:
        _check_chains(answer, budget)
    return difference


def _comparable(gold: Answer, answer: Answer) -> tuple[Node, Node]:
    expected, given = _defined(gold, answer), _defined(answer, gold)
    labels = [[chain.label for chain in side.chains] for side in (gold, answer)]
    if expected.kind == given.kind == "list" and len(set(labels[0])) == len(labels[0]):
        # x = 1, y = 2 is matched by name, or else by place.
        if sorted(labels[0]) == sorted(labels[1]):
            given = given.with_args(*(given.args[labels[1].index(label)] for label in labels[0]))
        expected = Node("brackets", expected.args, "()")
    if expected.kind == "brackets" and given.kind == "cases":
        values, conditions = zip(*(row.args for row in given.args), strict=True)
        if all(condition.text == "=" for condition in conditions):  # 4 for r = 1, 5 for r = 2
            given = branch("list", *values)
    if gold.condition and free_variables(expected) and not expected.has({"set", "brackets"}):
        expected = branch("cases", branch("row", expected, gold.condition))
        if answer.condition:
            given = branch("cases", branch("row", given, answer.condition))
    return expected, given


def _defined(side: Answer, other: Answer) -> Node:
    """Put in what "where φ = ..." defines, unless the other side is in terms of φ too."""
    value = side.value
    for name, meaning in (definition.args for definition in side.definitions[:4]):
        if name.kind == "symbol" and name.text not in other.value.symbols():
            value = value.replace({name: branch("braces", meaning)})
            check_tree(value)
    return value


def _equation(side: Answer) -> Node | None:
    """An equation that ties variables together, such as y = 2x + 1."""
    if len(side.chains) != 1 or not (equation := side.chains[0].equation):
        return None
    if equation.has({"unread", "text", "cases", "set"}):
        return None
    bound = bind_alone(equation)
    is_plain = not bound.has({"call", "brackets", "infinity", "sign", "operation", "matrix"})
    return equation if is_plain and free_variables(bound) else None


def _is_implicit(equation: Node, value: Node) -> bool:
    """x² + y² = 1 is all answer; in y = 2x + 1 the left side may be only a label."""
    left = bind_alone(equation.args[0])
    return left.kind in ("add", "multiply", "divide") and not left.symbols() <= value.symbols()


def _same_equation(gold: Node, answer: Node, budget: Budget) -> bool:
    """Whether one is a constant multiple of the other."""
    gold, answer = bind(gold, answer)
    variables = free_variables(gold)
    if variables != free_variables(answer):
        return False
    somewhere = {Node("symbol", text=v): number(f"{i + 2}.37") for i, v in enumerate(variables)}
    scaled = product(gold, answer.replace(somewhere)), product(answer, gold.replace(somewhere))
    comparison = Comparison(budget)
    try:
        return not comparison.difference(*scaled) and bool(
            comparison.difference(scaled[0], number(0))
        )
    except UndecidableError:
        return False


def _differ_by_degree_sign(gold: Node, answer: Node) -> bool:
    return gold == branch("degrees", answer) or answer == branch("degrees", gold)


def _is_rounding(rounded: Node, exact: Node, budget: Budget) -> bool:
    """Whether they are closer than one unit in the last decimal place."""
    if len(rounded.decimals()) != 1 or free_variables(rounded, exact):
        return False
    (digits,) = rounded.decimals()
    unit = number("." + "1".zfill(len(digits.text.partition(".")[2])))
    nudged = rounded.replace({digits: branch("add", digits, unit)})
    errors = (branch("abs", subtraction(rounded, other)) for other in (exact, nudged))
    is_near = Node("relation", tuple(errors), "<")
    try:
        return not find_difference(lambda at: at.holds(is_near), exact, rounded, budget)
    except UndecidableError:
        return False


def _check_chains(answer: Answer, budget: Budget) -> None:
    """30 = 31 names two answers, as a hedge does."""
    for chain in answer.chains:
        for restatement in chain.restatements:
            value, other = bind(chain.value, restatement)
            try:
                differs = Comparison(budget).difference(value, other)
            except UndecidableError:
                continue
            if differs and not _is_rounding(other, value, budget):
                raise UndecidableError("the sides of its equation are not equal")
