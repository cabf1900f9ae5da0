"""How often the elimination learner fails to be robust, without listing its training sets."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exact import Number, cost_of_number, enforce, rational, read, require_type, spend, whole
from exact.arithmetic import Array
from exact.cube import BitDistribution, Concept, MonotoneConjunction, ProductBits, dimension
from exact.graph import Objective
from reference.robust.risks import exact_in_ball_risk

if TYPE_CHECKING:
    from sympy import Rational


def elimination_failure(
    target: MonotoneConjunction, distribution: BitDistribution, m: int, radius: int, epsilon: Number
) -> Rational:
    """Pr[the exact-in-the-ball risk is above epsilon] for `eliminate` on m examples.

    >>> elimination_failure(MonotoneConjunction([0]), ProductBits(["1/2"] * 3), 2, 1, "1/2")
    47/64
    """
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
    groups = sorted(like.items(), key=lambda item: len(item[1]))
    cases = math.prod(len(group) + 1 for _, group in groups)
    enforce(
        "calls", cases * (n + 100), "Summing over the surviving bits", "use fewer distinct biases"
    )
    digits = m * sum(q.height_bits() for q in distribution.ones) * 3 // 10
    enforce("digits", digits, "The failure probability", "use fewer bits or examples")
    spend(cases * (n + 30 * cost_of_number(3 * digits)))

    def fails_with(counts: tuple[int, ...]) -> bool:
        return fails(
            [*needed, *(v for (_, group), j in zip(groups, counts, strict=True) for v in group[:j])]
        )

    # Its chance of failing is a polynomial in each group's chance y = q^t that a bit survives.
    every_count = list(product(*(range(len(group) + 1) for _, group in groups)))
    coefficients = np.zeros([len(group) + 1 for _, group in groups], object)
    for start in range(0, cases, width := coefficients.shape[-1] if groups else 1):
        # A bit more never lowers the risk, so the first count that fails is found by bisection.
        first = bisect_left(every_count, True, start, start + width, key=fails_with)
        coefficients.flat[first : start + width] = 1
    for axis in range(len(groups)):
        coefficients = np.apply_along_axis(_in_powers, axis, coefficients)
    positive, total = math.prod((distribution.ones[v] for v in needed), start=fmpq(1)), fmpq(0)
    for powers, coefficient in zip(every_count, coefficients.flat, strict=True):
        if coefficient:
            base = math.prod(
                (q**j for (q, _), j in zip(groups, powers, strict=True)), start=fmpq(1)
            )
            total += coefficient * (1 - positive + positive * base) ** m  # the mean of base^t
    return rational(total)


def _in_powers(values: Array) -> Array:
    """From the value when j bits survive, the coefficients of its mean in powers of y."""
    differences, size = values.copy(), len(values) - 1
    for j in range(1, size + 1):
        differences[j:] = differences[j:] - differences[j - 1 : -1]
    return np.array([math.comb(size, j) * x for j, x in enumerate(differences)], object)
