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
    if not isinstance(value, float) and isinstance(value, numbers.Rational):  # a slow test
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
    return fmpq(*_integer_ratio(name, value))


def _integer_ratio(name: str, value: Decimal) -> tuple[int, int]:
    if not value.is_finite():
        raise InvalidOperation
    check("digits", abs(value.adjusted()), name, "use a shorter number")
    return value.as_integer_ratio()


def _from_float(value: float | np.floating[Any]) -> fmpq:
    printed = Decimal(str(value))
    top, bottom = _integer_ratio("a float", printed)
    # Any simple fraction this close is a convergent p/q of the continued fraction, and Euclid's
    # remainder there is |top q - bottom p|.
    rest, gap, q, last_q = bottom, top % bottom, 1, 0
    near = 2 * abs(top) * _SIMPLE_DENOMINATOR // _CLOSE
    while q <= _SIMPLE_DENOMINATOR:
        if gap <= near:
            p = (top * q + gap) // bottom if top * q % bottom != gap else top * q // bottom
            if gap * _CLOSE <= abs(p) * bottom:
                return fmpq(top, bottom) if is_typed(printed) else fmpq(p, q)
        q, last_q, rest, gap = rest // gap * q + last_q, q, gap, rest % gap
    return fmpq(top, bottom)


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
