"""Arithmetic that stays exact for as long as it can, and checks sizes before it computes."""

import math
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

from mpmath import MPContext

from matchbox.graders.maths.limits import ESTIMATE_BITS, MAX_BITS, PRECISIONS, Budget

Number: TypeAlias = Any  # a Fraction, or one of mpmath's real or complex numbers


class UndefinedError(ArithmeticError):
    """The expression has no value at this point."""


class TooLargeError(ArithmeticError):
    """A value is too large, or too small, to compute with."""


class ImpreciseError(ArithmeticError):
    """The computation needs a higher precision."""


@cache
def _context(precision: int) -> Any:
    context = MPContext()
    context.prec = precision
    return context


def check_size(bits: float) -> None:
    if bits > MAX_BITS:
        raise TooLargeError


class Arithmetic:
    """One computation at one precision, which notes whether that precision was enough."""

    def __init__(self, precision: int, budget: Budget, allow_complex: bool) -> None:
        self.mp = _context(precision)
        self.budget = budget
        self.allow_complex = allow_complex
        self._tolerance = precision * 5 // 8
        weight = precision // PRECISIONS[0]
        self._note_cost, self._call_cost = 4 * weight, 20 * weight**2
        self._spread = 0
        self._inexact = False
        self.is_estimate = False

    @property
    def precision_needed(self) -> int:
        """Enough for the smallest number met to show beside the largest, with bits to spare."""
        if self.is_estimate and self._spread > ESTIMATE_BITS * 2 // 3:
            raise TooLargeError
        return 4 * self._spread + 128 if self._inexact else 0

    def estimate(self, value: Number) -> Number:
        """Take in a value that is known to fewer bits, and compare to those from here on."""
        self.is_estimate = True
        self._tolerance = ESTIMATE_BITS
        return value

    def note(self, value: Number) -> Number:
        """Check and pay for a result."""
        if isinstance(value, Fraction):
            bits = self.size(value)
            self.budget.spend(1 + (bits // 2048) ** 2)
        else:
            if not self.mp.isfinite(value):
                raise UndefinedError
            if self.is_close(value, value.real):
                value = value.real
            elif not self.allow_complex:
                raise UndefinedError
            bits = self.size(value)
            self.budget.spend(self._note_cost)
        check_size(bits)
        self._spread = max(self._spread, bits)
        return value

    def size(self, value: Number) -> int:
        if isinstance(value, Fraction):
            return max(value.numerator.bit_length(), value.denominator.bit_length())
        return abs(int(self.mp.mag(value))) if value else 0

    def inexact(self, value: Number) -> Number:
        self._inexact = True
        if isinstance(value, Fraction):
            return self.mp.mpf(value.numerator) / value.denominator
        return value

    def alike(self, a: Number, b: Number) -> tuple[Number, Number]:
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return a, b
        return self.inexact(a), self.inexact(b)

    def is_close(self, a: Number, b: Number) -> bool:
        a, b = self.alike(a, b)
        if isinstance(a, Fraction) or a == b:
            return bool(a == b)
        return bool(self.mp.mag(a - b) < self.mp.mag(a) - self._tolerance)

    def order(self, a: Number, b: Number) -> int:
        """-1, 0 or 1, as a is below, at or above b."""
        if a.imag or b.imag:
            raise UndefinedError
        a, b = self.alike(a, b)
        return 0 if self.is_close(a, b) else 1 if a > b else -1

    def add(self, a: Number, b: Number) -> Number:
        a, b = self.alike(a, b)
        # What is left when equal numbers cancel is rounding error.
        cancels = not isinstance(a, Fraction) and self.is_close(a, -b)
        return self.note(Fraction(0) if cancels else a + b)

    def multiply(self, a: Number, b: Number) -> Number:
        a, b = self.alike(a, b)
        return self.note(a * b)

    def divide(self, a: Number, b: Number) -> Number:
        a, b = self.alike(a, b)
        return a / b

    def power(self, base: Number, exponent: Number) -> Number:
        rational = isinstance(exponent, Fraction)
        if base == 1 or (base == -1 and rational and exponent.denominator == 1):
            return base if base == 1 or exponent % 2 else -base
        check_size(abs(exponent) * (1 if isinstance(base, Fraction) else min(1, abs(base - 1))))
        if rational and exponent.denominator == 1 and isinstance(base, Fraction):
            check_size((self.size(base) - 1) * abs(exponent))
            return base**exponent
        if rational and exponent.denominator % 2 and not base.imag and base < 0:
            root = self.power(-base, exponent)
            return -root if exponent.numerator % 2 else root
        if rational and exponent.denominator == 2:
            return self.call("sqrt", base) ** exponent.numerator
        return self.call("power", base, exponent)

    def floor(self, value: Number) -> Fraction:
        if isinstance(value, Fraction):
            return Fraction(math.floor(value))
        nearest = Fraction(int(self.mp.nint(value.real)))
        return nearest - (self.order(value, nearest) < 0)

    def whole(self, value: Number) -> int | None:
        floor = self.floor(value)
        return int(floor) if self.is_close(value, floor) else None

    def integer(self, value: Number) -> int:
        whole = self.whole(value)
        if whole is None:
            raise UndefinedError
        return whole

    def call(self, name: str, *args: Number) -> Number:
        """One of mpmath's functions."""
        args = tuple(map(self.inexact, args))
        if self.precision_needed > self.mp.prec:
            raise ImpreciseError
        self.budget.spend(self._call_cost)
        return getattr(self.mp, name)(*args)


class Sampling(Arithmetic):
    """For the many samples that make one estimate, which checks its own accuracy."""

    def __init__(self, precision: int, budget: Budget, allow_complex: bool) -> None:
        super().__init__(precision, budget, allow_complex)
        self._note_cost, self._call_cost = 1, 4

    @property
    def precision_needed(self) -> int:
        return 0
