"""The cube by brute force, as the other side of the engine's answers."""

from __future__ import annotations

from itertools import combinations, product
from typing import Any

from exact import size_power, spend
from exact.cube import BitDistribution, Point
from properties import strategies
from reference import Distribution, MonotoneConjunction, ProductBits


def cube(n: int) -> list[tuple[int, ...]]:
    spend(size_power(2, n))
    return list(product((0, 1), repeat=n))


def at(concept: Any, x: tuple[int, ...]) -> bool:
    spend(2)
    return bool(concept(x) if callable(concept) else concept[x])


def distance(x: tuple[int, ...], z: tuple[int, ...]) -> int:
    spend(2)
    return sum(a != b for a, b in zip(x, z, strict=True))


def points(D: BitDistribution) -> Distribution:
    law: Distribution = D.distribution() if isinstance(D, ProductBits) else D
    return law


def ball(x: Point, rho: int) -> list[Point]:
    spend(3 * size_power(len(x), rho))
    flips = (bits for r in range(rho + 1) for bits in combinations(range(len(x)), r))
    return [tuple(bit ^ (j in bits) for j, bit in enumerate(x)) for bits in flips]


FULL = strategies.dimensions().flatmap(lambda n: strategies.bit_distributions(n, full_support=True))


def uniform(n: int) -> ProductBits:
    return ProductBits(["1/2"] * n)


def disjoint(length: int) -> tuple[MonotoneConjunction, MonotoneConjunction, ProductBits]:
    first, second = (MonotoneConjunction(range(j, j + length)) for j in (0, length))
    return first, second, uniform(2 * length)
