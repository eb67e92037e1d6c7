"""Write a direct product of groups in one form, so that Z/6 and C_2 × C_3 look alike."""

from collections import defaultdict
from collections.abc import Iterator

from matchbox.graders.maths.tree import Node, branch, number, product, symbol

_ONE = number(1)
_MAX_FACTORED = 10**9


def is_group(node: Node) -> bool:
    return any(part.text == "⊕" or part.text[:1] == "ℤ" for part in node.walk())


def group_factors(group: Node) -> list[Node]:
    """Pairs of a factor and how often it occurs."""
    counts = defaultdict(list)
    for factor, count in _factors(group):
        counts[factor].append(count)
    return [branch("row", factor, branch("add", *count)) for factor, count in counts.items()]


def _factors(node: Node) -> Iterator[tuple[Node, Node]]:
    match node:
        case Node("divide", (Node("multiply" | "divide") as left, modulus)):
            # Z/2 × Z/3 was parsed as arithmetic: ((Z / 2) × Z) / 3.
            if left.kind == "multiply":
                *others, last = left.args
                yield from _factors(product(*others, node.with_args(last, modulus)))
            else:
                yield node, _ONE
        case Node("multiply", parts) | Node("operation", parts, "⊕") if not _is_multiple(node):
            for part in parts:
                yield from _factors(part)
        case Node("power", (base, exponent)):
            yield from ((factor, product(n, exponent)) for factor, n in _factors(base))
        case Node("number", _, "0" | "1") | Node("set", (Node("number", _, "0" | "1"),)):
            return
        case _:
            order = _cyclic_order(node)
            parts = tuple(_cyclic_parts(order)) if order else (node,)
            yield from ((part, _ONE) for part in parts)


def _is_multiple(node: Node) -> bool:
    """2Z, or any other product that has a number in it."""
    return node.kind == "multiply" and any(arg.kind == "number" for arg in node.args)


def _cyclic_order(node: Node) -> Node | None:
    match node:
        case Node("divide", (Node("symbol", _, "ℤ" | "Z") as ring, modulus)):
            factors = modulus.args if modulus.kind == "multiply" else [modulus]
            rest = [factor for factor in factors if factor != ring]
            return product(*rest) if rest else _ONE
        case Node("subscript", (Node("symbol", _, "ℤ" | "Z" | "C"), order)):
            return order
        # Z_p is left alone: it may be the p-adic integers.
        case Node("symbol", _, name) if name[:2] in ("ℤ_", "Z_", "C_") and name != "ℤ_p":
            return number(name[2:]) if name[2:].isdigit() else symbol(name[2:])
    return None


def _cyclic_parts(order: Node) -> Iterator[Node]:
    if not order.is_whole_number or not 0 < int(order.text) <= _MAX_FACTORED:
        yield branch("cyclic", order)
        return
    rest, prime = int(order.text), 2
    while rest > 1:
        prime = prime if prime * prime <= rest else rest
        power = 1
        while rest % prime == 0:
            rest, power = rest // prime, power * prime
        if power > 1:
            yield branch("cyclic", number(power))
        prime += 1
