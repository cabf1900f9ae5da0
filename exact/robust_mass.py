"""The mass of the points that have an error nearby, by whichever method costs least."""

from __future__ import annotations

from itertools import compress
from typing import Any

import numpy as np
from flint import fmpq

from exact import cube, zeros
from exact.balls import nearest_errors
from exact.bits import BitDistribution, ProductBits, pointwise, support_of
from exact.concepts import Concept, MonotoneConjunction
from exact.distribution import Distribution
from exact.integers import Array
from exact.limits import TooLarge


def robust_mass(h: Any, c: Any, distribution: BitDistribution, radius: int, constant: bool) -> fmpq:
    """h is held against c at the perturbed point, or with `constant` at the original one."""
    points = np.empty(0) if isinstance(distribution, ProductBits) else support_of(distribution)
    n = len(distribution.ones) if isinstance(distribution, ProductBits) else points.shape[1]
    mine, truth = Concept("h", h, n), Concept("c", c, n)
    if isinstance(distribution, ProductBits):
        if isinstance(h, MonotoneConjunction) and isinstance(c, MonotoneConjunction):
            method = zeros.constant_in_ball if constant else zeros.exact_in_ball
            return method(h.variables, c.variables, distribution.ones, radius)
        if distribution.support_size < 2 ** (n - 10):
            return robust_mass(h, c, pointwise(distribution), radius, constant)
        mine.admit()
        truth.admit()
        return cube.mass(
            _at_risk(mine, cube.pack(truth.table()), radius, constant), distribution.ones
        )
    labels = (
        truth.on(points) if constant else truth
    )  # a constant truth is needed on the support alone
    if not _cube_is_cheaper([mine] if constant else [mine, truth], len(points), radius):
        return _weight(distribution, nearest_errors(mine, labels, points, radius)[0])
    numbers = cube.numbers(points)
    if isinstance(labels, Concept):
        table = labels.table()
    else:
        table = np.zeros(1 << n, bool)
        table[numbers] = labels
    at_risk = _at_risk(mine, cube.pack(table), radius, constant).view(np.uint8)
    return _weight(distribution, at_risk[numbers >> 3] >> (numbers & 7) & 1)


def _cube_is_cheaper(concepts: list[Concept], points: int, radius: int) -> bool:
    n = concepts[0].n
    if all(concept.variables is not None for concept in concepts):
        return False
    try:
        for concept in concepts:
            concept.admit()
    except TooLarge:
        return False
    lookups = 1 if any(concept.is_black_box for concept in concepts) else 100
    return bool(1 << n <= lookups * points * cube.ball_size(n, radius))


def _at_risk(h: Concept, truth: Array, radius: int, constant: bool) -> Array:
    mine = cube.pack(h.table())
    if not constant:
        return cube.dilate(mine ^ truth, radius)
    at_risk: Array = truth & cube.dilate(~mine, radius) | ~truth & cube.dilate(mine, radius)
    return at_risk


def _weight(distribution: Distribution, chosen: Array) -> fmpq:
    return fmpq(sum(compress(distribution.weights, chosen.tolist())), distribution.total)
