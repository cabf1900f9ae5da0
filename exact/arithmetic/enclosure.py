"""A number that is known only to lie between two rationals."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from exact.arithmetic.certified import Uncertain, Undecided, approximate
from exact.errors import wrong
from exact.numbers import decimal, rational, read

if TYPE_CHECKING:
    from sympy import Rational


def ends_of(ball: arb) -> tuple[fmpq, fmpq]:
    if not ball.is_finite():
        raise Undecided("an enclosure has grown without bound")
    middle, radius = (m * fmpq(2) ** e for m, e in (ball.mid().man_exp(), ball.rad().man_exp()))
    return middle - radius, middle + radius


def _operation(on_ends: Callable[[fmpq, fmpq], fmpq], *, reflected: bool = False) -> Any:
    def method(self: Enclosure, other: object) -> Enclosure:
        left, right = (Enclosure.of(other), self) if reflected else (self, Enclosure.of(other))
        if on_ends is operator.truediv and not right:
            raise ZeroDivisionError("division by zero")
        corners = [on_ends(a, b) for a in left.ends for b in right.ends]
        return Enclosure(min(corners), max(corners))

    return method


class Enclosure(Uncertain):
    """The exact value is certain to lie from `.low` to `.high`, which are rationals.

    Arithmetic gives enclosures. A comparison gives the exact value's answer, or else an error.

    >>> vote = Objective.from_counts(Distribution.uniform([0, 1]), 5001, lambda c: c[1] > 2500)
    >>> mean = analyze(PTam("1/10"), vote, exact=False).mean
    >>> "10/19" in mean, mean > 0.52, mean.high - mean.low < 1e-8
    (True, True, True)
    """

    __slots__ = ("ends",)
    __array_ufunc__ = None

    def __init__(self, low: fmpq, high: fmpq) -> None:
        self.ends = low, high

    @staticmethod
    def of(value: Any) -> Enclosure:
        """From an enclosure, a ball, a number, or a sympy expression in exp and log."""
        if isinstance(value, Enclosure):
            return value
        sympy = sys.modules.get("sympy")
        if sympy and isinstance(value, sympy.Expr) and not value.is_Number:
            value = approximate(value, 256)
        if isinstance(value, arb):
            return Enclosure(*ends_of(value))
        return Enclosure(*[read("what an enclosure meets", value)] * 2)

    @property
    def low(self) -> Rational:
        return rational(self.ends[0])

    @property
    def high(self) -> Rational:
        return rational(self.ends[1])

    def within(self, low: fmpq, high: fmpq) -> Enclosure:
        """The same value, given that it lies between these too."""
        return Enclosure(max(low, self.ends[0]), min(high, self.ends[1]))

    def ball(self) -> arb:
        return arb(self.ends[0]).union(arb(self.ends[1]))

    __add__ = __radd__ = _operation(operator.add)
    __mul__ = __rmul__ = _operation(operator.mul)
    __sub__, __rsub__ = _operation(operator.sub), _operation(operator.sub, reflected=True)
    __truediv__ = _operation(operator.truediv)
    __rtruediv__ = _operation(operator.truediv, reflected=True)

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.ends[1], -self.ends[0])

    def __abs__(self) -> Enclosure:
        low, high = self.ends
        return Enclosure(max(low, -high, fmpq(0)), max(-low, high))

    def __pow__(self, exponent: int) -> Any:
        if (power := read("an enclosure's exponent", exponent)).q != 1:
            raise wrong("an enclosure's exponent", "whole", exponent)
        if (whole := int(power.p)) < 0:
            return 1 / self**-whole
        low, high = (self if whole % 2 else abs(self)).ends
        return Enclosure(low**whole, high**whole)

    def _decided(self, other: object, relation: Callable[[fmpq, int], bool]) -> bool:
        low, high = (self - other).ends
        if relation(low, 0) == relation(high, 0) and not low < 0 < high:
            return relation(low, 0)
        raise Undecided(f"{self!r} cannot be compared with {other!r}, which is too close")

    def __eq__(self, other: object) -> bool:
        return other is not None and self._decided(other, operator.eq)

    def __contains__(self, value: object) -> bool:
        low, high = Enclosure.of(value).ends
        return self.ends[0] <= low and high <= self.ends[1]

    def __format__(self, spec: str) -> str:
        return format((self.low + self.high) / 2, spec) if spec else repr(self)

    def __repr__(self) -> str:
        low, high = self.ends
        return f"<Enclosure: {decimal((low + high) / 2)}, of width {decimal(high - low, 1)}>"
