"""Compare the values of two claims, in their units and with what they define."""

from fractions import Fraction

from matchbox.graders.maths.compare.conventions import other_readings, unknown_notation
from matchbox.graders.maths.compare.equivalence import Comparison
from matchbox.graders.maths.compare.scalars import is_rounding
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.parse.binding import bind
from matchbox.graders.maths.parse.claim import COLLECTIONS, Claim
from matchbox.graders.maths.parse.formulas import cases, explain_unread
from matchbox.graders.maths.parse.names import variables_of
from matchbox.graders.maths.parse.parsing import check_tree
from matchbox.graders.maths.read.units import RADIAN
from matchbox.graders.maths.tree import Node, branch, scaled

_MAX_DEFINITIONS = 4


def value_difference(gold: Claim, answer: Claim, budget: Budget) -> str | None:
    if not _are_commensurable(gold, answer) or not _are_commensurable(answer, gold):
        return "the units measure different things"
    expected, given = with_definitions(gold, answer), with_definitions(answer, gold)
    if gold.unit and answer.unit and gold.unit != answer.unit:
        given = _converted(given, answer.unit.scale / gold.unit.scale)
    if expected == given:
        return None
    explain_unread(branch("list", expected, given))
    expected, given = _unwrapped(expected, given), _unwrapped(given, expected)
    if expected.kind == "brackets" and given.kind == "cases":
        values, conditions = zip(*(row.args for row in given.args), strict=True)
        if all(condition.text == "=" for condition in conditions):  # 4 for r = 1, 5 for r = 2
            given = branch("list", *values)
    comparison = Comparison(budget)
    bound = bind(expected, given)
    if not (difference := comparison.difference(*bound)):
        return None
    readings = [] if gold.unit or answer.unit else list(other_readings(expected, given))
    if gold.condition and gold.condition.kind != "prose" and _is_formula(expected):
        readings.append((cases([(expected, gold.condition)]), given))  # only there need they agree
    if any(not comparison.difference(*bind(*reading)) for reading in readings):
        return None
    if is_rounding(bound[1], bound[0], budget):
        return "a rounded decimal is not the exact value"
    if name := unknown_notation(*bound):
        raise UndecidableError(f"it is not known what `{name}` stands for")
    return difference


def _are_commensurable(one: Claim, other: Claim) -> bool:
    if not one.unit:
        return True
    if other.unit:
        return one.unit.dimensions == other.unit.dimensions
    mark = other.value.kind
    return (
        mark not in ("percent", "degrees")
        or mark == one.value.kind
        or (mark, one.unit) == ("degrees", RADIAN)
    )


def _converted(value: Node, factor: Fraction) -> Node:
    if value.kind in COLLECTIONS:
        return value.with_args(*(_converted(member, factor) for member in value.args))
    return scaled(value, factor)


def with_definitions(side: Claim, other: Claim) -> Node:
    """Put in what "where φ = ..." defines, unless the other side uses φ and is silent on it."""
    value = side.value
    defined_there = [definition.args[0] for definition in other.definitions]
    for name, meaning in (definition.args for definition in side.definitions[:_MAX_DEFINITIONS]):
        if name in defined_there or name not in other.value.walk():
            value = value.replace({name: branch("braces", meaning)})
            check_tree(value)
    return value


def _unwrapped(value: Node, other: Node) -> Node:
    """Beside a lone value, {3} is the one solution."""
    is_lone = value.kind == "set" and len(value.args) == 1 and not value.args[0].has({"set"})
    is_bare = not other.has({*COLLECTIONS, "builder", "operation", "relation", "sign"})
    return value.args[0] if is_lone and is_bare else value


def _is_formula(value: Node) -> bool:
    return (
        bool(variables_of(value))
        and not value.has({*COLLECTIONS, "relation", "cases"})
        and not (value.kind == "brackets" and len(value.args) > 1)
    )
