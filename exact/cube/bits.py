"""Points of the Boolean cube, and distributions over them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen
from flint import fmpq

from exact.arithmetic import Array
from exact.distribution import Distribution
from exact.errors import brief, listed, require_type, wrong
from exact.limits import enforce
from exact.meter import spend
from exact.numbers import Number, is_masked, rational, read, show

if TYPE_CHECKING:
    from sympy import Rational

Point = tuple[int, ...]


def _as_number(name: str, value: object) -> fmpq:
    try:
        return read(name, value)
    except ValueError:
        raise wrong(name, "bits (0 or 1)", value) from None


def as_bits(name: str, values: Any) -> Array:
    """An array of 0s and 1s as Booleans."""
    if is_masked(values):
        raise wrong(name, "bits, none of them masked", values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise wrong(name, "bits, in rows of one length", values) from None
    if array.dtype == bool:
        return array
    if array.dtype.kind not in "iufO":
        raise wrong(name, "bits (0 or 1)", values)
    if array.dtype == object:  # such as sympy's truth values, which equal no number
        array = np.asarray(np.frompyfunc(partial(_as_number, name), 1, 1)(array))
    ones: Array = np.asarray(array == 1)
    if not (is_bit := ones | (array == 0)).all():
        place = " at row {}, column {}".format(*np.argwhere(~is_bit)[0]) if array.ndim == 2 else ""
        raise ValueError(f"{wrong(name, 'bits (0 or 1)', array[~is_bit].tolist()[0])}{place}")
    return ones


def as_point(name: str, x: Any) -> Point:
    bits = as_bits(name, listed(name, x, ordered=True))
    if bits.ndim != 1:
        raise wrong(name, "a sequence of bits", x)
    return tuple(bits.view(np.uint8).tolist())


def labels_of(values: Any) -> list[Any]:
    """A frame's column labels, or a pandas Series' index. Anything else has none."""
    labels = getattr(values, "columns", values.index if hasattr(values, "iloc") else ())
    return list(listed("labels", labels))


def bit_names(name: str, values: Any) -> tuple[str, ...]:
    """The names of the bits, if they have any. Numbers out of their order could mean either."""
    labels = labels_of(values)
    if labels != list(range(len(labels))) and set(labels) == set(range(len(labels))):
        must_be = (
            "in order, or left out: pass .to_numpy(), with the bits where the model reads them"
        )
        raise wrong(f"the labels of {name}", must_be, labels)
    return tuple(labels) if all(isinstance(label, str) for label in labels) else ()


def point_numbered(number: int, n: int) -> Point:
    """The point at this place in a concept's table."""
    return tuple(number >> j & 1 for j in reversed(range(n)))


def _chances(probabilities: Iterable[Number]) -> tuple[fmpq, ...]:
    if isinstance(probabilities, str):
        raise wrong("probabilities", "a sequence with one for each bit", probabilities)
    given = listed("probabilities", probabilities, ordered=True)
    ones = tuple(read("each probability", q) for q in given)
    for q in ones:
        if not 0 <= q <= 1:
            raise wrong("each probability", "between 0 and 1", show(q))
    return ones


@frozen(repr=False, init=False)
class ProductBits:
    """Independent bits, given by each one's probability of being 1.

    >>> ProductBits(["1/3", 0.5]).distribution()[1, 0]
    1/6
    """

    ones: tuple[fmpq, ...]
    names: tuple[str, ...] = field(eq=False)

    def __init__(self, probabilities: Iterable[Number]) -> None:
        self.__attrs_init__(_chances(probabilities), bit_names("probabilities", probabilities))

    @property
    def probabilities(self) -> tuple[Rational, ...]:
        return tuple(map(rational, self.ones))

    @property
    def support_size(self) -> int:
        return 1 << sum(0 < q < 1 for q in self.ones)

    def distribution(self) -> Distribution:
        """The same distribution, point by point."""
        size = self.support_size * (300 + 16 * len(self.ones))
        enforce("memory", size, f"Listing the points of {len(self.ones)} bits", "use fewer bits")
        spend(self.support_size * (1 + len(self.ones) / 10))
        sides = [
            {bit: w for bit, w in enumerate((int(q.q - q.p), int(q.p))) if w} for q in self.ones
        ]
        weights = map(math.prod, product(*(side.values() for side in sides)))
        return Distribution.of_counts(dict(zip(product(*sides), weights, strict=True)))

    def __repr__(self) -> str:
        return f"ProductBits({brief([show(q) for q in self.ones])})"


BitDistribution = Distribution | ProductBits


def support_of(distribution: Distribution) -> Array:
    """The support as rows of bits."""
    require_type(
        "distribution", distribution, Distribution, "ProductBits, or a Distribution of tuples"
    )
    rows = as_bits("the distribution's points", distribution.support)
    if rows.ndim != 2:
        raise wrong("each of the distribution's points", "a tuple of bits", distribution.support[0])
    return rows.view(np.uint8)


def dimension(distribution: BitDistribution) -> int:
    if isinstance(distribution, ProductBits):
        return len(distribution.ones)
    return int(support_of(distribution).shape[1])


def pointwise(distribution: BitDistribution) -> Distribution:
    if isinstance(distribution, ProductBits):
        return distribution.distribution()
    support_of(distribution)
    return distribution
