"""The two robust risks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from exact.balls import nearest_errors
from exact.bits import BitDistribution, Point, as_point
from exact.concepts import Concept
from exact.numbers import rational, whole
from exact.robust_mass import robust_mass

if TYPE_CHECKING:
    from sympy import Rational


def exact_in_ball_risk(h: Any, c: Any, distribution: BitDistribution, radius: int) -> Rational:
    """Pr[some z within `radius` of x has h(z) != c(z)].

    A concept is a function of a tuple of bits, a Boolean array of shape (2,)*n, a
    MonotoneConjunction or a fitted scikit-learn model.
    """
    return rational(robust_mass(h, c, distribution, whole("radius", radius), constant=False))


def constant_in_ball_risk(h: Any, c: Any, distribution: BitDistribution, radius: int) -> Rational:
    """Pr[some z within `radius` of x has h(z) != c(x)]. A Table of the support will do for c."""
    return rational(robust_mass(h, c, distribution, whole("radius", radius), constant=True))


def perturbation(
    h: Any, c: Any, x: Iterable[int], radius: int, *, constant: bool = False
) -> Point | None:
    """A nearest z that puts x at exact-in-the-ball risk, or with `constant` at the other risk."""
    points = np.array([as_point("x", x)], np.uint8)
    mine, truth = Concept("h", h, points.shape[1]), Concept("c", c, points.shape[1])
    labels = truth.on(points) if constant else truth
    found, errors = nearest_errors(mine, labels, points, whole("radius", radius))
    return tuple(errors[0].tolist()) if found[0] else None
