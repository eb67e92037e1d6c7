"""Fill in an ellipsis: 1³ + 2³ + ... + n³ is the sum of k³ from 1 to n."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product as combinations

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.tree import Node, branch, number, product, quotient, subtraction, symbol

_INDEX = symbol("#index")
_STARTS = range(6)
_STEPS = (1, 2, 3)


def as_series(progression: Node, equal: Callable[[Node, Node], bool]) -> Node:
    """The first rule that gives all the terms that are shown."""
    *shown, last = progression.args
    for term, end in _rules(shown, last):
        with suppress(ArithmeticError):
            if all(equal(term.replace({_INDEX: number(i)}), t) for i, t in enumerate(shown)):
                kind = "sum" if progression.text == "add" else "prod"
                return Node("series", (_INDEX, number(0), end, term), kind)
    raise UndecidableError("it has an ellipsis that can't be filled in")


def _rules(shown: list[Node], last: Node) -> Iterator[tuple[Node, Node]]:
    """A term, in an index that counts from 0, and the index of the last term."""
    for counter, term in _counters(last):
        for step, start in combinations(_STEPS[: len(shown) ** 2], _STARTS):
            position = branch("add", number(start), product(number(step), _INDEX))
            end = quotient(subtraction(counter, number(start)), number(step))
            yield term.replace({_INDEX: position}), end
    first, second = shown[0], shown[1 % len(shown)]
    difference, ratio = subtraction(second, first), quotient(second, first)
    if len(shown) > 1 and not last.has({"power", "factorial", "subscript", "infinity"}):
        end = quotient(subtraction(last, first), difference)
        yield branch("add", first, product(difference, _INDEX)), end
    if len(shown) > 2:
        end = quotient(branch("log", quotient(last, first)), branch("log", ratio))
        geometric = product(first, branch("power", ratio, _INDEX))
        yield geometric, last if last.kind == "infinity" else end


def _counters(last: Node) -> Iterator[tuple[Node, Node]]:
    """What may count the terms, with the last term written in it: n in n³, and 100 in 99·100."""
    for name in sorted(last.symbols())[:4]:
        yield symbol(name), last.replace({symbol(name): _INDEX})
    whole = {int(node.text) for node in last.walk() if node.is_whole_number}
    if whole and (largest := max(whole)) > len(_STARTS):
        near = {number(largest - gap): subtraction(_INDEX, number(gap)) for gap in range(3)}
        yield number(largest), last.replace(near)
