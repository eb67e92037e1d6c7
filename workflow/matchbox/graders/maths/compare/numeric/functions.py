"""What each kind of node computes from the values of its arguments."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cmp_to_key, lru_cache, partial, reduce

from matchbox.graders.maths.compare.numeric.arithmetic import (
    Arithmetic,
    Number,
    TooLargeError,
    UndefinedError,
    check_size,
)
from matchbox.graders.maths.limits import PRECISIONS
from matchbox.graders.maths.parse.variables import ELEMENTARY

_ONE = Fraction(1)


def _elementary(name: str, calc: Arithmetic, value: Number) -> Number:
    if name in ("exp", "sinh", "cosh", "tanh", "coth", "sech", "csch") or value.imag:
        check_size(abs(value))
    result = calc.call(name, value)
    if name in ("sin", "cos", "tan", "cot", "sec", "csc") and result:
        # sin π and tan π/2 come out as rounding error and its reciprocal.
        if calc.is_close(result + 1, _ONE):
            return Fraction(0)
        if calc.is_close(result + 1, result):
            raise UndefinedError
    return result


def _log(calc: Arithmetic, value: Number) -> Number:
    return Fraction(0) if calc.is_close(value, _ONE) else calc.call("log", value)


def _special(name: str, calc: Arithmetic, value: Number) -> Number:
    """These take seconds at a high precision, or far from the origin."""
    if calc.mp.prec > PRECISIONS[1] or abs(value) > 100 or value.imag:
        raise TooLargeError
    is_slow = name == "zeta" and calc.whole(value) is None
    call = (calc.mp, name, calc.inexact(value))
    calc.budget.spend_once(call, calc.mp.prec * 20 if is_slow else calc.mp.prec // 2)
    try:
        return _cached(*call)
    except ValueError:  # a pole
        raise UndefinedError from None


@lru_cache(maxsize=256)
def _cached(context: object, name: str, value: Number) -> Number:
    return getattr(context, name)(value)


def _falling(calc: Arithmetic, top: Number, count: int, step: int = 1) -> Number:
    """top (top - step) (top - 2 step) ..., with `count` factors."""
    check_size(count * calc.size(top))
    calc.budget.spend(count // 4)
    if isinstance(top, Fraction):
        stride = step * top.denominator
        factors = range(top.numerator, top.numerator - count * stride, -stride)
        return Fraction(math.prod(factors), top.denominator**count)
    return reduce(calc.multiply, (top - i * step for i in range(count)), _ONE)


def _factorial(calc: Arithmetic, value: Number) -> Number:
    whole = calc.whole(value)
    if whole is None:
        return _special("gamma", calc, value + 1)
    if whole < 0:
        raise UndefinedError
    check_size(whole * whole.bit_length())
    return Fraction(math.factorial(whole))


def _double_factorial(calc: Arithmetic, value: Number) -> Number:
    whole = calc.integer(value)
    if whole < -1:
        raise UndefinedError
    return _falling(calc, Fraction(whole), (whole + 1) // 2, step=2)


def _binomial(calc: Arithmetic, top: Number, bottom: Number) -> Number:
    n, k = calc.whole(top), calc.whole(bottom)
    if k is None:
        rest = _factorial(calc, calc.add(top, -bottom))
        return calc.divide(_factorial(calc, top), calc.multiply(_factorial(calc, bottom), rest))
    if n is not None and n < 0:  # conventions differ here
        raise UndefinedError
    if k < 0 or (n is not None and k > n):
        return Fraction(0)
    if n is None:
        return calc.divide(_falling(calc, top, k), _factorial(calc, Fraction(k)))
    check_size(min(k, n - k) * n.bit_length())
    calc.budget.spend(min(k, n - k) // 8)
    return Fraction(math.comb(n, k))


def _mod(calc: Arithmetic, value: Number, modulus: Number) -> Number:
    return calc.add(value, -calc.multiply(modulus, calc.floor(calc.divide(value, modulus))))


def _on_integers(combine: Callable[[int, int], int], calc: Arithmetic, *values: Number) -> Number:
    return reduce(lambda a, b: calc.note(Fraction(combine(*map(calc.integer, (a, b))))), values)


FUNCTIONS: dict[str, Callable[..., Number]] = {
    "add": lambda calc, *terms: reduce(calc.add, terms),
    "multiply": lambda calc, *factors: reduce(calc.multiply, factors),
    "negate": lambda _, value: -value,
    "divide": Arithmetic.divide,
    "power": Arithmetic.power,
    "floor": Arithmetic.floor,
    "ceil": lambda calc, value: -calc.floor(-value),
    "abs": lambda _, value: abs(value),
    "min": lambda calc, *values: min(values, key=cmp_to_key(calc.order)),
    "max": lambda calc, *values: max(values, key=cmp_to_key(calc.order)),
    "mod": _mod,
    "gcd": partial(_on_integers, math.gcd),
    "lcm": partial(_on_integers, math.lcm),
    "factorial": _factorial,
    "double_factorial": _double_factorial,
    "binomial": _binomial,
    "gamma": lambda calc, value: _factorial(calc, value - 1),
    "zeta": partial(_special, "zeta"),
    "log": _log,
    "sgn": lambda calc, value: Fraction(calc.order(value, Fraction(0))),
    "percent": lambda _, value: value / 100,
    "degrees": lambda calc, value: calc.multiply(value, calc.mp.pi / 180),
    **{name: partial(_elementary, name) for name in ELEMENTARY},
}
