"""Parse a formula, with the cases and indicators in it, whose conditions are partly English."""

import re

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.parse.binding import bind_alone
from matchbox.graders.maths.parse.conditions import read_condition
from matchbox.graders.maths.parse.parsing import check_tree, parse
from matchbox.graders.maths.read.brackets import closer, find
from matchbox.graders.maths.read.clauses import CONDITIONAL, read_cases
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.read.tokens import letters_of
from matchbox.graders.maths.read.vocabulary import PROPERTIES
from matchbox.graders.maths.tree import ALWAYS, Node, branch, number, symbol

_INDICATORS = names("𝟙 1 I χ")
_OPERATORS = names(r"\sum \prod \int \oint \iint \lim \limsup \liminf \sup \inf")
_OPENINGS = names(r"{ \{ [ (")


def formula_or_unread(tokens: list[str]) -> Node:
    """What can't be parsed is kept, and is equal only to the same tokens."""
    try:
        return formula(tokens)
    except UndecidableError:
        return Node("unread", text=" ".join(tokens))


def explain_unread(tree: Node) -> None:
    """Raise, with the reason, if some part of the tree could not be parsed."""
    for node in tree.walk():
        if node.kind == "unread":
            formula(node.text.split())


def formula(tokens: list[str]) -> Node:
    try:
        return _with_embedded(tokens)
    except UndecidableError:
        if not (operator := _operator(tokens)):
            raise
    before, name, operand = operator
    applied = Node("call", (_with_embedded(operand),), name)
    return _with_embedded([*before, "@#operator"]).replace({symbol("#operator"): applied})


def _operator(tokens: list[str]) -> tuple[list[str], str, list[str]] | None:
    """A sum over primes or a lim sup is not computed, but it is the same on equal operands."""
    start = end = next(iter(find(tokens, _OPERATORS)), len(tokens))
    while tokens[end + 1 : end + 2] in (["_"], ["^"]) and end + 2 < len(tokens):
        end = closer(tokens, end + 2) if tokens[end + 2] == "{" else end + 2
    operand = re.sub(r"(?<!\S)d (\w)(?!\S)", r"@d\1", " ".join(tokens[end + 1 :])).split()
    if not operand or find(operand, "+-±∓,"):
        return None
    return tokens[:start], " ".join(letters_of(tokens[start : end + 1])), operand


def _with_embedded(tokens: list[str]) -> Node:
    inner: dict[Node, Node] = {}
    outer: list[str] = []
    place = 0
    while place < len(tokens):
        tree, end = _cases_at(tokens, place) or _indicator_at(tokens, place) or (None, place)
        outer.append(f"@#{len(inner)}" if tree else tokens[place])
        if tree:
            inner[symbol(f"#{len(inner)}")] = tree
        place = end + 1
    tree = parse(outer)
    if inner:
        check_tree(tree := tree.replace(inner))
    bind_alone(tree)
    return tree


def cases(rows: list[tuple[Node, Node]]) -> Node:
    """From pairs of a value and its condition."""
    return branch("cases", *(branch("row", *row) for row in rows))


def _cases_at(tokens: list[str], place: int) -> tuple[Node, int] | None:
    if tokens[place] != r"\cases":
        return None
    end = closer(tokens, place)
    rows = read_cases(tokens[place + 1 : end])
    if not rows or not all(row.value and row.condition for row in rows):
        raise UndecidableError("a case lacks its value or its condition")
    return cases([(formula(row.value), read_condition(row.condition)) for row in rows]), end


def _indicator_at(tokens: list[str], place: int) -> tuple[Node, int] | None:
    """1_{n odd}, 1[5 | d], or a condition in square brackets."""
    start = place
    if tokens[place] in _INDICATORS:
        start += 2 if tokens[place + 1 : place + 2] == ["_"] else 1
    elif tokens[place] != "[":
        return None
    if not _OPENINGS.intersection(tokens[start : start + 1]):
        return None
    end = closer(tokens, start)
    inside = tokens[start + 1 : end]
    if tokens[start - 1] == "_" and "," in inside and tokens[end + 1 : end + 4 : 2] == ["(", ")"]:
        inside, end = [tokens[end + 2], "∈", *inside], end + 3  # 1_{[0,1]}(x)
    while inside and inside[0] in _OPENINGS and closer(inside, 0) == len(inside) - 1:
        inside = inside[1:-1]
    if not find(inside, CONDITIONAL | PROPERTIES | {"=", "≡"}):
        return None
    return cases([(number(1), read_condition(inside)), (number(0), ALWAYS)]), end
