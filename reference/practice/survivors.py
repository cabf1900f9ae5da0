"""How often the elimination learner fails to be robust, without listing its training sets."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

from flint import fmpq

from exact import Number, cost_of_number, enforce, rational, read, require_type, spend, whole
from exact.cube import BitDistribution, Concept, MonotoneConjunction, ProductBits, dimension
from exact.graph import Objective
from reference.robust.risks import exact_in_ball_risk

if TYPE_CHECKING:
    from sympy import Rational


def elimination_failure(
    target: MonotoneConjunction, distribution: BitDistribution, m: int, radius: int, epsilon: Number
) -> Rational:
    """Pr[the exact-in-the-ball risk is above epsilon] for `eliminate` on m examples."""
    require_type("target", target, MonotoneConjunction, "a MonotoneConjunction")
    n, m, radius = dimension(distribution), whole("m", m), whole("radius", radius)
    threshold, needed = read("epsilon", epsilon), set(Concept("target", target, n).variables or ())

    def fails(kept: Iterable[int]) -> bool:
        return bool(
            exact_in_ball_risk(MonotoneConjunction(kept), target, distribution, radius)
            > rational(threshold)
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
    enforce(
        "calls",
        cases * (m + n) * 10,
        "Summing over the surviving bits",
        "use fewer distinct biases",
    )
    digits = m * sum(q.height_bits() for q in distribution.ones) * 3 // 10
    enforce("digits", digits, "The failure probability", "use fewer bits or examples")
    spend(cases * (m + 1) * (5 + 20 * cost_of_number(3 * digits)))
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
