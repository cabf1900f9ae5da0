"""Arrays of integers that cannot overflow.

Each array carries a proven bound on its entries. The bound picks the cheapest safe type for a
result, and gives its size, before the result is computed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from exact.limits import ENCLOSE, enforce
from exact.meter import cost_of_number, spend

Array: TypeAlias = NDArray[Any]

MACHINE, PYTHON, FLINT = range(3)  # int64, then Python's int, then FLINT's fmpz
MACHINE_BITS = 63
PYTHON_BITS = 768  # about where FLINT's speed starts to repay its overhead

_ONE = fmpz(1)
_LIVE_ARRAYS = 4  # a step of a pass holds about this many arrays of one size
_INSTEAD = f"use fewer blocks or shorter numbers, or {ENCLOSE}"
_to_flint: Callable[[Array], Array] = np.frompyfunc(fmpz, 1, 1)
_divmod: Any = np.frompyfunc(divmod, 2, 2)


def tier_for(bound: fmpz) -> int:
    bits = bound.bit_length()
    return MACHINE if bits <= MACHINE_BITS else PYTHON if bits <= PYTHON_BITS else FLINT


def _bytes(size: int, bound: fmpz, tier: int) -> int:
    return size * (8 if tier == MACHINE else 48 + bound.bit_length() // 8)


def admit(size: int, bound: fmpz, tier: int) -> int:
    """The tier for `size` integers up to `bound`, if the limits allow them."""
    tier, bits = max(tier, tier_for(bound)), bound.bit_length()
    spend(6 + size * (0.003 if tier == MACHINE else 0.08 + cost_of_number(bits) / 4))
    if tier == FLINT:
        enforce("digits", bits * 3 // 10, "An exact number on the way", _INSTEAD)
    if size * (bits + 384) > 2**21:
        enforce("memory", _LIVE_ARRAYS * _bytes(size, bound, tier), "One exact step", _INSTEAD)
    return tier


class Ints:
    __slots__ = ("array", "bound", "tier")

    def __init__(self, array: Array, bound: fmpz, tier: int) -> None:
        self.array, self.bound, self.tier = array, bound, tier

    @staticmethod
    def of(values: Sequence[int | fmpz] | Array) -> Ints:
        """From a flat list of any integers, or from an array of machine integers or Booleans."""
        if isinstance(values, np.ndarray):
            return Ints(values.astype(np.int64, copy=False), _ONE, MACHINE).measured()
        bound = fmpz(max(1, int(max(values, default=0)), -int(min(values, default=0))))
        tier = admit(len(values), bound, MACHINE)
        entries = [fmpz(v) for v in values] if tier == FLINT else [int(v) for v in values]
        return Ints(np.array(entries, np.int64 if tier == MACHINE else object), bound, tier)

    def measured(self) -> Ints:
        """The same entries with the least bound."""
        largest = max(int(self.array.max(initial=1)), -int(self.array.min(initial=0)))
        return Ints(self.array, fmpz(largest), self.tier)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def nbytes(self) -> int:
        return _bytes(self.array.size, self.bound, self.tier)

    def at(self, tier: int) -> Array:
        if tier == self.tier:
            return self.array
        widened: Array = self.array.astype(object, copy=False)
        return widened if tier == PYTHON else _to_flint(widened)

    def moved(self, array: Array) -> Ints:
        """An array made of this one's entries."""
        return Ints(array, self.bound, self.tier)

    def take(self, indices: Array) -> Ints:
        """Entries of a flat array, or else rows."""
        return self.moved(self.array.take(indices, axis=0))

    def flat(self) -> Ints:
        return self.moved(self.array.ravel())

    def followed_by(self, other: Ints) -> Ints:
        """Two flat arrays as one."""
        tier = max(self.tier, other.tier)
        return Ints(
            np.concatenate([self.at(tier), other.at(tier)]), max(self.bound, other.bound), tier
        )

    def _with(self, other: Ints, operation: Callable[[Array, Array], Array], bound: fmpz) -> Ints:
        size = np.broadcast(self.array, other.array).size
        tier = admit(size, bound, max(self.tier, other.tier))
        return Ints(operation(self.at(tier), other.at(tier)), bound, tier)

    def __add__(self, other: Ints) -> Ints:
        return self._with(other, np.add, self.bound + other.bound)

    def __sub__(self, other: Ints) -> Ints:
        return self._with(other, np.subtract, self.bound + other.bound)

    def __mul__(self, other: Ints) -> Ints:
        return self._with(other, np.multiply, self.bound * other.bound)

    def __floordiv__(self, other: Ints) -> Ints:
        return self._with(other, np.floor_divide, max(self.bound, other.bound))

    def maximum(self, other: Ints) -> Ints:
        return self._with(other, np.maximum, max(self.bound, other.bound))

    def compare(self, other: Ints, relation: Callable[[Array, Array], Array]) -> Array:
        tier = max(self.tier, other.tier)
        return relation(self.at(tier), other.at(tier))

    def divmod(self, other: Ints) -> tuple[Ints, Array]:
        tier = max(self.tier, other.tier)
        divide: Any = np.divmod if tier == MACHINE else _divmod
        quotient, rest = divide(self.at(tier), other.at(tier))
        return Ints(quotient, self.bound, tier), rest

    def times(self, factor: fmpz) -> Ints:
        if factor == 1:
            return self
        bound = self.bound * max(_ONE, abs(factor))
        tier = admit(self.array.size, bound, self.tier)
        scalar = np.array(factor, object) if tier == FLINT else int(factor)
        return Ints(self.at(tier) * scalar, bound, tier)

    def summed(self, terms: int, add_up: Callable[[Array], Array]) -> Ints:
        """Apply `add_up`, each of whose results is a sum of at most `terms` entries."""
        bound = self.bound * max(terms, 1)
        tier = max(self.tier, tier_for(bound))
        return Ints(add_up(self.at(tier)), bound, tier)

    def sum(self) -> Ints:
        flat = self.array.ndim == 1
        return self.summed(len(self.array), lambda array: np.asarray(array.sum(0, keepdims=flat)))

    def max(self) -> Ints:
        return self.moved(np.maximum.reduce(self.array, 0))
