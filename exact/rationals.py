"""The sympy rationals that users get.

They differ from sympy's own in two ways. A float that one meets is read like any other input, so
3/10 equals 0.3. And they print in full, however far past Python's limit on digits.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from exact.floats import is_typed, read_float
from exact.meter import cost_of_number, spend

_FIELD = {operator.add, operator.sub, operator.mul, operator.truediv}
_PRINTABLE_BITS = 2_000  # under the lowest digit limit that Python can be given


def of(value: fmpq) -> sympy.Rational:
    spend(3 + 20 * cost_of_number(value.height_bits()))
    if value.q == 1:
        number = sympy.Expr.__new__(Integer)
    else:
        number = sympy.Expr.__new__(Rational)
        number.q = int(value.q)
    number.p = int(value.p)
    return number


def _from_parts(top: int, bottom: int) -> sympy.Rational:
    return of(fmpq(top, bottom))


def _exact(value: object) -> fmpq | None:
    """A float counts only if it is short. A longer one was rounded, and the result shows that."""
    if isinstance(value, sympy.Rational):
        return fmpq(value.p, value.q)
    if isinstance(value, int | np.integer | np.bool_):
        return fmpq(int(value))
    if isinstance(value, float) and math.isfinite(value) and is_typed(value):
        return read_float(value)
    if isinstance(value, Decimal) and value.is_finite():
        return fmpq(*value.as_integer_ratio())
    return None


def _arithmetic(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: _Result, other: object) -> Any:
        mine, theirs = fmpq(self.p, self.q), _exact(other)
        if mine and theirs and operation in _FIELD:  # sympy has its own answers for 1/0
            return of(operation(theirs, mine) if reflected else operation(mine, theirs))
        plain, other = self._sympy_(), other if theirs is None else of(theirs)._sympy_()
        return _kept(operation(other, plain) if reflected else operation(plain, other))

    return method


def _kept(found: Any) -> Any:
    return _from_parts(found.p, found.q) if isinstance(found, sympy.Rational) else found


def _comparison(relation: Callable[[Any, Any], Any]) -> Any:
    def method(self: _Result, other: object) -> Any:
        is_float = isinstance(other, float | np.floating) and math.isfinite(other)
        exact = read_float(other) if is_float else _exact(other)  # type: ignore[arg-type]
        if exact is None:
            return relation(self._sympy_(), other)
        return relation(fmpq(self.p, self.q), exact)

    return method


class _Result:
    __slots__ = ()
    p: int
    q: int

    # Sympy tells 0 and 1 by identity. With no `__sympy__`, its functions ask for the plain number.
    __sympy__ = None

    def _sympy_(self) -> sympy.Rational:
        return sympy.Rational.from_coprime_ints(self.p, self.q)

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, reflected=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, reflected=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, reflected=True)
    __truediv__ = _arithmetic(operator.truediv)
    __rtruediv__ = _arithmetic(operator.truediv, reflected=True)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __pow__(self, exponent: object, modulus: object = None) -> Any:
        if isinstance(exponent, int | sympy.Integer) and max(abs(self.p), self.q) > 1:
            spend(
                cost_of_number(abs(int(exponent)) * max(self.p.bit_length(), self.q.bit_length()))
            )
        return _kept(pow(self._sympy_(), exponent, modulus))

    __mod__ = _arithmetic(operator.mod)

    def __floordiv__(self, other: object) -> Any:
        return _kept(sympy.floor(self / other))

    def __round__(self, digits: int | None = None) -> sympy.Rational:
        return of(fmpq(round(fmpq(self.p, self.q), digits or 0)))

    def __format__(self, spec: str) -> str:
        if not spec.endswith(tuple("eEfFgG%")):
            return format(str(self), spec)
        return format(Context(prec=100, Emin=-(10**9)).divide(Decimal(self.p), self.q), spec)

    def __neg__(self) -> sympy.Rational:
        return _from_parts(-self.p, self.q)

    def __abs__(self) -> sympy.Rational:
        return _from_parts(abs(self.p), self.q)

    def __bool__(self) -> bool:
        return self.p != 0

    def __hash__(self) -> int:
        return hash(self._sympy_())

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return _from_parts, (self.p, self.q)

    def _sympystr(self, printer: object) -> str:
        return str(fmpq(self.p, self.q))

    def _latex(self, printer: Any) -> str:
        is_long = fmpq(self.p, self.q).height_bits() > _PRINTABLE_BITS
        return self._sympystr(printer) if is_long else str(printer.doprint(self._sympy_()))


# Sympy's printers and its order of terms go by a class's name, so these keep their parents' names.
class Rational(_Result, sympy.Rational):  # type: ignore[misc]
    __slots__ = ()


class Integer(_Result, sympy.Integer):  # type: ignore[misc]
    __slots__ = ()
