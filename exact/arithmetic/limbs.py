"""Long integers as rows of machine integers, for the backward pass.

A node rule adds, compares and multiplies by short numbers. On a matrix of limbs each of these is
a few numpy calls for a whole layer, where an array of objects allocates an integer for every entry.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np
from flint import fmpz

from exact.arithmetic.integers import MACHINE, PYTHON, Array, Ints, tier_for
from exact.caching import cached

ROOM = 2**60  # the largest limb. A comparison needs the rest of the 63 bits
WIDTHS = range(32, 52)  # from 32 bits on, what a limb carries is small beside the base


class Limbs(Ints):
    """`limbs[..., j]` is a signed digit in base 2**width, and at most `most` in size.

    Carries are put off while there is room. The first limb is the highest, and stays zero so that
    a carry has somewhere to go. Whatever has no fast form here, or would overflow, is inherited,
    and works on `array`.
    """

    trend = 0  # 1 if a flat array is known never to fall, and -1 if never to rise

    def __init__(self, limbs: Array, width: int, most: int) -> None:
        self.limbs, self.width, self.most = limbs, width, most

    @staticmethod
    def split(ints: Ints, width: int) -> Limbs:
        count = ints.bound.bit_length() // width + 2
        limbs, rest = np.empty((*ints.shape, count), np.int64), ints.array
        for j in range(count - 1, 0, -1):
            limbs[..., j], rest = rest & (2**width - 1), rest >> width
        limbs[..., 0] = rest
        return Limbs(limbs, width, 2**width).carried()

    @cached
    def array(self) -> Array:
        parts, width = np.moveaxis(self.limbs, -1, 0)[::-1].astype(object), self.width
        while len(parts) > 1:
            parts[:-1:2] += parts[1::2] << width
            parts, width = parts[::2], 2 * width
        return Ints(parts[0], self.bound, PYTHON).at(self.tier)

    @property
    def bound(self) -> fmpz:  # type: ignore[override]
        bound: fmpz = fmpz(2 * self.most) << self.width * (self.limbs.shape[-1] - 2)
        return bound

    @property
    def tier(self) -> int:  # type: ignore[override]
        return max(PYTHON, tier_for(self.bound))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.limbs.shape[:-1]

    def carried(self) -> Limbs:
        """The same numbers, with each limb's excess over half the base moved to the one before."""
        half = 2 ** (self.width - 1)
        limbs = np.add(self.limbs, half, order="C")
        excess = limbs >> self.width
        limbs &= 2 * half - 1
        limbs.ravel()[:-1] += excess.ravel()[1:]  # no row's first limb has any
        limbs -= half
        if np.count_nonzero(limbs[..., 0]):
            limbs = np.concatenate([np.zeros_like(limbs[..., :1]), limbs], axis=-1)
        return Limbs(limbs, self.width, half + (self.most >> self.width) + 1)

    @cached
    def ranking(self) -> tuple[Array, Array]:
        """The indices of a flat array by rising value, and each entry's place among those."""
        unique, half = self.carried(), 2 ** (self.width - 1)
        while unique.limbs.min() < -half or unique.limbs.max() >= half:
            unique = unique.carried()
        words = (unique.limbs + half).astype(">u8")  # whose bytes sort as the numbers do
        order = _as_items(words).ravel().argsort(kind="stable")
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order))
        return order, ranks

    def take(self, indices: Array) -> Ints:
        if self.limbs.ndim == 2:
            return _Taken(self, indices)
        return Limbs(self.limbs.take(indices, axis=0), self.width, self.most)

    def flat(self) -> Ints:
        return Limbs(self.limbs.reshape(-1, self.limbs.shape[-1]), self.width, self.most)

    def followed_by(self, other: Ints) -> Ints:
        if like := self._alike(other):
            limbs = np.concatenate([self.limbs, like.limbs])
            return Limbs(limbs, self.width, max(self.most, like.most))
        return super().followed_by(other)

    def _alike(self, other: Ints) -> Limbs | None:
        if isinstance(other, Limbs) and other.width == self.width:
            return other if other.limbs.shape[-1] == self.limbs.shape[-1] else None
        return None

    def __add__(self, other: Ints) -> Ints:
        if (like := self._alike(other)) and (most := self.most + like.most) <= ROOM:
            return Limbs(self.limbs + like.limbs, self.width, most)
        return super().__add__(other)

    def __sub__(self, other: Ints) -> Ints:
        if (like := self._alike(other)) and (most := self.most + like.most) <= ROOM:
            return Limbs(self.limbs - like.limbs, self.width, most)
        return super().__sub__(other)

    def __mul__(self, other: Ints) -> Ints:
        if other.tier == MACHINE and (most := self.most * int(other.bound)) <= ROOM:
            limbs = np.multiply(self.limbs, other.array[..., None], order="C")
            return Limbs(limbs, self.width, most)
        return super().__mul__(other)

    def times(self, factor: fmpz) -> Ints:
        if (short := int(factor)) == 1:
            return self
        if (most := self.most * (abs(short) or 1)) <= ROOM:
            return Limbs(self.limbs * short, self.width, most)
        return super().times(factor)

    def sum(self) -> Ints:
        if self.limbs.ndim > 2 and (most := self.most * len(self.limbs)) <= ROOM:
            return Limbs(reduce(np.add, self.limbs), self.width, most)
        return super().sum()

    def compare(self, other: Ints, relation: Callable[[Array, Array], Array]) -> Array:
        if like := self._alike(other):
            return relation(self._signs(self.limbs - like.limbs), np.zeros((), np.int64))
        return super().compare(other, relation)

    def maximum(self, other: Ints) -> Ints:
        if like := self._alike(other):
            most = max(self.most, like.most)
            return Limbs(self._larger(self.limbs, like.limbs), self.width, most)
        return super().maximum(other)

    def max(self) -> Ints:
        rows = self.limbs
        while (count := len(rows)) > 1:
            rows = self._larger(rows[: (count + 1) // 2], rows[count // 2 :])
        return Limbs(rows[0], self.width, self.most)

    def _larger(self, these: Array, those: Array) -> Array:
        keep = self._signs(these - those)[..., None] > 0
        return np.where(keep, _as_items(these), _as_items(those)).view(np.int64)

    def _signs(self, difference: Array) -> Array:
        """For each row of limbs, a short number with its sign. Two limbs nearly always decide."""
        small = 4 * ROOM >> self.width  # more than the limbs after any one add up to, in its units
        first, places = _leading(difference)
        signs: Array = np.minimum(np.maximum(difference.take(places), -small), small) << self.width
        signs += difference.take(places + 1, mode="wrap")  # past a row's end lies a zero
        if np.count_nonzero(unsure := (abs(signs) <= small) & (first > 0)):
            carried = Limbs(difference[unsure], self.width, 2 * ROOM).carried().limbs
            signs[unsure] = carried.take(_leading(carried)[1])
        return signs


class _Taken(Limbs):
    """Entries of a flat array, not yet copied. Their maxima can be found from its order."""

    def __init__(self, source: Limbs, indices: Array) -> None:
        self.source, self.indices = source, indices
        self.width, self.most = source.width, source.most
        self._limbs: Array | None = None

    @property
    def limbs(self) -> Array:  # type: ignore[override]
        if self._limbs is None:
            self._limbs = self.source.limbs.take(self.indices, axis=0)
        return self._limbs

    def take(self, indices: Array) -> Ints:
        return _Taken(self.source, self.indices.take(indices, axis=0))

    def _worth_sorting(self) -> bool:
        """Sorting takes log2(entries) comparisons an entry, but they cost half as much."""
        entries = len(self.source.limbs)
        return 2 * self.indices.size >= entries * entries.bit_length()

    def max(self) -> Ints:
        if trend := self.source.trend:
            return _Taken(
                self.source, reduce(np.maximum if trend > 0 else np.minimum, self.indices)
            )
        if not self._worth_sorting():
            return super().max()
        order, ranks = self.source.ranking
        return _Taken(self.source, order.take(ranks.take(self.indices).max(0)))

    def maximum(self, other: Ints) -> Ints:
        if isinstance(other, _Taken) and other.source is self.source and self._worth_sorting():
            order, ranks = self.source.ranking
            larger = np.maximum(ranks.take(self.indices), ranks.take(other.indices))
            return _Taken(self.source, order.take(larger))
        return super().maximum(other)


def _as_items(limbs: Array) -> Array:
    return limbs.view(f"V{8 * limbs.shape[-1]}")


def _leading(limbs: Array) -> tuple[Array, Array]:
    """Where each row's first limb other than zero is: in the row, and in the flat array."""
    first = (limbs != 0).argmax(-1)
    return first, first + np.arange(0, limbs.size, limbs.shape[-1]).reshape(first.shape)
