"""The reduction from PAC learning to robust learning. RE and RC are the two robust risks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hypothesis import strategies as st

from properties import Check, at_most, equal, require, strategies
from properties.claims.balls import at, points
from properties.claims.common import claim
from reference import Reduction
from reference import constant_in_ball_risk as RC
from reference import exact_in_ball_risk as RE


@st.composite
def _reduction_cases(draw: st.DrawFn) -> tuple[Any, ...]:
    n, k = draw(st.sampled_from([(1, 0), (2, 0), (1, 1), (2, 1), (1, 2)]))
    lifted = strategies.concepts if (2 * k + 1) * n < 5 else strategies.monotone_conjunctions
    concepts, D = strategies.concepts(n), draw(strategies.bit_distributions(n))
    return k, draw(concepts), draw(concepts), D, draw(lifted((2 * k + 1) * n + 1))


REDUCTION: dict[str, Any] = {
    "case": _reduction_cases(),
    "rho": st.integers(0, 2),
    "tries": 40,
}


def _recovers(robust_risk: Callable[..., Any], case: tuple[Any, ...], rho: int) -> Check:
    require(rho >= 1)
    k, _, c, D, robust = case
    reduction = Reduction(k)
    risk = points(D).expect(lambda x: reduction.recover(robust)(x) != at(c, x))
    return at_most(
        risk, robust_risk(robust, reduction.concept(c), reduction.distribution(D, c), rho)
    )


@claim("hardness-reduction", where="JMLR Theorem 28", **REDUCTION)
def hardness_reduction(case: tuple[Any, ...], rho: int) -> Check:
    """For rho >= 1, the hypothesis recovered from any h' has risk at most RE(h', c')."""
    return _recovers(RE, case, rho)


@claim("jmlr-theorem-28", where="JMLR Theorem 28", **REDUCTION)
def jmlr_theorem_28(case: tuple[Any, ...], rho: int) -> Check:
    """For rho >= 1, the hypothesis recovered from any h' has risk at most RC(h', c')."""
    return _recovers(RC, case, rho)


def _lifts(robust_risk: Callable[..., Any], case: tuple[Any, ...], rho: int) -> Check:
    k, h, c, D, _ = case
    require(rho <= k)
    reduction = Reduction(k)
    lifted = robust_risk(
        reduction.concept(h), reduction.concept(c), reduction.distribution(D, c), rho
    )
    return equal(lifted, points(D).expect(lambda x: at(h, x) != at(c, x)))


@claim("hardness-reduction-lifts", where="JMLR Proposition 27", **REDUCTION)
def hardness_reduction_lifts(case: tuple[Any, ...], rho: int) -> Check:
    """For rho <= k, RE of h after the majority is h's ordinary risk."""
    return _lifts(RE, case, rho)


@claim("jmlr-proposition-27", where="JMLR Proposition 27", **REDUCTION)
def jmlr_proposition_27(case: tuple[Any, ...], rho: int) -> Check:
    """For rho <= k, RC of h after the majority is h's ordinary risk."""
    return _lifts(RC, case, rho)


@claim("hardness-reduction-last-bit", where="JMLR Theorem 28", **REDUCTION)
def hardness_reduction_last_bit(case: tuple[Any, ...], rho: int) -> Check:
    """After the reduction the last bit alone has risk 0, but RE = 1 for rho >= 1."""
    k, _, c, D, _ = case
    reduction = Reduction(k)
    found = RE(lambda z: z[-1], reduction.concept(c), reduction.distribution(D, c), rho)
    return equal(found, min(rho, 1))
