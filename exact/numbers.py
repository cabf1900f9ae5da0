"""The one reader of numbers, and the way back to what users see."""

from __future__ import annotations

import numbers
import sys
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

import numpy as np
from flint import arb, fmpq, fmpz

from exact.errors import wrong
from exact.limits import check

if TYPE_CHECKING:
    from sympy import Rational

Number: TypeAlias = SupportsFloat | str

_TYPED_DIGITS = 12  # a float with more digits than this was computed, not typed
_SIMPLE_DENOMINATOR = 10_000
_CLOSE = 10**14
_PRINTABLE_BITS = 2_000  # under the lowest digit limit that Python can be given


def read(name: str, value: object) -> fmpq:
    """The exact rational that the user means by `value`. `name` is for the error."""
    if isinstance(value, fmpq):
        return value
    if isinstance(value, int | fmpz | np.integer | np.bool_):
        return fmpq(int(value))
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    try:
        if isinstance(value, float | np.floating):
            return _from_float(value)
        if isinstance(value, Decimal):
            return _from_decimal(name, value)
        if isinstance(value, str):
            top, slash, bottom = value.replace("\N{MINUS SIGN}", "-").partition("/")
            quotient = _from_decimal(name, Decimal(top))
            return quotient / _from_decimal(name, Decimal(bottom)) if slash else quotient
        if isinstance(value, np.ndarray) and value.ndim == 0:
            return read(name, value[()])
        if sympy := sys.modules.get("sympy"):
            if value is sympy.true or value is sympy.false:
                return fmpq(int(bool(value)))
            if isinstance(value, sympy.Float):
                double = float(value)
                return read(name, double if sympy.Float(double) == value else str(value))
    except (InvalidOperation, ZeroDivisionError):
        pass
    raise wrong(name, "a finite rational number, such as 1, 0.25 or '1/3'", value)


def _from_decimal(name: str, value: Decimal) -> fmpq:
    if not value.is_finite():
        raise InvalidOperation
    check("digits", abs(value.adjusted()), name, "use a shorter number")
    return fmpq(*value.as_integer_ratio())


def _from_float(value: float | np.floating[Any]) -> fmpq:
    printed = Decimal(str(value))
    exact = _from_decimal("a float", printed)
    if is_typed(printed):
        return exact
    # Any simple fraction this close is a convergent of the continued fraction.
    top, bottom = rest, divisor = int(exact.p), int(exact.q)
    p, q, last_p, last_q = 1, 0, 0, 1
    while divisor:
        term, rest, divisor = rest // divisor, divisor, rest % divisor
        p, q, last_p, last_q = term * p + last_p, term * q + last_q, p, q
        if q > _SIMPLE_DENOMINATOR:
            break
        if abs(top * q - p * bottom) * _CLOSE <= abs(p) * bottom:
            return fmpq(p, q)
    return exact


def is_typed(printed: Decimal) -> bool:
    """Whether a float is short enough to be taken as the decimal that it prints as."""
    return len(printed.as_tuple().digits) <= _TYPED_DIGITS or printed == printed.to_integral()


def whole(name: str, value: object, least: int = 0) -> int:
    if type(value) is int and value >= least:
        return value
    number = read(name, value)
    if number.q != 1 or number < least:
        raise wrong(name, f"a whole number, at least {least}", value)
    return int(number.p)


def rational(value: fmpq) -> Rational:
    """The `sympy.Rational` that users get. Sympy is slow to load, so it waits until now."""
    if value.height_bits() > _PRINTABLE_BITS:
        from exact import long_numbers

        return long_numbers.of(value)
    import sympy

    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def decimal(value: Number | fmpq | arb) -> str:
    """Six significant digits, at any magnitude."""
    ball = value if isinstance(value, arb) else arb(read("value", value))
    if ball == 0 or 1e-300 < abs(float(ball)) < 1e300:
        return f"{float(ball):.6g}"
    return ball.str(6, radius=False)


def show(value: Number | fmpq) -> str:
    """The fraction if it is short, and else a decimal marked as rounded."""
    number = read("value", value)
    return str(number) if number.height_bits() <= 72 else f"~{decimal(number)}"
