"""The mass of the points near a region, by whichever method costs least."""

from __future__ import annotations

import numpy as np
from flint import fmpq

from exact.cube import packed, zeros
from exact.cube.balls import nearest
from exact.cube.bits import BitDistribution, ProductBits, support_of
from exact.cube.concepts import Region
from exact.limits import TooLarge


def mass_near(
    distribution: BitDistribution, region: Region, radius: int, among: Region | None = None
) -> fmpq:
    """Pr[x is within the radius of the region, and lies in `among` if that is given]."""
    if isinstance(distribution, ProductBits):
        return _under_product(distribution, region, radius, among)
    points, weights = support_of(distribution), np.array(distribution.weights, object)
    if among is not None:  # it is asked about the support alone
        inside = among.holds(points)
        points, weights = points[inside], weights[inside]
    if _cube_is_cheaper(region, len(points), radius):
        near, numbers = packed.dilate(region.words(), radius).view(np.uint8), packed.numbers(points)
        is_near = near[numbers >> 3] >> (numbers & 7) & 1 == 1
    else:
        is_near = nearest(region, points, radius)[0]
    return fmpq(sum(weights[is_near].tolist()), distribution.total)


def _under_product(bits: ProductBits, region: Region, radius: int, among: Region | None) -> fmpq:
    concepts = [*region.concepts, *(among.concepts if among else ())]
    if len(concepts) == 2 and all(concept.variables is not None for concept in concepts):
        h, c = (frozenset(concept.variables or ()) for concept in concepts)
        if among is None:
            return zeros.near_difference(h, c, bits.ones, radius)
        return zeros.near_value(h, not region.other, c, not among.other, bits.ones, radius)
    if bits.support_size < 2 ** (len(bits.ones) - 10):
        return mass_near(bits.distribution(), region, radius, among)
    for concept in concepts:
        concept.admit()
    near = packed.dilate(region.words(), radius)
    return packed.mass(near if among is None else near & among.words(), bits.ones)


def _cube_is_cheaper(region: Region, points: int, radius: int) -> bool:
    if region.is_of_conjunctions:
        return False
    try:
        for concept in region.concepts:
            concept.admit()
    except TooLarge:
        return False
    n, lookups = region.concept.n, 1 if any(c.is_black_box for c in region.concepts) else 100
    return bool(1 << n <= lookups * points * packed.ball_size(n, radius))
