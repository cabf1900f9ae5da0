"""The elimination learner for monotone conjunctions, and how often it fails to be robust."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exact import Objective
from exact.bits import BitDistribution, ProductBits, as_point, dimension
from exact.concepts import Concept, MonotoneConjunction
from exact.errors import listed, pair, require_type, wrong
from exact.limits import check
from exact.numbers import Number, rational, read, whole
from exact.robust_mass import robust_mass

if TYPE_CHECKING:
    from sympy import Rational


def eliminate(training_set: Iterable[tuple[Any, Any]], n: int) -> MonotoneConjunction:
    """Start from all n bits, and drop each one that is 0 in a positive example."""
    kept = set(range(whole("n", n)))
    for x, label in (pair("each example", e) for e in listed("training_set", training_set)):
        if len(point := as_point("x", x)) != n:
            raise wrong("x", f"{n} bits long", point)
        if as_point("each label", [label])[0]:
            kept = {v for v in kept if point[v]}
    return MonotoneConjunction(kept)


def elimination_failure(
    target: MonotoneConjunction, distribution: BitDistribution, m: int, radius: int, epsilon: Number
) -> Rational:
    """Pr[the exact-in-the-ball risk is above epsilon] for `eliminate` on m examples."""
    require_type("target", target, MonotoneConjunction, "a MonotoneConjunction")
    n, m, radius = dimension(distribution), whole("m", m), whole("radius", radius)
    threshold, needed = read("epsilon", epsilon), set(Concept("target", target, n).variables or ())

    def fails(kept: Iterable[int]) -> bool:
        return (
            robust_mass(MonotoneConjunction(kept), target, distribution, radius, False) > threshold
        )

    if not isinstance(distribution, ProductBits):

        def step(kept: frozenset[int], x: tuple[int, ...]) -> frozenset[int]:
            return frozenset(v for v in kept if x[v]) if all(x[v] for v in needed) else kept

        return Objective.from_machine(distribution, m, frozenset(range(n)), step, fails).mean

    # After t positive examples each spare bit survives on its own, and like bits are exchangeable.
    like: dict[fmpq, list[int]] = {}
    for v in set(range(n)) - needed:
        like.setdefault(distribution.ones[v], []).append(v)
    cases = math.prod(len(group) + 1 for group in like.values())
    check(
        "calls",
        cases * (m + n) * 10,
        "Summing over the surviving bits",
        "use fewer distinct biases",
    )
    digits = m * sum(q.height_bits() for q in distribution.ones) * 3 // 10
    check("digits", digits, "The failure probability", "use fewer bits or examples")
    failing = [
        counts
        for counts in product(*(range(len(group) + 1) for group in like.values()))
        if fails([*needed, *(v for g, j in zip(like.values(), counts, strict=True) for v in g[:j])])
    ]
    positive, total = math.prod((distribution.ones[v] for v in needed), start=fmpq(1)), fmpq(0)
    for t, counts in product(range(m + 1), failing):
        chance = _binomial(m, t, positive)
        for (q, group), j in zip(like.items(), counts, strict=True):
            chance *= _binomial(len(group), j, q**t)
        total += chance
    return rational(total)


def _binomial(trials: int, successes: int, q: fmpq) -> fmpq:
    return math.comb(trials, successes) * q**successes * (1 - q) ** (trials - successes)
