"""Two conjunctions h and c need no diagram, so they may be of any length.

The mass near their regions follows from the counts of zeros in three groups of bits: those that
both use, those of h alone, and those of c alone.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np
from flint import fmpq, fmpq_poly, fmpz

from exact.arithmetic import FLINT, Array, admit
from exact.cube.scores import FAR
from exact.meter import spend


def _zeros(ones: Sequence[fmpq], group: Iterable[int], most: int) -> list[fmpq]:
    """Pr[j zeros in the group], for j up to `most`."""
    spend(30 + 3 * len(ones) + 10 * most)
    alike = Counter(ones[v] for v in group)
    bits = sum(q.q.bit_length() * times for q, times in alike.items())
    admit(8 * (most + 1), fmpz(1) << bits, FLINT)  # each group has a few lists of this length
    factors = [fmpq_poly([q, 1 - q]).pow_trunc(times, most + 1) for q, times in alike.items()]
    factors.append(fmpq_poly([1]))
    queue = deque(factors)
    while len(queue) > 1:
        queue.append(queue.popleft().mul_low(queue.popleft(), most + 1))
    return [queue[0][j] for j in range(most + 1)]


def _groups(
    h: frozenset[int], c: frozenset[int], ones: Sequence[fmpq], radius: int
) -> list[list[fmpq]]:
    return [_zeros(ones, group, min(radius, len(h | c) + 1)) for group in (h & c, h - c, c - h)]


def near_difference(
    h: frozenset[int], c: frozenset[int], ones: Sequence[fmpq], radius: int
) -> fmpq:
    """To make h alone true, set the shared zeros and h's own, and clear a bit of c's own if it
    has no zero. Likewise for c alone.
    """
    shared, a, b = _groups(h, c, ones, radius)
    can_h, can_c = int(bool(c - h)), int(bool(h - c))
    some_a, some_b = ([total - x[0] for total in accumulate(x)] for x in (a, b))  # Pr[1..t zeros]
    risk = fmpq(0)
    for t, chance in enumerate(reversed(shared)):  # t flips are left after the shared zeros
        within = a[0] * (1 - b[0]) + b[0] * (1 - a[0])  # they already disagree
        within += a[0] * b[0] * int(t >= 1 and h != c)
        by_h, by_c = can_h * some_a[t], can_c * some_b[t]
        within += by_h * (1 - b[0]) + by_c * (1 - a[0]) - by_h * by_c
        risk += chance * within
    return risk


def near_value(
    h: frozenset[int],
    value: bool,
    c: frozenset[int],
    label: bool,
    ones: Sequence[fmpq],
    radius: int,
) -> fmpq:
    """Pr[c has this label, and h can be given this value]."""
    shared, a, b = _groups(h, c, ones, radius)
    at_most, positive = list(accumulate(a)), shared[0] * b[0]
    if value:
        anywhere = sum((x * y for x, y in zip(shared, reversed(at_most), strict=True)), fmpq(0))
        where_positive = positive * at_most[-1]
    elif h and radius:
        anywhere, where_positive = fmpq(1), positive
    else:
        anywhere, where_positive = 1 - shared[0] * a[0], positive * (1 - a[0])
    return where_positive if label else anywhere - where_positive


def nearest_to_conjunctions(
    h: list[int], other: list[int] | bool, points: Array
) -> tuple[Array, Array]:
    """For each point, its distance to the nearest at which h differs from the other, and that."""
    if isinstance(other, bool):
        options = [_only([], h, points) if other else _only(h, None, points)] * 2
    else:
        options = [_only(h, other, points), _only(other, h, points)]
    costs = [np.where(can, (z != points).sum(axis=1), FAR) for z, can in options]
    moved = np.where((costs[0] <= costs[1])[:, None], options[0][0], options[1][0])
    return np.minimum(*costs), moved


def _only(true: list[int], false: list[int] | None, points: Array) -> tuple[Array, Array]:
    """The nearest points where one conjunction holds and another fails, and whether they exist."""
    moved, own = points.copy(), sorted(set(false or ()) - set(true))
    moved[:, true] = 1
    if own:
        moved[moved[:, own].all(axis=1), own[0]] = 0
    return moved, np.full(len(points), false is None or bool(own))
