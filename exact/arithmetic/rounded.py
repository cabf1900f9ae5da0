"""A layer of numbers as floats, with one bound on how far any of them is from the exact value.

Why the bound holds. IEEE arithmetic rounds each +, -, * and / by at most 2^-53 of the result, or
by 2^-1075 where it underflows. `size` bounds every entry, so one operation adds at most
`_UNIT * size + _TINY`, beside what it makes of its operands' errors. The bounds are floats too:
each comes from a few operations on numbers that are not negative, and `_UP` outweighs their
rounding. An overflow makes a bound infinite, and then there is no enclosure.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from flint import fmpq

from exact.arithmetic.certified import Undecided
from exact.arithmetic.enclosure import Enclosure
from exact.arithmetic.integers import MACHINE, Array
from exact.arithmetic.ratios import Ratios
from exact.numbers import read

_UNIT, _TINY, _UP = 2.0**-53, 2.0**-1000, 1 + 2.0**-48
_TWO_UNITS = 2 * _UNIT

# The same few weights come in every layer. Each is kept here, so no other value can get its id.
_recent: dict[int, tuple[object, Rounded]] = {}


def _nearest(value: fmpq) -> float:
    """Python divides integers with one rounding."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        raise Undecided("a number is too large for a float") from None


def _made(array: Any, size: float, carried: float, roundings: int = 1) -> Rounded:
    """The result of some operations in a row, which carried this much error over."""
    size = size * (_UP + roundings * _TWO_UNITS) + _TINY
    return Rounded(array, size, (carried + roundings * (_UNIT * size + _TINY)) * _UP)


