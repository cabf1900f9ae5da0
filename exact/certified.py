"""Comparisons with exp and log, through enclosures that are refined until they decide."""

import math
from collections.abc import Iterator
from typing import Any

from flint import arb, ctx

from exact.errors import wrong
from exact.numbers import read

_MOST_BITS = 2**17


class Undecided(ArithmeticError):
    """No enclosure separates the two sides. They may be equal."""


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
