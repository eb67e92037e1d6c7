"""Notation whose meaning is a matter of convention, so that only the other answer can settle it."""

from collections.abc import Callable, Iterator

from matchbox.graders.maths.compare.asymptotics import is_order
from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.claim import COLLECTIONS
from matchbox.graders.maths.parse.conditions import TESTS
from matchbox.graders.maths.parse.variables import NUMBER_SETS, free_variables
from matchbox.graders.maths.tree import Node, branch

_CONTAINERS = (*COLLECTIONS, *TESTS, "brackets", "braces", "negate", "operation")
_CONSTANT_LETTERS = set("φγτωGj")


def other_readings(gold: Node, answer: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of trees that may be meant, where the literal ones differ."""
    for read in (_silent_marks, _binomials, _floors):
        if (reading := read(gold, answer, True)) != gold:
            yield reading, answer
        if (reading := read(answer, gold, False)) != answer:
            yield gold, reading


def _silent_marks(side: Node, other: Node, is_gold: bool) -> Node:
    """25 may be silent on the sign of 25%, 25° or 25₈. But 0.25 is a share, and π/4 is radians."""
    bound, plain = bind_alone(side), bind_alone(other)
    if any(map(_is_marked, plain.walk())) or "π" in plain.symbols():
        return side
    is_share = plain.kind == "divide" and all(arg.is_whole_number for arg in plain.args)
    is_share = is_share and int(plain.args[0].text) < int(plain.args[1].text)
    if not is_gold and bound.kind == "percent" and (is_share or plain.text.lstrip("0")[:1] == "."):
        return side
    return without_marks(bound) if any(map(_is_marked, bound.walk())) else side


def _is_marked(node: Node) -> bool:
    has_base = node.kind == "subscript" and node.args[0].kind == "number"
    return has_base or node.kind in ("percent", "degrees")


def without_marks(node: Node) -> Node:
    if _is_marked(node):
        return node.args[0]
    return node.with_args(*map(without_marks, node.args)) if node.kind in _CONTAINERS else node


def _binomials(side: Node, other: Node, _: bool) -> Node:
    """C_n^k, unless the other side has a C of its own."""

    def read(node: Node) -> Node:
        match node:
            case Node("power", (Node("subscript", (Node("symbol", _, "C"), top)), bottom)):
                return branch("binomial", top, bottom)
        return node

    return side if "C" in other.symbols() else _rewritten(side, read)


def _floors(side: Node, other: Node, _: bool) -> Node:
    """[x], beside ⌊x⌋."""

    def read(node: Node) -> Node:
        is_square = node.kind == "brackets" and node.text == "[]" and len(node.args) == 1
        return branch("floor", *node.args) if is_square else node

    return _rewritten(side, read) if other.has({"floor"}) and not side.has({"floor"}) else side


def _rewritten(node: Node, read: Callable[[Node], Node]) -> Node:
    return read(node.with_args(*(_rewritten(arg, read) for arg in node.args)))


def unknown_notation(gold: Node, answer: Node) -> str | None:
    """A name that only one side uses, and that may have a standard meaning, as H_n or φ has."""
    names = _special_names(gold) ^ _special_names(answer)
    letters = [set(free_variables(side)) for side in (gold, answer)]
    if not all(letters) and (used := letters[0] | letters[1]) <= _CONSTANT_LETTERS:
        names |= used
    return min(names, default=None)


def _special_names(tree: Node) -> set[str]:
    names = set()
    for node in tree.walk():
        if node.kind == "subscript":
            names.add(node.args[0].text)
        elif (node.kind == "call" and not is_order(node)) or (
            node.kind == "symbol" and len(node.text) > 1
        ):
            names.add(node.text.partition("_")[0])
    return names - NUMBER_SETS - {""}
