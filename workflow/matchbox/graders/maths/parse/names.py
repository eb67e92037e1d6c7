"""Tell a name, such as c*, f(n) or |G|, from a value, and from one side of an equation."""

from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.claim import Left
from matchbox.graders.maths.parse.variables import free_variables
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.tree import Node

_COORDINATES = names("x y z")
_OPAQUE = names("call subscript brackets set builder unread")


def variables_of(tree: Node) -> set[str]:
    return set(free_variables(bind_alone(tree)))


def is_name(tree: Node) -> bool:
    """Whether it names a quantity, and is not itself a value."""
    if _is_call(tree):
        return True
    bound = bind_alone(tree)
    is_power = bound.kind == "power" and not bound.args[1].has({"divide"})
    if (is_power or bound.kind == "abs") and bound.args[0].text not in (*_COORDINATES, "e", "π"):
        bound = bound.args[0]
    return bound.kind == "symbol" or bound.has(_OPAQUE)


def _is_call(tree: Node) -> bool:
    """a(n + 1) is, and n(n + 1) is not."""
    if tree.kind != "run" or [arg.kind for arg in tree.args] != ["symbol", "brackets"]:
        return False
    head, brackets = tree.args
    is_factor = head.text in _COORDINATES and brackets.args[0].kind == "add"
    return head.text not in brackets.symbols() and not is_factor


def role_of(left: Node, value: Node) -> Left:
    if left.kind == "unread":
        return "description" if " + " in left.text else "name"
    if _is_call(left):
        return "name"
    bound = bind_alone(left)
    if bound.kind == "symbol":
        return "side" if bound.text in variables_of(value) and value != left else "name"
    if _has_coefficient(bound):
        return "side"
    variables = variables_of(left)
    is_sum = bound.kind == "add"
    if is_name(left) and not is_sum:
        return "description" if bound.kind == "power" and variables_of(value) else "name"
    if variables <= _COORDINATES and not is_name(left) and bound.kind != "ratio":
        return "side"
    is_product = bound.kind in ("multiply", "divide", "abs")
    return "description" if is_sum or (is_product and any(map(_is_small, variables))) else "name"


def _is_small(variable: str) -> bool:
    """AB is a segment, and ab a product."""
    return len(variable) == 1 and variable.islower()


def _has_coefficient(bound: Node) -> bool:
    """As 2x, 1 - p, -j and √c have, and a² + b² has not."""
    if bound.kind == "power":
        return bound.args[1].has({"divide"}) or bound.args[0].kind == "number"
    if bound.kind == "add":
        terms = (term.args[0] if term.kind == "negate" else term for term in bound.args)
        return any(map(_has_coefficient, terms))
    if bound.kind in ("multiply", "divide"):
        return any(map(_has_coefficient, bound.args))
    return bound.kind in ("number", "negate")


def head_and_arguments(name: Node) -> tuple[Node, tuple[Node, ...]]:
    """f and (x, y) for f(x, y); a and (n,) for a_n. A bare name has no arguments."""
    match name:
        case Node("run", (Node("symbol" | "subscript") as head, Node("brackets", arguments))):
            return head, arguments
        case Node("subscript", (head, index)):
            return head, index.args if index.kind == "braces" else (index,)
    return name, ()
