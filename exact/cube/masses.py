"""The mass of the points near a region, by whichever method costs least."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from flint import fmpq

from exact.arithmetic import Array
from exact.cube import packed
from exact.cube.bits import BitDistribution, ProductBits, support_of
from exact.cube.building import with_diagrams
from exact.cube.concepts import Region
from exact.cube.conjunctions import near_difference, near_value
from exact.cube.diagrams import Diagrams
from exact.cube.formulas import Constant
from exact.cube.nearest import Search
from exact.cube.nodes import masses
from exact.limits import TooLarge


def masses_near(
    distribution: BitDistribution, region: Region, radii: Sequence[int], among: Region | None = None
) -> list[fmpq]:
    """For each of some rising radii, Pr[x is within it of the region, and lies in `among`]."""
    if isinstance(distribution, ProductBits):
        return _under_product(distribution, region, radii, among)
    points, weights = support_of(distribution), np.array(distribution.weights, object)
    if among is not None:  # it is asked about the support alone
        inside = among.holds(points)
        points, weights = points[inside], weights[inside]
    if _cube_is_cheaper(region, len(points), radii[-1]):
        numbers, balls = packed.numbers(points), _packed_balls(region, radii)
        are_near = [ball.view(np.uint8)[numbers >> 3] >> (numbers & 7) & 1 == 1 for ball in balls]
    else:
        search = Search.of(region, points, radii[-1]).run(any_will_do=len(radii) == 1)
        are_near = [search.most <= min(radius, search.radius) for radius in radii]
    return [fmpq(sum(weights[is_near].tolist()), distribution.total) for is_near in are_near]


def _cube_is_cheaper(region: Region, points: int, radius: int) -> bool:
    if not region.fits_the_cube or region.is_of_conjunctions:
        return False
    n, are_arrays = region.concept.n, all(c.is_array or c.variables for c in region.concepts)
    if not are_arrays and (region.formula is not None or any(c.scores for c in region.concepts)):
        return False
    return 1 << n <= (100 if are_arrays else 1) * points * packed.ball_size(n, radius)


def _packed_balls(region: Region, radii: Sequence[int]) -> Iterator[Array]:
    ball, reached = region.words(), 0
    for radius in radii:
        ball, reached = packed.dilate(ball, radius - reached), radius
        yield ball


def _under_product(
    bits: ProductBits, region: Region, radii: Sequence[int], among: Region | None
) -> list[fmpq]:
    regions = [region, *([among] if among else [])]
    concepts = [concept for part in regions for concept in part.concepts]
    if len(concepts) == 2 and all(part.is_of_conjunctions for part in regions):
        h, c = (frozenset(concept.variables or ()) for concept in concepts)
        if among is None:
            return [near_difference(h, c, bits.ones, radius) for radius in radii]
        value, label = not region.other, not among.other
        return [near_value(h, value, c, label, bits.ones, radius) for radius in radii]
    has_few_points = bits.support_size < min(2 ** (len(bits.ones) - 10), 2**20)
    has_another_way = has_few_points or all(part.fits_the_cube for part in regions)
    inside = among.formula if among else Constant(True)
    if region.formula is not None and inside is not None:
        job = partial(_by_diagrams, bits, radii)
        try:
            return with_diagrams(
                [region.formula, inside], job, 2 ** len(bits.ones) if has_another_way else math.inf
            )
        except TooLarge:
            if not has_another_way:
                raise
    if has_few_points:
        return masses_near(bits.distribution(), region, radii, among)
    for concept in concepts:
        concept.admit()
    balls = _packed_balls(region, radii)
    return [packed.mass(ball & among.words() if among else ball, bits.ones) for ball in balls]


def _by_diagrams(
    bits: ProductBits, radii: Sequence[int], diagrams: Diagrams, errors: int, inside: int
) -> list[fmpq]:
    balls = diagrams.balls(errors, radii[-1])
    roots = [diagrams.joined("&", [balls[min(r, len(balls) - 1)], inside]) for r in radii]
    return masses(diagrams, roots, bits.ones)
