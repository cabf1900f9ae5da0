"""For each of some points, the nearest point at which a hypothesis is wrong."""

from __future__ import annotations

import math

import numpy as np

from exact import cube
from exact.concepts import BATCH_BITS, Concept
from exact.integers import Array
from exact.limits import check, track

_CHEAP = 100_000  # points tried before the whole search is held against the limit


def nearest_errors(
    h: Concept, truth: Concept | Array, points: Array, radius: int
) -> tuple[Array, Array]:
    """Which points have an error within the radius, and a nearest one for each of those.

    h is wrong at z if it differs from `truth`: a concept at z, or a label for each point.
    """
    if h.variables is not None and not (isinstance(truth, Concept) and truth.variables is None):
        return _for_conjunctions(h, truth, points, radius)
    n, found, errors = h.n, np.zeros(len(points), bool), points.copy()
    batch = max(1, BATCH_BITS // max(n, 1))
    for distance in range(min(radius, n) + 1):
        left = len(points) - int(found.sum())
        if not left:
            break
        if left * math.comb(n, distance) > _CHEAP:
            rest = left * (cube.ball_size(n, radius) - cube.ball_size(n, distance - 1))
            what = f"Searching {left:,} balls of radius {radius} in {n} bits"
            check("calls", rest, what, "use a smaller radius, or MonotoneConjunctions")
        for masks in cube.flips(n, distance, batch):
            pending = np.flatnonzero(~found)
            starts = range(0, len(pending), group := max(1, batch // len(masks)))
            for start in track(starts, len(starts), f"radius {distance}"):
                rows = pending[start : start + group]
                near = (points[rows, None] ^ masks).reshape(len(rows) * len(masks), n)
                right = (
                    truth.on(near) if isinstance(truth, Concept) else truth[rows].repeat(len(masks))
                )
                differs = (h.on(near) != right).reshape(len(rows), -1)
                found[rows] = differs.any(axis=1)
                errors[rows] ^= masks[differs.argmax(axis=1)] * found[rows, None]
    return found, errors


def _for_conjunctions(
    h: Concept, truth: Concept | Array, points: Array, radius: int
) -> tuple[Array, Array]:
    mine = h.variables or []
    if isinstance(truth, Concept):
        theirs = truth.variables or []
        options = [_only(mine, theirs, points), _only(theirs, mine, points)]
    else:
        (on, can_rise), (off, can_fall) = _only(mine, None, points), _only([], mine, points)
        options = [(on, can_rise & ~truth), (off, can_fall & truth)]
    costs = [np.where(can, (z != points).sum(axis=1), h.n + 1) for z, can in options]
    errors = np.where((costs[0] <= costs[1])[:, None], options[0][0], options[1][0])
    return np.minimum(*costs) <= min(radius, h.n), errors


def _only(true: list[int], false: list[int] | None, points: Array) -> tuple[Array, Array]:
    """The nearest points where one conjunction holds and another fails, and whether they exist."""
    moved, own = points.copy(), sorted(set(false or ()) - set(true))
    moved[:, true] = 1
    if own:
        moved[moved[:, own].all(axis=1), own[0]] = 0
    return moved, np.full(len(points), false is None or bool(own))
