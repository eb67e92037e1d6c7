"""Settle what writing things side by side means: f(n) is a call, and k(n-1) a product."""

from dataclasses import dataclass
from itertools import pairwise

from matchbox.graders.maths.limits import UndecidableError
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.tree import Node, branch, product, quotient, symbol

_USUAL_FUNCTIONS = names("f g F φ ψ σ ζ Γ O o Θ Ω ω tilde.O tilde.Θ tilde.Ω")
_KNOWN_CALLS = {("Γ", 1): "gamma", ("ζ", 1): "zeta", ("C", 2): "binomial"}
_POSTFIX = names("power factorial double_factorial")
_VARIADIC = names("min max gcd lcm")
_TRIGONOMETRIC = names("sin cos tan sinh cosh tanh")


def bind(gold: Node, answer: Node) -> tuple[Node, Node]:
    """Both at once, since a letter that either uses as a variable is not a function."""
    called, bare = _uses(gold)
    also_called, also_bare = _uses(answer)
    binder = _Binder(frozenset((called - bare) | (also_called - bare - also_bare)))
    return binder.bind(gold), binder.bind(answer)


def bind_alone(tree: Node) -> Node:
    return bind(tree, tree)[0]


def _uses(tree: Node) -> tuple[set[str], set[str]]:
    """The names that look called, and those that stand with no bracket after them."""
    called, applied = set(), set()
    nodes = list(tree.walk())
    for run in (node for node in nodes if node.kind == "run"):
        for head, following in pairwise(run.args):
            group = _core(following)
            name = head.args[0] if head.kind == "subscript" else head
            if name.kind == "symbol" and group.kind == "brackets":
                applied.add(id(name))
                if name.text in _USUAL_FUNCTIONS or len(name.text) > 1 or not group.args[0].args:
                    called.add(name.text)
    return called, {n.text for n in nodes if n.kind == "symbol" and id(n) not in applied}


def _core(node: Node) -> Node:
    """What is under the powers and factorials."""
    return _core(node.args[0]) if node.kind in _POSTFIX else node


def _with_core(node: Node, core: Node) -> Node:
    if node.kind in _POSTFIX:
        return node.with_args(_with_core(node.args[0], core), *node.args[1:])
    return core


def _function_of(head: Node) -> str | None:
    """The name in log, log_2 or sin^2."""
    while head.kind in ("power", "subscript"):
        head = head.args[0]
    return head.text if head.kind == "function" else None


def _apply(head: Node, args: tuple[Node, ...]) -> Node:
    if head.kind == "power":
        inner, exponent = head.args
        if inner.text in _TRIGONOMETRIC and exponent.has({"negate"}):
            return Node(f"a{inner.text}", args)
        return head.with_args(_apply(inner, args), exponent)
    if head.kind == "subscript":
        if head.args[0].text != "log":
            raise UndecidableError(f"it has a subscript on {_function_of(head)}")
        return quotient(_apply(head.args[0], args), branch("log", head.args[1]))
    if len(args) != 1 and not (args and head.text in _VARIADIC):
        raise UndecidableError(f"it gives {head.text} {len(args)} arguments")
    return Node(head.text, args)


def _is_mixed_number(factors: tuple[Node, ...]) -> bool:
    if len(factors) != 2 or factors[1].kind != "fraction":
        return False
    parts = [factors[0], *(p.args[0] if p.kind == "braces" else p for p in factors[1].args)]
    return all(part.is_whole_number for part in parts) and int(parts[1].text) < int(parts[2].text)


@dataclass(frozen=True)
class _Binder:
    functions: frozenset[str]
    indices: frozenset[str] = frozenset()  # of the sums and products that enclose this place

    def bind(self, node: Node) -> Node:
        if node.kind == "function":
            raise UndecidableError(f"it gives {node.text} no argument")
        if not node.args:
            return node
        if node.kind == "run":
            if _is_mixed_number(node.args):
                return self.bind(branch("add", *node.args))
            return product(*map(self.bind, self._factors(list(node.args))))
        if node.kind == "power" and node.args[0].kind == "power":  # 2^3^4 is 2^(3^4)
            (base, lower), upper = node.args[0].args, node.args[1]
            return self.bind(branch("power", base, branch("power", lower, upper)))
        if node.kind == "series":
            inner = _Binder(self.functions, self.indices | {node.args[0].text})
            return node.with_args(*map(inner.bind, node.args))
        args = tuple(map(self.bind, node.args))
        match node.kind, node.text, len(args):
            case ("braces", _, 1) | ("brackets", "()" | "[]", 1):
                return args[0]
            case "braces", _, _:
                return Node("set", args)
            case "fraction", _, _:
                return quotient(*args)
            case "subscript", _, _ if all(a.kind in ("symbol", "number") for a in args):
                if args[1].text not in self.indices:
                    return symbol(f"{args[0].text}_{args[1].text}")
        return node.with_args(*args)

    def _factors(self, rest: list[Node]) -> list[Node]:
        factors = []
        while rest:
            if len(rest) > 1 and rest[0].kind == _core(rest[1]).kind == "number":
                raise UndecidableError("it has two numbers side by side")
            factors.append(self._take(rest))
        return factors

    def _take(self, rest: list[Node]) -> Node:
        """Remove and return the next factor, with its arguments if it has any."""
        head = rest.pop(0)
        if not rest:
            return head
        group = _core(rest[0])
        if function := _function_of(head):
            listed = group.kind == "set" or (group.kind == "braces" and function in _VARIADIC)
            if group.kind == "brackets" or listed:
                return _with_core(rest.pop(0), _apply(head, group.args))
            argument = [self._take(rest)]
            while rest and group.kind not in ("braces", "abs") and not _function_of(rest[0]):
                argument.append(self._take(rest))
            return _apply(head, (product(*argument),))
        name, *indices = head.args if head.kind == "subscript" else [head]
        if name.kind != "symbol" or group.kind != "brackets":
            return head
        if name.text not in self.functions and len(group.args) == 1:
            return head
        known = None if indices else _KNOWN_CALLS.get((name.text, len(group.args)))
        label = name.text + "_" * len(indices)
        call = Node(known, group.args) if known else Node("call", (*indices, *group.args), label)
        return _with_core(rest.pop(0), call)
