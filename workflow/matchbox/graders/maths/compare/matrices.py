"""Multiply out sums, products, transposes and determinants of small matrices and vectors."""

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.parsing import check_tree
from matchbox.graders.maths.tree import Node, branch, number, product, quotient

Rows = list[tuple[Node, ...]]

_MAX_DETERMINANT = 4


def multiply_out(node: Node) -> Node:
    if node.kind == "call" and node.text == "diag":
        places = range(len(node.args))
        return _matrix(
            [tuple(node.args[i] if i == j else number(0) for j in places) for i in places]
        )
    if node.kind == "matrix" and _size(node) == (1, 1):
        return node.args[0].args[0]
    if node.kind not in ("add", "multiply", "divide", "negate", "power", "det"):
        return node
    args = [multiply_out(arg) for arg in node.args]
    if not any(map(_is_array, args)):
        return node.with_args(*args)
    match node.kind, args:
        case "negate", [array]:
            return _times(branch("negate", number(1)), array)
        case "divide", [array, scalar] if not _is_array(scalar):
            return _times(quotient(number(1), scalar), array)
        case "power", [array, Node("symbol", _, "T")]:
            return _matrix(list(zip(*_rows(array), strict=True)))
        case "power", [Node("matrix") as matrix, Node("number", _, "2" | "3" | "4" as times)]:
            return multiply_out(product(*[matrix] * int(times)))
        case "det", [array]:
            return _determinant(_rows(array))
        case "multiply", [result, *others] if sum(arg.kind == "brackets" for arg in args) < 2:
            for other in others:
                check_tree(result := _times(result, other))
            return result
        case "add", _ if all(map(_is_array, args)) and len(set(map(_size, args))) == 1:
            rows = zip(*map(_rows, args), strict=True)
            return _matrix([tuple(branch("add", *e) for e in zip(*r, strict=True)) for r in rows])
    if node.has({"matrix"}):
        raise UndecidableError("it does arithmetic on matrices that is not read")
    return node


def as_tuple(node: Node) -> Node:
    """Beside brackets, a row or a column is a tuple, and any other matrix is [[a, b], [c, d]]."""
    if node.kind != "matrix":
        return node
    if 1 in _size(node):
        return Node("brackets", tuple(entry for row in node.args for entry in row.args), "()")
    return Node("brackets", tuple(Node("brackets", row.args, "[]") for row in node.args), "[]")


def _is_array(node: Node) -> bool:
    return node.kind == "matrix" or (node.kind == "brackets" and node.text == "()")


def _rows(array: Node) -> Rows:
    rows = [row.args for row in array.args] if array.kind == "matrix" else [array.args]
    if len(set(map(len, rows))) > 1:
        raise UndecidableError("a matrix has rows of different lengths")
    return rows


def _size(array: Node) -> tuple[int, int]:
    return len(rows := _rows(array)), len(rows[0])


def _matrix(rows: Rows) -> Node:
    return branch("matrix", *(branch("row", *row) for row in rows))


def _times(left: Node, right: Node) -> Node:
    if not _is_array(right):
        return _times(right, left) if _is_array(left) else product(left, right)
    if right.kind == "brackets" and not _is_array(left):
        return right.with_args(*(product(left, entry) for entry in right.args))
    if not _is_array(left):
        return _matrix([tuple(product(left, entry) for entry in row) for row in _rows(right)])
    if _size(left)[1] != _size(right)[0]:
        raise UndecidableError("the matrices can't be multiplied")
    columns = list(zip(*_rows(right), strict=True))
    return _matrix(
        [tuple(branch("add", *map(product, row, c)) for c in columns) for row in _rows(left)]
    )


def _determinant(rows: Rows) -> Node:
    if len(rows) != len(rows[0]) or len(rows) > _MAX_DETERMINANT:
        raise UndecidableError("a determinant is too large, or its matrix is not square")
    if len(rows) == 1:
        return rows[0][0]
    terms = []
    for place, entry in enumerate(rows[0]):
        term = product(entry, _determinant([row[:place] + row[place + 1 :] for row in rows[1:]]))
        terms.append(branch("negate", term) if place % 2 else term)
    return branch("add", *terms)
