"""The two robust risks of a hypothesis h against a concept c."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from flint import fmpq

from exact import Distribution, rational, whole
from exact.cube import (
    AnyConcept,
    BitDistribution,
    Concept,
    Point,
    as_point,
    bit_names,
    concepts_on,
    dimension,
    masses_near,
    nearest_point,
    value_at,
)

if TYPE_CHECKING:
    from sympy import Rational


def exact_in_ball_risk(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radius: int
) -> Rational:
    """JMLR Definition 1: Pr[some z within `radius` of x has h(z) != c(z)].

    A concept is a formula such as `Bit(0) & ~Bit(1)`, a fitted scikit-learn model, a Boolean array
    of shape (2,)*n, or a function of a tuple of bits.

    >>> exact_in_ball_risk(Bit(0), Bit(0) & Bit(1), ProductBits(["1/2"] * 200), radius=1)
    3/4
    """
    return rational(_exact_in_ball(h, c, distribution, [whole("radius", radius)])[0])


def constant_in_ball_risk(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radius: int
) -> Rational:
    """JMLR Definition 2: Pr[some z within `radius` of x has h(z) != c(x)].

    A Table of the support will do for c.

    >>> constant_in_ball_risk(Bit(0), Bit(0), ProductBits(["1/2"]), radius=1)
    1
    """
    return rational(_constant_in_ball(h, c, distribution, [whole("radius", radius)])[0])


def _exact_in_ball(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radii: Sequence[int]
) -> list[fmpq]:
    mine, truth = concepts_under(h, c, distribution)
    return masses_near(distribution, mine.differs_from(truth), radii)


def _constant_in_ball(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radii: Sequence[int]
) -> list[fmpq]:
    mine, truth = concepts_under(h, c, distribution)
    by_label = (
        masses_near(distribution, mine.differs_from(label), radii, among=truth.equals(label))
        for label in (False, True)
    )
    return list(map(operator.add, *by_label))


def distance_to_error(
    h: AnyConcept,
    c: AnyConcept,
    distribution: BitDistribution,
    radius: int | None = None,
    *,
    constant: bool = False,
) -> Distribution:
    """The distribution of the flips that take x to an error: infinity if none is within `radius`.

    The exact-in-the-ball risk at r is Pr[distance <= r]. With `constant`, the other risk is.

    >>> distance_to_error(Bit(0), Bit(0) & Bit(1), ProductBits(["1/2"] * 2))
    Distribution({0: '1/4', 1: '1/2', 2: '1/4'})
    """
    n = dimension(distribution)
    radii = range(1 + (n if radius is None else min(n, whole("radius", radius))))
    risks = (_constant_in_ball if constant else _exact_in_ball)(h, c, distribution, radii)
    steps = (after - before for before, after in pairwise([fmpq(0), *risks, fmpq(1)]))
    return Distribution(dict(zip([*radii, math.inf], steps, strict=True)))


def perturbation(
    h: AnyConcept, c: AnyConcept, x: Iterable[int], radius: int, *, constant: bool = False
) -> Point | None:
    """A nearest z that puts x at exact-in-the-ball risk, or with `constant` at the other risk.

    >>> perturbation(Bit(0), Bit(0) & Bit(1), (1, 1, 0), radius=1)
    (1, 0, 0)
    """
    point = as_point("x", x)
    mine, truth = concepts_on(h, c, len(point), bit_names("x", x))
    errors = mine.differs_from(value_at("c", c, point) if constant else truth)
    return nearest_point(errors, point, whole("radius", radius))


def concepts_under(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution
) -> tuple[Concept, Concept]:
    return concepts_on(h, c, dimension(distribution), getattr(distribution, "names", ()))
