"""The tree that an answer is parsed into."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, order=True, slots=True)
class Node:
    kind: str
    args: tuple["Node", ...] = ()
    text: str = ""  # a number's digits, or the name of a symbol, function or relation

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.args

    def has(self, kinds: Container[str]) -> bool:
        return any(node.kind in kinds for node in self.walk())

    def symbols(self) -> set[str]:
        return {node.text for node in self.walk() if node.kind == "symbol"}

    def decimals(self) -> list["Node"]:
        return [node for node in self.walk() if node.kind == "number" and "." in node.text]

    def with_args(self, *args: "Node") -> "Node":
        return Node(self.kind, args, self.text)

    def replace(self, replacements: Mapping["Node", "Node"]) -> "Node":
        if self in replacements:
            return replacements[self]
        return self.with_args(*(arg.replace(replacements) for arg in self.args))

    @property
    def is_whole_number(self) -> bool:
        return self.kind == "number" and self.text.isdigit()


ALWAYS = Node("all")  # the condition "otherwise"


def branch(kind: str, *args: Node) -> Node:
    return Node(kind, args)


def number(digits: int | str) -> Node:
    return Node("number", text=str(digits))


def symbol(name: str) -> Node:
    return Node("symbol", text=name)


def product(*factors: Node) -> Node:
    return factors[0] if len(factors) == 1 else Node("multiply", factors)


def quotient(top: Node, bottom: Node) -> Node:
    return branch("divide", top, bottom)


def subtraction(left: Node, right: Node) -> Node:
    return branch("add", left, branch("negate", right))


def scaled(value: Node, factor: Fraction | int) -> Node:
    top = product(branch("braces", value), number(factor.numerator))
    return quotient(top, number(factor.denominator))


def infinity_sign(node: Node) -> int:
    if node.kind == "negate":
        return -infinity_sign(node.args[0])
    return int(node.kind == "infinity")
