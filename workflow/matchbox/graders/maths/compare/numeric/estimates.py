"""The value of an integral, an infinite sum or a limit in a tree."""

from dataclasses import replace
from typing import TYPE_CHECKING

from matchbox.graders.maths.compare.numeric import calculus
from matchbox.graders.maths.compare.numeric.arithmetic import Number, Sampling, UndefinedError
from matchbox.graders.maths.compare.numeric.functions import FUNCTIONS
from matchbox.graders.maths.limits import PRECISIONS, UndecidableError
from matchbox.graders.maths.parse.variables import BINDERS
from matchbox.graders.maths.tree import Node, branch, infinity_sign

if TYPE_CHECKING:
    from matchbox.graders.maths.compare.numeric.evaluator import Evaluator


def estimate(at: "Evaluator", node: Node) -> Number:
    variable, *bounds, term = node.args
    if term.has({"call", "subscript"}):
        raise UndecidableError("an unknown function has no sum, integral or limit")
    for part in _parts_without(term, variable.text):
        at.value(part)  # so that their sizes are known
    calc = Sampling(PRECISIONS[node.kind == "limit"], at.calc.budget, at.calc.allow_complex)
    point = {name: calc.inexact(value) for name, value in at.point.items()}
    inner = replace(at, calc=calc, point=point)
    ends = [_end(inner, bound) for bound in bounds]
    if any(end.imag for end in ends):
        raise UndefinedError
    body = branch("log", term) if node.text == "prod" else term

    def f(x: Number) -> Number:
        return inner.at(variable.text, x).value(body)

    if node.kind == "integral":
        value = calculus.integral(calc, f, *ends)
    elif node.kind == "limit":
        value = calculus.limit(calc, f, ends[0], node.text)
    else:
        value = calculus.infinite_sum(calc, f, at.calc.integer(at.value(bounds[0])))
    value = calc.call("exp", value) if node.text == "prod" else value
    return at.calc.estimate(at.calc.mp.convert(calc.inexact(value)))


def _end(at: "Evaluator", bound: Node) -> Number:
    sign = infinity_sign(bound)
    return at.calc.mp.inf * sign if sign else at.calc.inexact(at.value(bound))


def is_estimated(node: Node) -> bool:
    is_endless = node.kind in ("series", "progression") and Node("infinity") in node.args
    return is_endless or node.kind in ("integral", "limit")


def _parts_without(node: Node, variable: str) -> list[Node]:
    if variable not in node.symbols():
        return [node] if node.kind in FUNCTIONS or node.kind == "number" else []
    parts = () if node.kind in BINDERS else node.args
    return [part for arg in parts for part in _parts_without(arg, variable)]
