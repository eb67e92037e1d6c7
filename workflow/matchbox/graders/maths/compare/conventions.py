"""Notation whose meaning is a matter of convention, so that only the other answer can settle it."""

from collections.abc import Iterator

from matchbox.graders.maths.compare.asymptotics import is_order
from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.claim import COLLECTIONS
from matchbox.graders.maths.parse.conditions import TESTS
from matchbox.graders.maths.parse.variables import NUMBER_SETS, free_variables
from matchbox.graders.maths.tree import Node, branch, number, product

_CONTAINERS = (*COLLECTIONS, *TESTS, "brackets", "braces", "negate", "operation")
_OPTIONS = set("ABCDE")
_CONSTANT_LETTERS = set("φγτωGj")


def other_readings(gold: Node, answer: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of trees that may be meant, where the literal ones differ."""
    if (reading := _silent_marks(gold, answer)) != gold:
        yield reading, answer
    if (reading := _silent_marks(answer, gold)) != answer and not _is_share(gold, answer):
        yield gold, reading
    if (reading := _conventional(gold, answer)) != gold:
        yield reading, answer
    if (reading := _conventional(answer, gold)) != answer:
        yield gold, reading


def _silent_marks(side: Node, other: Node) -> Node:
    """25 may be silent on the sign of 25%, 25° or 25₈. But π/4 is in radians."""
    bound, plain = bind_alone(side), bind_alone(other)
    if any(map(_is_marked, plain.walk())) or "π" in plain.symbols():
        return side
    return without_marks(bound) if any(map(_is_marked, bound.walk())) else side


def _is_share(gold: Node, answer: Node) -> bool:
    """A gold answer of 0.25 or 1/4 is no number of percent."""
    plain = bind_alone(gold)
    terms = [int(arg.text) for arg in plain.args if arg.is_whole_number]
    is_proper = plain.kind == "divide" and len(terms) == 2 and terms[0] < terms[1]
    return answer.has({"percent"}) and (is_proper or plain.text.lstrip("0")[:1] == ".")


def _is_marked(node: Node) -> bool:
    has_base = node.kind == "subscript" and node.args[0].kind == "number"
    return has_base or node.kind in ("percent", "degrees")


def without_marks(node: Node) -> Node:
    if _is_marked(node):
        return node.args[0]
    return node.with_args(*map(without_marks, node.args)) if node.kind in _CONTAINERS else node


def _conventional(node: Node, other: Node) -> Node:
    """Each reading is tried only where the other side gives no sign of the literal one."""
    node = node.with_args(*(_conventional(arg, other) for arg in node.args))
    match node:
        case Node("power", (Node("subscript", (Node("symbol", _, "C"), n)), k)):
            return node if "C" in other.symbols() else branch("binomial", n, k)
        case Node("brackets", (inside,), "[]") if other.has({"floor"}):
            return branch("floor", inside)
        case Node("add", (Node("run", (digits, Node(_, _, "e"))), Node("negate") as power)):  # 3e-5
            scientific = product(digits, branch("power", number(10), power))
            return node if other.symbols() or digits.kind != "number" else scientific
        case Node("run", (Node("symbol", _, name), Node("brackets", (_, _, *_)) as point)):
            return point if name.isupper() and not other.has({"run"}) else node  # the point P(1, 2)
        case Node("run", letters) if other.kind == "list" and all(
            x.text in _OPTIONS for x in letters
        ):
            return branch("list", *letters)  # the options AC
    return node


def unknown_notation(gold: Node, answer: Node) -> str | None:
    """A name that only one side uses, and that may have a standard meaning, as H_n or φ has."""
    theirs, ours = _special_names(gold), _special_names(answer)
    names = (theirs ^ ours) | {name for name in theirs if name[0] == "\\"}  # never computed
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
