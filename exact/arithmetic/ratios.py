"""Arrays of rationals on which plain arithmetic is fraction-free.

An array is `scale * top / product(bottoms)`. Multiplying by a number changes only `scale`, a
denominator that two operands share is recognised and used once, and no entry is ever reduced on
its own. So a formula written for numbers runs on a whole layer at about the cost of the integer
loop that an expert would derive from it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from functools import reduce
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpz

from exact.arithmetic.integers import MACHINE, Array, Ints
from exact.floats import are_plain
from exact.limits import ENCLOSE, enforce
from exact.meter import cost_of_number, spend
from exact.numbers import common_denominator, is_unknown, read

_ONE = fmpq(1)
_EXACT = Context(prec=50)
_UNIT = Ints.of([1])

Bottoms = tuple[Ints, ...]


def _without(these: Bottoms, those: Bottoms) -> Bottoms:
    """Multiset difference, by identity."""
    rest = list(these)
    for bottom in those:
        if bottom in rest:
            rest.remove(bottom)
    return tuple(rest)


def _times(top: Ints, factors: Bottoms) -> Ints:
    return top * reduce(operator.mul, factors) if factors else top


class Ratios:
    """Sums and maxima run over the first axis. `scale` and all `bottoms` are positive."""

    __slots__ = ("bottoms", "scale", "top")
    __array_ufunc__ = None
    _op_priority = 100  # sympy's numbers defer to this class

    def __init__(self, top: Ints, scale: fmpq = _ONE, bottoms: Bottoms = ()) -> None:
        self.top, self.scale, self.bottoms = top, scale, bottoms

    @staticmethod
    def of(values: Sequence[fmpq] | Array) -> Ratios:
        """From a flat list of rationals, or from an array of machine integers or Booleans."""
        if isinstance(values, np.ndarray):
            return Ratios(Ints.of(values))
        common = common_denominator({value.q for value in values}, len(values))
        return Ratios(Ints.of([v.p * (common // v.q) for v in values]), fmpq(1, common))

    @staticmethod
    def of_floats(values: Array) -> Ratios:
        """From many finite doubles, each read as `read` would."""
        is_plain = are_plain(values)
        plain, others = values[is_plain].tolist(), values[~is_plain].tolist()
        # A plain one is above 1e-7 and has at most 17 digits, so 24 places hold it.
        decimals = [int(Decimal(repr(x)).scaleb(24, _EXACT)) for x in plain]
        parts = [
            Ratios(Ints.of(decimals), fmpq(1, 10**24)),
            Ratios.of([read("f", x) for x in others]),
        ]
        return Ratios.joined(parts).take(np.argsort(~is_plain, kind="stable").argsort())

    @property
    def shape(self) -> tuple[int, ...]:
        if not self.bottoms:
            return self.top.shape
        return np.broadcast_shapes(*(part.shape for part in (self.top, *self.bottoms)))

    def rearranged(self, how: Callable[[Array], Array]) -> Ratios:
        """Index, reshape or repeat the entries."""
        if not self.bottoms:
            return Ratios(self.top.moved(how(self.top.array)), self.scale)
        shape = self.shape
        top, *bottoms = (
            part.moved(how(np.broadcast_to(part.array, shape)))
            for part in (self.top, *self.bottoms)
        )
        return Ratios(top, self.scale, tuple(bottoms))

    def __getitem__(self, index: Any) -> Ratios:
        return self.rearranged(lambda array: array[index])

    def take(self, indices: Array) -> Ratios:
        """Entries of a flat array, or else rows."""
        return self[indices] if self.bottoms else Ratios(self.top.take(indices), self.scale)

    @staticmethod
    def joined(parts: Sequence[Ratios]) -> Ratios:
        """All their entries, flat. Each must share one denominator."""
        joined, *rest = [Ratios(part.top.flat(), part.scale) for part in parts]
        for part in rest:
            joined = joined._with(part, lambda left, right: left.followed_by(right))
        return joined

    def columns(self) -> list[list[fmpq]]:
        return list(map(list, zip(*self.tolist(), strict=True)))

    def reshape(self, *shape: int) -> Ratios:
        return self.rearranged(lambda array: array.reshape(shape))

    def tolist(self) -> Any:
        """The entries as nested lists of `fmpq`."""
        bottom = reduce(operator.mul, self.bottoms, _UNIT)
        spend(10 + math.prod(self.shape) * (1.5 + 10 * cost_of_number(self.scale.height_bits())))
        entry = np.frompyfunc(lambda above, below: self.scale * fmpq(above, below), 2, 1)
        return entry(self.top.array, bottom.array).tolist()

    def item(self, index: int = 0) -> fmpq:
        value: fmpq = self[index : index + 1].tolist()[0]
        return value

    def _aligned(self, other: Any) -> tuple[Ints, Ints, fmpq, Bottoms]:
        """Both numerators over one scale and denominator, and those."""
        other = _ratios(other)
        quotient, bottoms = self.scale / other.scale, self.bottoms
        left, right = self.top.times(above := quotient.p), other.top.times(quotient.q)
        if bottoms or other.bottoms:
            mine, theirs = _without(bottoms, other.bottoms), _without(other.bottoms, bottoms)
            left, right, bottoms = _times(left, theirs), _times(right, mine), bottoms + theirs
        return left, right, self.scale / above, bottoms

    def _with(self, other: Any, operation: Callable[[Ints, Ints], Ints]) -> Ratios:
        left, right, scale, bottoms = self._aligned(other)
        return Ratios(operation(left, right), scale, bottoms)

    def _compare(self, other: Any, relation: Callable[[Array, Array], Array]) -> Array:
        left, right, _, _ = self._aligned(other)
        return left.compare(right, relation)

    def __add__(self, other: Any) -> Ratios:
        return self._with(other, operator.add)

    def __sub__(self, other: Any) -> Ratios:
        return self._with(other, operator.sub)

    def __rsub__(self, other: Any) -> Ratios:
        return _ratios(other) - self

    def maximum(self, other: Any) -> Ratios:
        return self._with(other, lambda left, right: left.maximum(right))

    def __gt__(self, other: Any) -> Array:
        return self._compare(other, np.greater)

    def __lt__(self, other: Any) -> Array:
        return self._compare(other, np.less)

    def __mul__(self, other: Any) -> Ratios:
        if isinstance(other, Ratios):
            bottoms = self.bottoms + other.bottoms
            return Ratios(self.top * other.top, self.scale * other.scale, bottoms)
        factor = other if type(other) is fmpq else read("factor", other)
        if factor.p > 0:
            return Ratios(self.top, self.scale * factor, self.bottoms)
        top = self.top.times(fmpz(-1 if factor else 0))
        return Ratios(top, self.scale * (-factor or _ONE), self.bottoms)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Ratios:
        if not isinstance(other, Ratios):
            return self * (1 / read("divisor", other))
        top, divisor = _times(self.top, _without(other.bottoms, self.bottoms)), other.top
        if divisor.array.min(initial=1) <= 0:
            if not divisor.array.all():
                raise ZeroDivisionError("an entry of the divisor is zero")
            signs = Ints.of(np.where(divisor.array < 0, -1, 1))
            top, divisor = top * signs, divisor * signs
        bottoms = (*_without(self.bottoms, other.bottoms), divisor)
        return Ratios(top, self.scale / other.scale, bottoms)

    def __rtruediv__(self, other: Any) -> Ratios:
        return _ratios(other) / self

    def __neg__(self) -> Ratios:
        return self * -1

    def _along_first_axis(self) -> Ratios:
        """The same entries, with denominators that do not vary along the first axis."""
        for bottom in self.bottoms:
            if len(bottom.shape) >= len(self.top.shape):
                return self.shared()
        return self

    def sum(self) -> Ratios:
        x = self._along_first_axis()
        return Ratios(x.top.sum(), x.scale, x.bottoms)

    def max(self) -> Ratios:
        x = self._along_first_axis()
        return Ratios(x.top.max(), x.scale, x.bottoms)

    def cumsum(self) -> Ratios:
        x = self._along_first_axis()
        return Ratios(x.top.summed(len(x.top.array), lambda a: a.cumsum(0)), x.scale, x.bottoms)

    def floor(self) -> Ints:
        return self.top.times(self.scale.p) // _times(_UNIT.times(self.scale.q), self.bottoms)

    def shared(self) -> Ratios:
        """The same entries over one denominator. A common factor is taken out only where they
        telescope: elsewhere it is small, and the greatest common divisors cost most of the time.
        """
        top, scale = self.top, self.scale
        if self.bottoms:
            bottom = reduce(operator.mul, self.bottoms)
            # Where the entries telescope, the factor that clears the first clears them all.
            first = fmpq(fmpz(_first(top)), fmpz(_first(bottom))).q
            top, scale = top.times(first), scale / first
            quotient, rest = top.divmod(bottom)
            if rest.any():
                spend(
                    rest.size
                    * (2 + 10 * cost_of_number(bottom.bound.bit_length() + top.bound.bit_length()))
                )
                pairs = np.broadcast(rest, bottom.array)
                lowest = {fmpq(fmpz(_plain(r)), fmpz(_plain(b))).q for r, b in pairs}
                more = common_denominator(lowest, rest.size)
                return Ratios((top.times(more) // bottom).measured(), scale / more)
            top = quotient
        content = _gcd(top)
        if content > 1:
            top, scale = top // Ints.of([content]), scale * content
        return Ratios(top.measured(), scale)


def _plain(entry: Any) -> Any:
    return int(entry) if isinstance(entry, np.integer) else entry


def _first(ints: Ints) -> Any:
    return _plain(ints.array.flat[0])


def _gcd(ints: Ints) -> fmpz:
    if ints.tier == MACHINE:
        return fmpz(int(np.gcd.reduce(ints.array, axis=None)))
    common = fmpz(0)
    for entry in ints.array.flat:
        common = common.gcd(entry)
        if common == 1:
            break
    return common


def _ratios(value: Any) -> Ratios:
    return value if isinstance(value, Ratios) else Ratios(_UNIT) * value


def is_enclosed(layer: object) -> bool:
    """Whether it holds rounded numbers, whose length stays the same."""
    return getattr(layer, "is_enclosed", False)


def geometric(ratio: Any, terms: int) -> tuple[Any, Any]:
    """The sum of the first powers of a number, a symbol or an array, and the power after those."""
    if is_unknown(terms):
        series, power = cast(Any, terms).geometric(ratio)
        return series, power
    if not is_enclosed(ratio):
        enforce(
            "digits", terms * 3 // 10, f"A series of {terms:,} terms", f"cut sooner, or {ENCLOSE}"
        )
    if hasattr(ratio, "shared") and terms > 16:  # else each term keeps its own list of divisors
        ratio = ratio.shared()
    total, power = 0, 1
    for bit in f"{terms:b}".lstrip("0"):
        total, power = total + total * power, power * power
        if bit == "1":
            total, power = total + power, power * ratio
    return total, power
