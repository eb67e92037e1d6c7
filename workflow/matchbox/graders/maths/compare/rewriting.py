"""Rewrite a tree into an equal one that is easier to compare."""

from matchbox.graders.maths.compare.matrices import multiply_out
from matchbox.graders.maths.parse.claim import COLLECTIONS
from matchbox.graders.maths.tree import Node, branch, number, product, subtraction, symbol

_PLUS, _MINUS = number(1), branch("negate", number(1))
_DOTS = Node("dots")
_MAX_RANGE = 200


def expand(node: Node) -> Node:
    """Spell out ±, 1, 2, ..., 9, and arithmetic on matrices."""
    if node.kind in COLLECTIONS:
        if _DOTS in node.args:
            return _fill_range(node)
        return node.with_args(*(value for member in node.args for value in _both_signs(member)))
    values = _both_signs(node)
    return branch("set", *values) if len(values) > 1 else multiply_out(node)


def _both_signs(node: Node) -> list[Node]:
    if not node.has({"sign"}) or node.has({"set"}):
        return [node]
    return [
        node.replace({Node("sign", text="±"): upper, Node("sign", text="∓"): lower})
        for upper, lower in ((_PLUS, _MINUS), (_MINUS, _PLUS))
    ]


def _fill_range(node: Node) -> Node:
    """An even run of whole numbers is listed or, if it is long or has no known end, described."""
    dots = node.args.index(_DOTS)
    shown, after = [_whole(member) for member in node.args[:dots]], node.args[dots + 1 :]
    first = [n for n in shown if n is not None]
    if not first or first != shown or _DOTS in after or (not after and len(first) < 3):
        return node
    start, step = first[0], first[1] - first[0] if len(first) > 1 else 1
    if step <= 0 or first != list(range(start, first[-1] + 1, step)):
        return node
    last = _whole(after[-1]) if after else None
    if last is not None and last - start <= step * _MAX_RANGE:
        filled = list(range(start, last + 1, step))
        fits = filled[: len(first)] == first and filled[-len(after) :] == [*map(_whole, after)]
        return node.with_args(*map(_signed, filled)) if fits else node
    if len(after) > 1 or any(end.has({"power", "factorial", "subscript"}) for end in after):
        return node
    x = symbol("#member")
    tests = [Node("relation", (node.args[0], x), "≤")]
    tests += [Node("relation", (number(step), subtraction(x, node.args[0])), "∣")]
    tests += [Node("relation", (x, end), "≤") for end in after]
    return branch("builder", x, branch("all", *tests))


def _whole(node: Node) -> int | None:
    if node.kind == "negate" and node.args[0].is_whole_number:
        return -int(node.args[0].text)
    return int(node.text) if node.is_whole_number else None


def _signed(n: int) -> Node:
    return number(n) if n >= 0 else branch("negate", number(-n))


def sort_operands(node: Node) -> Node:
    args = [sort_operands(arg) for arg in node.args]
    return node.with_args(*(sorted(args) if node.kind in ("add", "multiply") else args))


def logarithm(node: Node) -> Node:
    """Taken through powers and products, so that a tower loses a storey."""
    match node.kind:
        case "power":
            return product(node.args[1], logarithm(node.args[0]))
        case "exp":
            return node.args[0]
        case "multiply":
            return branch("add", *map(logarithm, node.args))
        case "divide":
            return subtraction(*map(logarithm, node.args))
    return branch("log", node)
