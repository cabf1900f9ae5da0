"""A layer of numbers that do their own arithmetic: FLINT's balls, or functions of p."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from flint import arb

from exact.arithmetic.enclosure import Enclosure
from exact.arithmetic.integers import Array
from exact.arithmetic.ratios import Ratios
from exact.meter import spend
from exact.numbers import read

_larger: Any = np.frompyfunc(lambda a, b: a.max(b), 2, 1)


def _entries(value: Any) -> Array:
    if isinstance(value, Boxed):
        return value.array
    if isinstance(value, Ratios):
        return np.array(value.tolist(), object)
    return np.array(value if hasattr(value, "pieces") else read("a rule's number", value), object)


def _operation(
    on_arrays: Callable[[Array, Array], Array], *, reflected: bool = False
) -> Callable[[Boxed, object], Boxed]:
    def method(self: Boxed, other: object) -> Boxed:
        spend(5 + 2 * self.array.size)
        mine, theirs = self.array, _entries(other)
        return Boxed(on_arrays(theirs, mine) if reflected else on_arrays(mine, theirs))

    return method


class Boxed:
    """It has the operations of `Ratios`, so the same rules run on it."""

    __slots__ = ("array",)
    __array_ufunc__ = None

    def __init__(self, array: Array) -> None:
        self.array = array

    @staticmethod
    def of(ratios: Ratios, kind: Callable[[Any], object]) -> Boxed:
        return Boxed(np.frompyfunc(kind, 1, 1)(_entries(ratios)))

    @property
    def is_enclosed(self) -> bool:
        return isinstance(self.array.flat[0], arb)

    @staticmethod
    def enclosing(values: Array) -> Boxed:
        return Boxed(np.asarray(np.frompyfunc(Enclosure.ball, 1, 1)(values)))

    def enclosures(self) -> Array:
        found: Array = np.frompyfunc(Enclosure.of, 1, 1)(self.array)
        return found

    def item(self, index: int = 0) -> Any:
        entry = self.array[index]
        return Enclosure.of(entry) if isinstance(entry, arb) else entry

    def through(self, rule: Callable[[Boxed], Boxed]) -> Boxed:
        return rule(self)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    def __getitem__(self, index: Any) -> Boxed:
        return Boxed(self.array[index])

    def take(self, indices: Array) -> Boxed:
        return Boxed(self.array.take(indices, 0))

    def reshape(self, *shape: int) -> Boxed:
        return Boxed(self.array.reshape(shape))

    @staticmethod
    def joined(parts: Sequence[Boxed]) -> Boxed:
        return Boxed(np.concatenate([part.array.ravel() for part in parts]))

    @staticmethod
    def side_by_side(parts: Sequence[Boxed]) -> Boxed:
        return Boxed(np.concatenate([part.array for part in parts], axis=-1))

    def shared(self) -> Boxed:
        return self

    __add__ = __radd__ = _operation(operator.add)
    __mul__ = __rmul__ = _operation(operator.mul)
    __sub__, __rsub__ = _operation(operator.sub), _operation(operator.sub, reflected=True)
    __truediv__ = _operation(operator.truediv)
    __rtruediv__ = _operation(operator.truediv, reflected=True)
    maximum = _operation(_larger)

    def __neg__(self) -> Boxed:
        return Boxed(-self.array)

    def sum(self) -> Boxed:
        return Boxed(reduce(operator.add, self.array))

    def mean_under(self, chances: Boxed) -> Boxed:
        return (self * chances).sum()

    def sums(self, starts: Array) -> Boxed:
        return Boxed(np.add.reduceat(self.array, starts))

    def max(self) -> Boxed:
        return Boxed(reduce(_larger, self.array))
