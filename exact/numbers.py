"""The one reader of numbers, and the way back to what users see."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias, cast

import numpy as np
from flint import arb, fmpq, fmpz

from exact.errors import wrong
from exact.floats import read_float
from exact.limits import ENCLOSE, enforce

if TYPE_CHECKING:
    from sympy import Rational

Number: TypeAlias = SupportsFloat | str

_INSTEAD = "use a shorter number"


def read(name: str, value: object) -> fmpq:
    """The exact rational that the user means by `value`. `name` is for the error."""
    if isinstance(value, fmpq):
        return value
    try:
        number = _number(name, value)
    except (InvalidOperation, ZeroDivisionError):
        raise wrong(name, "a finite rational number, such as 1, 0.25 or '1/3'", value) from None
    if (bits := number.height_bits()) > 64:
        enforce("digits", bits * 3 // 10, name, _INSTEAD)
    return number


def _number(name: str, value: object) -> fmpq:
    if isinstance(value, int | fmpz | np.integer | np.bool_):
        return fmpq(int(value))
    if isinstance(value, float | np.floating) and math.isfinite(value):
        return read_float(value)
    if isinstance(value, numbers.Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return _from_decimal(name, value)
    if isinstance(value, str):
        top, slash, bottom = value.replace("\N{MINUS SIGN}", "-").partition("/")
        quotient = _from_decimal(name, Decimal(top))
        return quotient / _from_decimal(name, Decimal(bottom)) if slash else quotient
    if isinstance(value, np.ndarray) and value.ndim == 0 and not is_masked(value):
        return read(name, value[()])
    if sympy := sys.modules.get("sympy"):
        if value is sympy.true or value is sympy.false:
            return fmpq(int(bool(value)))
        if isinstance(value, sympy.Float):
            double = float(value)
            return read(name, double if sympy.Float(double) == value else str(value))
    raise InvalidOperation


def _from_decimal(name: str, value: Decimal) -> fmpq:
    negative, digits, exponent = value.as_tuple()
    if not isinstance(exponent, int):  # NaN or infinity
        raise InvalidOperation
    enforce("digits", max(len(digits), abs(exponent)), name, _INSTEAD)
    size: fmpq = fmpz("".join(map(str, digits))) * fmpq(10) ** exponent
    return -size if negative else size


def common_denominator(denominators: Iterable[fmpz], entries: int) -> fmpz:
    """The least common multiple, if the limits allow that many numbers of its size."""
    common = fmpz(1)
    for denominator in denominators:
        common = common.lcm(denominator)
        if (bits := common.bit_length()) > 1024:
            enforce("digits", bits * 3 // 10, "A common denominator", f"{_INSTEAD}, or {ENCLOSE}")
            enforce(
                "memory", entries * bits // 2, "A common denominator", f"{_INSTEAD}, or {ENCLOSE}"
            )
    return common


def is_masked(array: object) -> bool:
    """Whether it is a masked array that hides any entry."""
    return hasattr(array, "recordmask") and np.ma.is_masked(array)


def is_unknown(value: object) -> bool:
    """Whether it is a proof's symbol for any number, which has no value to read."""
    return hasattr(type(value), "is_unknown")


def rounded_down(value: Any) -> int:
    floor: int = math.floor(value)
    return floor if is_unknown(floor) else int(floor)


def whole(name: str, value: object, least: int = 0) -> int:
    if is_unknown(value):
        return cast(int, value)
    if type(value) is int and value >= least:
        return value
    number = read(name, value)
    if number.q != 1 or number < least:
        raise wrong(name, f"a whole number, at least {least}", value)
    return int(number.p)


def rational(value: fmpq) -> Rational:
    """The `sympy.Rational` that users get. Sympy is slow to load, so it waits until now."""
    from exact.rationals import of

    return of(value)


def decimal(value: Number | fmpq | arb, digits: int = 6) -> str:
    """Some significant digits, at any magnitude."""
    ball = value if isinstance(value, arb) else arb(read("value", value))
    if not ball.is_finite() or (ball != 0) == (ball == 0):  # not even its sign is known
        return ball.str(digits)
    if ball == 0 or 1e-300 < abs(float(ball)) < 1e300:
        return f"{float(ball):.{digits}g}"
    return ball.str(digits, radius=False)


def show(value: Number | fmpq) -> str:
    """The fraction if it is short, and else a decimal marked as rounded."""
    number = read("value", value)
    return str(number) if number.height_bits() <= 72 else f"~{decimal(number)}"
