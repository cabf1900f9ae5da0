"""The mass near regions of two conjunctions h and c under a product, from the counts of zeros in
three groups of bits: those that both use, those of h alone, and those of c alone.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate

from flint import fmpq, fmpq_poly, fmpz

from exact.arithmetic import FLINT, admit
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
