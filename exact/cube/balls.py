"""For each of some points, the nearest point of a region."""

from __future__ import annotations

import math

import numpy as np

from exact.arithmetic import Array
from exact.cube import packed
from exact.cube.bits import Point
from exact.cube.concepts import BATCH_BITS, Concept, Region
from exact.limits import enforce, track
from exact.meter import spend

_CHEAP = 100_000  # points tried before the whole search is held against the limit


def nearest_point(region: Region, x: Point, radius: int) -> Point | None:
    """A point of the region nearest to x, if one is within the radius."""
    found, points = nearest(region, np.array([x], np.uint8), radius)
    return tuple(points[0].tolist()) if found[0] else None


def nearest(region: Region, points: Array, radius: int) -> tuple[Array, Array]:
    """Which points are within the radius of the region, and its nearest point to each of those."""
    if region.is_of_conjunctions:
        return _for_conjunctions(region, points, radius)
    n, found, moved = points.shape[1], np.zeros(len(points), bool), points.copy()
    batch = max(1, BATCH_BITS // max(n, 1))
    for distance in range(min(radius, n) + 1):
        left = len(points) - int(found.sum())
        if not left:
            break
        if left * math.comb(n, distance) > _CHEAP:
            rest = left * (packed.ball_size(n, radius) - packed.ball_size(n, distance - 1))
            what = f"Searching {left:,} balls of radius {radius} in {n} bits"
            enforce("calls", rest, what, "use a smaller radius, or MonotoneConjunctions")
        for masks in packed.flips(n, distance, batch):
            pending = np.flatnonzero(~found)
            starts = range(0, len(pending), group := max(1, batch // len(masks)))
            for start in track(starts, len(starts), f"radius {distance}"):
                rows = pending[start : start + group]
                spend(30 + len(rows) * masks.size / 50)
                near = (points[rows, None] ^ masks).reshape(len(rows) * len(masks), n)
                inside = region.holds(near).reshape(len(rows), -1)
                found[rows] = inside.any(axis=1)
                moved[rows] ^= masks[inside.argmax(axis=1)] * found[rows, None]
    return found, moved


def _for_conjunctions(region: Region, points: Array, radius: int) -> tuple[Array, Array]:
    mine, n = region.concept.variables or [], points.shape[1]
    if isinstance(region.other, Concept):
        theirs = region.other.variables or []
        options = [_only(mine, theirs, points), _only(theirs, mine, points)]
    else:
        options = [_only([], mine, points) if region.other else _only(mine, None, points)] * 2
    costs = [np.where(can, (z != points).sum(axis=1), n + 1) for z, can in options]
    moved = np.where((costs[0] <= costs[1])[:, None], options[0][0], options[1][0])
    return np.minimum(*costs) <= min(radius, n), moved


def _only(true: list[int], false: list[int] | None, points: Array) -> tuple[Array, Array]:
    """The nearest points where one conjunction holds and another fails, and whether they exist."""
    moved, own = points.copy(), sorted(set(false or ()) - set(true))
    moved[:, true] = 1
    if own:
        moved[moved[:, own].all(axis=1), own[0]] = 0
    return moved, np.full(len(points), false is None or bool(own))
