"""Rewrite a tree into an equal one that is easier to compare."""

from matchbox.graders.maths.tree import Node, branch, number, product, subtraction

_PLUS, _MINUS = number(1), branch("negate", number(1))
_MAX_RANGE = 200


def expand(node: Node) -> Node:
    """Spell out ±, and 1, 2, ..., 9; read a matrix of one row or column as a tuple."""
    if node.kind in ("set", "list", "alternatives"):
        members = _fill_range(node.args)
        return node.with_args(*(value for member in members for value in _both_signs(member)))
    if node.kind == "matrix":
        entries = tuple(entry for row in node.args for entry in row.args)
        if len(entries) in (len(node.args), len(node.args[0].args)):
            return Node("brackets", entries, "()")
    values = _both_signs(node)
    return branch("set", *values) if len(values) > 1 else node


def _both_signs(node: Node) -> list[Node]:
    if not node.has({"sign"}) or node.has({"set"}):
        return [node]
    return [
        node.replace({Node("sign", text="±"): upper, Node("sign", text="∓"): lower})
        for upper, lower in ((_PLUS, _MINUS), (_MINUS, _PLUS))
    ]


def _fill_range(members: tuple[Node, ...]) -> tuple[Node, ...]:
    if len(members) < 3 or members[-2].kind != "dots":
        return members
    shown = (*members[:-2], members[-1])
    if not all(member.is_whole_number for member in shown):
        return members
    *first, last = (int(member.text) for member in shown)
    step = first[1] - first[0] if len(first) > 1 else 1
    if step <= 0 or last - first[0] > step * _MAX_RANGE:
        return members
    filled = list(range(first[0], last + 1, step))
    fits = filled[: len(first)] == first and filled[-1] == last
    return tuple(map(number, filled)) if fits else members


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
