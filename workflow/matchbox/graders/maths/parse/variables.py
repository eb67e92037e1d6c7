"""Which letters of a bound tree are variables, and not constants or the index of a sum."""

from collections.abc import Sequence

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.tree import Node

NUMBER_SETS = names("ℕ ℤ ℚ ℝ ℂ")
# The first child of each of these is a variable, which only the last child can use.
BINDERS = names("series integral limit")
ELEMENTARY = names(
    "exp sin cos tan cot sec csc sinh cosh tanh coth asin acos atan asinh acosh atanh"
    " acot sech csch"
)
ROUNDING = names("floor ceil")
COUNTING = names("factorial double_factorial binomial gamma zeta mod gcd lcm property prose")
# Two expressions with these can agree on a whole range and still differ outside it.
BRANCHING = ROUNDING | names("min max abs cases mod gcd lcm")


def free_variables(*trees: Node) -> list[str]:
    """e and i are the constants, unless they are used as no one uses those."""
    variables = set().union(*map(_free, trees)) - {"π", *NUMBER_SETS}
    if "e" in variables and not _is_e_a_variable(trees):
        variables.remove("e")
    if "i" in variables and not _is_i_a_variable(trees[0]):
        variables.remove("i")
    return sorted(variables)


def bound_variable(builder: Node) -> str:
    """The x of {x : ...} or {x ∈ S : ...}."""
    head = builder.args[0]
    variable = head.args[0] if head.kind == "relation" else head
    if variable.kind != "symbol":
        raise UndecidableError("a set is built from an expression, not from a variable")
    return variable.text


def _free(node: Node) -> set[str]:
    if node.kind == "symbol":
        return {node.text}
    inside = set().union(*map(_free, node.args))
    if node.kind in BINDERS:
        index, *bounds, _ = node.args
        return (inside - {index.text}).union(*map(_free, bounds))
    return inside - {bound_variable(node)} if node.kind == "builder" else inside


def _is_e_a_variable(trees: Sequence[Node]) -> bool:
    if any(tree.has(ELEMENTARY | {"log"}) for tree in trees):
        return False
    nodes = (node for tree in trees for node in tree.walk())
    return any(n.kind in (BRANCHING | COUNTING) - {"abs"} and "e" in n.symbols() for n in nodes)


def _is_i_a_variable(gold: Node) -> bool:
    """A simplified answer has no i², i(i+1), 2^i or i!."""
    for node in gold.walk():
        with_i = [arg for arg in node.args if "i" in arg.symbols()]
        if not with_i:
            continue
        if node.kind in COUNTING | ROUNDING | {"min", "max", "subscript", "relation"}:
            return True
        if node.kind == "multiply" and len(with_i) > 1:
            return True
        if node.kind == "power":
            base, exponent = node.args
            if base.text == "i" and exponent.kind == "number":
                return True
            if exponent in with_i and base.text not in ("e", "i"):
                return True
    return False