class Rounded:
    """It has the operations of `Ratios`, so the same rules run on it."""

    __slots__ = ("array", "error", "size")
    __array_ufunc__ = None
    is_enclosed = True

    def __init__(self, array: Any, size: float, error: float) -> None:
        self.array, self.size, self.error = array, size, error

    @staticmethod
    def of(value: Any) -> Rounded:
        """From exact ratios, or from one number."""
        if type(value) is Rounded:
            return value
        if (known := _recent.get(id(value))) is not None:
            return known[1]
        if len(_recent) > 64:
            _recent.clear()
        found = Rounded._converted(value)
        if type(value) is fmpq or (isinstance(value, Ratios) and math.prod(value.shape) <= 64):
            _recent[id(value)] = value, found
        return found

    @staticmethod
    def _converted(value: Any) -> Rounded:
        if not isinstance(value, Ratios):
            number = _nearest(read("a rule's number", value))
            return _made(number, abs(number), 0)
        if value.top.tier == MACHINE and not value.bottoms and value.scale.height_bits() < 900:
            array = value.top.array * _nearest(value.scale)
        else:
            array = np.vectorize(_nearest, [float])(np.array(value.tolist(), object))
        return _made(array, float(abs(array).max(initial=0)), 0, roundings=3)

    @staticmethod
    def enclosing(values: Array) -> Rounded:
        """From an array of enclosures."""
        middles = np.vectorize(lambda x: _nearest((x.ends[0] + x.ends[1]) / 2), [float])(values)
        radius = _nearest(max(x.ends[1] - x.ends[0] for x in values.flat) / 2)
        return _made(middles, float(abs(middles).max()), radius)

    def enclosures(self) -> Array:
        if not math.isfinite(self.error + self.size):
            raise Undecided("an enclosure has grown without bound")
        error = fmpq(*self.error.as_integer_ratio())

        def around(entry: float) -> Enclosure:
            middle = fmpq(*entry.as_integer_ratio())
            return Enclosure(middle - error, middle + error)

        found: Array = np.frompyfunc(around, 1, 1)(self.array)
        return found

    def item(self, index: int = 0) -> Enclosure:
        found: Enclosure = self[index : index + 1].enclosures()[0]
        return found

    def through(self, rule: Callable[[Rounded], Rounded]) -> Rounded:
        """`rule(self)`, for a rule of weighted means and maxima.

        Done exactly, such a rule moves no further than its input does, and stays within its range.
        So the error so far is added once, where each operation's own bound would compound it.
        """
        found = rule(Rounded(self.array, self.size, 0.0))
        size = min(found.size, (self.size + found.error) * _UP)
        return Rounded(found.array, size, (self.error + found.error) * _UP)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.array.shape)

    def __getitem__(self, index: Any) -> Rounded:
        return Rounded(self.array[index], self.size, self.error)

    def take(self, indices: Array) -> Rounded:
        return Rounded(self.array.take(indices, 0), self.size, self.error)

    @staticmethod
    def joined(parts: Sequence[Rounded]) -> Rounded:
        if len(parts) == 1:
            return Rounded(parts[0].array.ravel(), parts[0].size, parts[0].error)
        return Rounded.side_by_side([Rounded.joined([part]) for part in parts])

    @staticmethod
    def side_by_side(parts: Sequence[Rounded]) -> Rounded:
        array = np.concatenate([part.array for part in parts], axis=-1)
        return Rounded(array, max(x.size for x in parts), max(x.error for x in parts))

    def shared(self) -> Rounded:
        """The same, with the least `size`."""
        return Rounded(self.array, float(np.abs(self.array).max(initial=0)), self.error)

    def __add__(self, other: Any) -> Rounded:
        other = Rounded.of(other)
        return _made(self.array + other.array, self.size + other.size, self.error + other.error)

    def __sub__(self, other: Any) -> Rounded:
        other = Rounded.of(other)
        return _made(self.array - other.array, self.size + other.size, self.error + other.error)

    def __rsub__(self, other: Any) -> Rounded:
        return Rounded.of(other) - self

    def __neg__(self) -> Rounded:
        return Rounded(-self.array, self.size, self.error)

    def __mul__(self, other: Any) -> Rounded:
        a, b = self, Rounded.of(other)
        if a.size * b.size > 64:  # a bound that is loose would grow with each product
            a, b = a.shared(), b.shared()
        carried = a.size * b.error + b.size * a.error + a.error * b.error
        return _made(a.array * b.array, a.size * b.size, carried)

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Rounded:
        """With A and B exact, A/B - a/b is (A - a - (a/b)(B - b)) / B."""
        b = Rounded.of(other)
        if not (least := float(np.abs(b.array).min(initial=math.inf))) > 2 * b.error:
            raise Undecided("a divisor cannot be told from 0")
        size = self.size / least
        return _made(self.array / b.array, size, (self.error + size * b.error) / (least - b.error))

    def __rtruediv__(self, other: Any) -> Rounded:
        return Rounded.of(other) / self

    def sum(self) -> Rounded:
        count = len(self.array)
        total = self.array[0] + self.array[1] if count == 2 else self.array.sum(0)
        return _made(total, count * self.size, count * self.error, count - 1)

    def mean_under(self, chances: Rounded) -> Rounded:
        """Of each column, under chances whose exact values add up to 1.

        It is taken as the first entry plus the mean of the differences from that. So the chances'
        error counts only as much as the entries differ.
        """
        count, differences = len(self.array), self.array[1:] - self.array[0]
        spread = (count - 1) * float(abs(differences).max(initial=0)) * _UP
        differences *= chances.array[1:]
        mean = self.array[0] + (differences[0] if count == 2 else differences.sum(0))
        carried = self.error + spread * (chances.error + _UNIT * (chances.size + chances.error))
        local = _made(mean, self.size + spread * chances.size, carried, roundings=count)
        return Rounded(mean, min(local.size, (self.size + local.error) * _UP), local.error)

    def sums(self, starts: Array) -> Rounded:
        """Of each run of a flat array."""
        count = int(np.diff(starts, append=len(self.array)).max())
        total = np.add.reduceat(self.array, starts)
        return _made(total, count * self.size, count * self.error, count - 1)

    def max(self) -> Rounded:
        rows = self.array
        largest = np.maximum(rows[0], rows[1]) if len(rows) == 2 else rows.max(0)
        return Rounded(largest, self.size, self.error)

    def maximum(self, other: Rounded) -> Rounded:
        size, error = max(self.size, other.size), max(self.error, other.error)
        return Rounded(np.maximum(self.array, other.array), size, error)

    def moved_by(self, distance: float, array: Array) -> Rounded:
        """Some of its entries, each of which now stands for others up to this far from it."""
        return Rounded(array, self.size, (self.error + distance) * _UP)
