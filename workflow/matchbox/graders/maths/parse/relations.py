"""Read an answer that is a relation, such as 3 < h(x) ≤ 10 or AB ∥ CD."""

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.claim import Claim
from matchbox.graders.maths.parse.conditions import read_condition
from matchbox.graders.maths.parse.formulas import formula
from matchbox.graders.maths.parse.names import is_name, variables_of
from matchbox.graders.maths.read.brackets import find, split
from matchbox.graders.maths.read.clauses import INEQUALITIES
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.tree import Node, symbol

_BETWEEN_OBJECTS = names("∥ ⊥ ⊂ ⊆")


def states_relation(tokens: list[str]) -> bool:
    is_congruence = find(tokens, "≡") and r"\mod" in tokens
    return bool(find(tokens, INEQUALITIES | _BETWEEN_OBJECTS | {r"\pmod"}) or is_congruence)


def read_relation(tokens: list[str]) -> Claim:
    """Where it is about one quantity, that is its name."""
    sides = split(tokens, _BETWEEN_OBJECTS)
    if len(sides) == 2:
        return Claim(Node("statement", tuple(formula(side) for _, side in sides), sides[1][0]))
    test = read_condition(tokens)
    if test.kind == "prose":
        raise UndecidableError("it gives a bound or a condition, not a value")
    relations = (node for node in test.walk() if node.kind == "relation")
    unknowns = {side for node in relations for side in node.args if variables_of(side)}
    if len(unknowns) == 1 and is_name(name := unknowns.pop()) and name.kind in ("run", "subscript"):
        return Claim(test.replace({name: symbol("x")}), names=(name,))
    variables = variables_of(test)
    return Claim(test, names=(symbol(*variables),) if len(variables) == 1 else ())
