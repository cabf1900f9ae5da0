"""The two robust risks of a hypothesis h against a concept c."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from flint import fmpq

from exact import rational, whole
from exact.cube import (
    AnyConcept,
    BitDistribution,
    Concept,
    Point,
    as_point,
    dimension,
    mass_near,
    nearest_point,
    value_at,
)

if TYPE_CHECKING:
    from sympy import Rational


def exact_in_ball_risk(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radius: int
) -> Rational:
    """Pr[some z within `radius` of x has h(z) != c(z)].

    A concept is a function of a tuple of bits, a Boolean array of shape (2,)*n, a
    MonotoneConjunction or a fitted scikit-learn model.
    """
    mine, truth = _on_bits(h, c, dimension(distribution))
    return rational(mass_near(distribution, mine.differs_from(truth), whole("radius", radius)))


def constant_in_ball_risk(
    h: AnyConcept, c: AnyConcept, distribution: BitDistribution, radius: int
) -> Rational:
    """Pr[some z within `radius` of x has h(z) != c(x)]. A Table of the support will do for c."""
    mine, truth = _on_bits(h, c, dimension(distribution))
    radius = whole("radius", radius)
    by_label = (
        mass_near(distribution, mine.differs_from(label), radius, among=truth.equals(label))
        for label in (False, True)
    )
    return rational(sum(by_label, fmpq(0)))


def perturbation(
    h: AnyConcept, c: AnyConcept, x: Iterable[int], radius: int, *, constant: bool = False
) -> Point | None:
    """A nearest z that puts x at exact-in-the-ball risk, or with `constant` at the other risk."""
    point = as_point("x", x)
    mine, truth = _on_bits(h, c, len(point))
    errors = mine.differs_from(value_at("c", c, point) if constant else truth)
    return nearest_point(errors, point, whole("radius", radius))


def _on_bits(h: AnyConcept, c: AnyConcept, n: int) -> tuple[Concept, Concept]:
    return Concept("h", h, n), Concept("c", c, n)
