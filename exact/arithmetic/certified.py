"""Comparisons with exp and log, through enclosures that are refined until they decide."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import Any

from flint import arb, ctx, fmpq

from exact.errors import wrong
from exact.numbers import read

_MOST_BITS = 2**17


class Undecided(ArithmeticError, ValueError):
    """No enclosure separates the two sides. They may be equal."""


class Uncertain(ABC):
    """A number of which a comparison may have no one answer. Then it raises `Undecided`."""

    __slots__ = ()

    @abstractmethod
    def _decided(self, other: object, relation: Callable[[fmpq, int], bool]) -> bool:
        """`relation(self - other, 0)`."""

    def __lt__(self, other: object) -> bool:
        return self._decided(other, operator.lt)

    def __le__(self, other: object) -> bool:
        return self._decided(other, operator.le)

    def __gt__(self, other: object) -> bool:
        return self._decided(other, operator.gt)

    def __ge__(self, other: object) -> bool:
        return self._decided(other, operator.ge)

    def __bool__(self) -> bool:
        return self._decided(0, operator.ne)


def enclose(value: Any) -> arb:
    """A ball that holds a number, or a sympy expression in +, *, powers, exp and log."""
    import sympy

    if not isinstance(value, sympy.Expr) or value.is_Rational:
        return arb(read("value", value))
    if value is sympy.E:
        return arb.const_e()
    parts = [enclose(part) for part in value.args]
    match value:
        case sympy.Add():
            return sum(parts, arb(0))
        case sympy.Mul():
            return math.prod(parts, start=arb(1))
        case sympy.exp():
            return parts[0].exp()
        case sympy.log():
            return parts[0].log()
        case sympy.Pow():
            return parts[0] ** parts[1]
        case sympy.Abs():
            return abs(parts[0])
        case sympy.Max() | sympy.Min():
            return reduce(arb.max if isinstance(value, sympy.Max) else arb.min, parts)
    raise wrong("each part of an expression", "a rational, +, *, a power, exp or log", value)


def _refinements(value: Any) -> Iterator[arb]:
    bits = 64
    while bits <= _MOST_BITS:
        with ctx.workprec(bits):
            ball = enclose(value)
        yield ball
        bits *= 4
    raise Undecided(f"enclosures of up to {_MOST_BITS:,} bits did not decide; is it an equality?")


def sign(value: Any) -> int:
    """The sign of an expression, with certainty, or `Undecided`."""
    return next(
        (ball > 0) - (ball < 0) for ball in _refinements(value) if ball > 0 or ball < 0 or ball == 0
    )


def ceiling(value: Any) -> int:
    """The least integer at or above an expression, with certainty, or `Undecided`."""
    for ball in _refinements(value):
        with ctx.workprec(_MOST_BITS):
            rounded = ball.ceil().unique_fmpz()
        if rounded is not None:
            return int(rounded)
    raise Undecided


def least_power(base: fmpq, wanted: fmpq) -> int:
    """The least k for which base^k is certain to be at least `wanted`. The base is above 1."""
    if wanted <= 1:
        return 0
    with ctx.workprec(128 + 2 * base.height_bits()):
        return int((arb(wanted).log() / arb(base).log()).upper().ceil().unique_fmpz() or 0)


def approximate(value: Any, bits: int = 64) -> arb:
    """A ball whose first `bits` are right, or else the narrowest that was found."""
    with suppress(Undecided):
        for ball in _refinements(value):
            if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
                break
    return ball


@contextmanager
def sympy_certified() -> Iterator[None]:
    """Have sympy evaluate numbers through enclosures, inside a `with` block.

    It settles `<`, `abs`, `max` and `floor` by its own floats, which take log(1 + 10^-18) for 0.
    """
    import sympy
    from sympy.core.evalf import evalf_table

    kinds = sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log
    before = {kind: evalf_table[kind] for kind in kinds}
    evalf_table.update({kind: partial(_evaluate, rule) for kind, rule in before.items()})
    sympy.core.cache.clear_cache()  # of what it has settled already
    try:
        yield
    finally:
        evalf_table.update(before)


def _evaluate(sympys_rule: Callable[..., Any], value: Any, bits: int, options: Any) -> Any:
    """An entry of sympy's table: (real part, imaginary part, and the accuracy of each in bits)."""
    from mpmath.libmp import from_man_exp
    from sympy import Float
    from sympy.core.evalf import scaled_zero

    try:
        ball = arb("nan") if value.has(Float) else approximate(value, bits + 2)
    except ValueError:  # it holds a symbol, or a function that has no enclosure here
        ball = arb("nan")
    if not ball.is_finite():
        return sympys_rule(value, bits, options)
    if ball == 0:
        return None, None, None, None
    if ball.rel_accuracy_bits() < bits:
        no_digits, accuracy = scaled_zero(-_MOST_BITS)
        return scaled_zero(no_digits), None, accuracy, None
    return from_man_exp(*map(int, ball.mid().man_exp()), bits + 2), None, bits, None
