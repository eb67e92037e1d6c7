"""Orders of growth: Θ(2n² + n) is Θ(n²), and (1 + o(1)) f has the main term f."""

from fractions import Fraction
from functools import partial

from matchbox.graders.maths.compare.numeric.arithmetic import Arithmetic, Number
from matchbox.graders.maths.compare.numeric.evaluator import Evaluator
from matchbox.graders.maths.compare.numeric.probing import compute
from matchbox.graders.maths.limits import Budget, UndecidableError
from matchbox.graders.maths.parse.variables import free_variables
from matchbox.graders.maths.read.notation import names
from matchbox.graders.maths.tree import Node, number

_ORDERS = names("O o Θ Ω ω tilde.O tilde.Θ tilde.Ω")
_VANISHING = names("ε δ")
# Pairs of large values. The second pair is for functions that grow too fast for the first.
_SCALES = ((2**40, 2**110), (2**12, 2**24), (64, 256))
_DRIFT = Fraction(21, 20)  # n log n + n drifts less than this against n log n; log log n does not


def is_order(node: Node) -> bool:
    return node.kind == "call" and node.text in _ORDERS and len(node.args) == 1


def same_growth(a: Node, b: Node, budget: Budget) -> bool:
    variables = free_variables(a, b)
    directions = [variables, *([name] for name in variables if len(variables) > 1)]
    return all(_trend(a, b, growing, budget) == 0 for growing in directions)


def main_term(answer: Node, budget: Budget) -> Node | None:
    """The answer without its error term, if it has one and that is of a lower order."""
    errors = [node for node in answer.walk() if is_order(node)]
    if len(errors) != 1 or errors[0].text not in "Oo":
        return None
    error = errors[0]
    # n + O(log n) is how a model says that it could not find the exact count.
    is_added = answer.kind == "add" and error in answer.args
    if is_added and not (error.symbols() and _is_irrational(answer.replace({error: number(0)}))):
        return None
    main = answer.replace({error: number(0)})
    bound = answer.replace({error: error.args[0]})
    growing = free_variables(main)
    rest = Node("add", (bound, Node("negate", (main,))))
    smaller = (-1, 0) if error.text == "o" else (-1,)
    return main if growing and _trend(rest, main, growing, budget) in smaller else None


def _is_irrational(term: Node) -> bool:
    has_root = any(n.kind == "power" and n.args[1].has({"divide"}) for n in term.walk())
    return (
        has_root or term.has({"log", "exp", "zeta", "gamma"}) or bool({"π", "e"} & term.symbols())
    )


def _trend(a: Node, b: Node, growing: list[str], budget: Budget) -> int:
    """-1, 0 or 1, as a / b shrinks, settles or grows."""
    fixed = dict.fromkeys(free_variables(a, b), Fraction(17))
    for scales in _SCALES:
        task = partial(_trend_between, a, b, growing, scales)
        try:
            return compute(task, fixed, budget, complex_ok=False)
        except ArithmeticError:
            continue
    raise UndecidableError("the orders of growth can't be computed")


def _trend_between(
    a: Node, b: Node, growing: list[str], scales: tuple[int, int], at: Evaluator
) -> int:
    calc: Arithmetic = at.calc
    ratios: list[Number] = []
    for scale in scales:
        for name in growing:
            at = at.at(name, Fraction(1, scale) if name in _VANISHING else Fraction(scale))
        ratios.append(abs(calc.divide(at.value(a), at.value(b))))
    change = calc.divide(ratios[1], ratios[0])
    return (calc.order(change, _DRIFT) > 0) - (calc.order(change, 1 / _DRIFT) < 0)
