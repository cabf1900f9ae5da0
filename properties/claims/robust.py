"""The poster on robust learning. It gives no constants, so those here are this project's own.

RE and RC are the exact-in-the-ball and the constant-in-the-ball risk.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from properties import Check, Scope, at_most, claim, equal, grid, strategies, true
from properties.claims.common import Q, binomial_at_most
from reference import (
    Distribution,
    MonotoneConjunction,
    ProductBits,
    Reduction,
    Table,
    conditional,
    eliminate,
    elimination_failure,
    is_trivial,
    learn_trivial,
    log_lipschitz_constant,
    marginal,
    witness,
)
from reference import constant_in_ball_risk as RC
from reference import exact_in_ball_risk as RE

POSTER = "Poster: "
RADII = st.integers(0, 3)


def cube(n: int) -> list[tuple[int, ...]]:
    return list(product((0, 1), repeat=n))


def at(concept: Any, x: tuple[int, ...]) -> bool:
    return bool(concept(x) if callable(concept) else concept[x])


def distance(x: tuple[int, ...], z: tuple[int, ...]) -> int:
    return sum(a != b for a, b in zip(x, z, strict=True))


def points(D: Any) -> Distribution:
    law: Distribution = D.distribution() if isinstance(D, ProductBits) else D
    return law


@st.composite
def _risk_cases(draw: st.DrawFn) -> tuple[Any, Any, Any, Any]:
    n = draw(st.sampled_from([1, 2, 3, 3, 4]))
    concepts = draw(st.sampled_from([strategies.concepts, strategies.monotone_conjunctions]))(n)
    return draw(concepts), draw(concepts), draw(concepts), draw(strategies.bit_distributions(n))


def _wide_case() -> tuple[Any, ...]:
    """More than six bits, so that a set spans several machine words."""
    h, c = np.zeros((2, *[2] * 8), bool)
    h[(0, 1) * 4] = h[(1,) * 8] = c[(1, 1, 0, 0) * 2] = True
    return h, c, MonotoneConjunction([0, 7]), ProductBits(["1/3", "1/2", "3/4", "1/5"] * 2)


@claim(
    "robust-risks",
    where=POSTER + "Robust Risk Definitions",
    case=_risk_cases(),
    rho=RADII,
    cases=[{"case": _wide_case(), "rho": 2}],
)
def robust_risks(case: tuple[Any, ...], rho: int) -> Iterator[Check]:
    """Both risks are as defined, equal the ordinary risk at radius 0 and grow with it. Neither
    dominates, they differ by at most RC(c, c), and RE obeys the triangle inequality. Some h has
    RC = 0 exactly when differently labelled points are more than 2 rho apart.
    """
    h, c, other, D = case
    law = points(D)
    whole = cube(len(law.support[0]))
    hs, cs = ({z: at(concept, z) for z in whole} for concept in (h, c))
    ball = {x: [z for z in whole if distance(x, z) <= rho] for x in law}
    exact, constant = RE(h, c, D, rho), RC(h, c, D, rho)
    yield equal(exact, law.expect(lambda x: any(hs[z] != cs[z] for z in ball[x])), "RE as defined")
    yield equal(
        constant, law.expect(lambda x: any(hs[z] != cs[x] for z in ball[x])), "RC as defined"
    )
    for risk in RE, RC:
        yield equal(risk(h, c, D, 0), law.expect(lambda x: hs[x] != cs[x]), "radius 0")
        yield at_most(risk(h, c, D, rho), risk(h, c, D, rho + 1), "grows")
    yield at_most(RE(other, c, D, rho), RE(h, other, D, rho) + exact, "triangle")
    yield at_most(abs(exact - constant), RC(c, c, D, rho), "difference")
    # The labels that the support forces on h, if any h is to have RC = 0.
    forced = Table(dict.fromkeys(whole, False) | {z: cs[x] for x in law for z in ball[x]})
    apart = all(distance(x, z) > 2 * rho for x, z in combinations(law, 2) if cs[x] != cs[z])
    yield true((RC(forced, c, D, rho) == 0) == apart, "RC = 0 is possible")
    bit, zero, origin = MonotoneConjunction([0]), np.zeros(2, bool), Distribution({(0,): 1})
    yield true(RE(bit, bit, origin, 1) < RC(bit, bit, origin, 1), "RC can be larger")
    yield true(RC(zero, bit, origin, 1) < RE(zero, bit, origin, 1), "RE can be larger")


@cache
def _table(n: int, number: int) -> Any:
    return np.array([number >> j & 1 for j in range(2**n)], bool).reshape((2,) * n)


@cache
def _robust_at(n: int, x: tuple[int, ...]) -> list[int]:
    """The sets of disagreements that leave x safe at radius 1."""
    return [
        d for d in range(2**2**n) if RE(_table(n, d), _table(n, 0), Distribution({x: 1}), 1) == 0
    ]


@cache
def _robust_hypotheses(n: int, concept: int, x: tuple[int, ...]) -> frozenset[int]:
    return frozenset(concept ^ d for d in _robust_at(n, x))


def _classes() -> Iterator[dict[str, Any]]:
    for size in range(1, 17):
        yield from ({"n": 2, "members": members} for members in combinations(range(16), size))


@claim(
    "triviality",
    where=POSTER + "Distribution-Free Robust Learning",
    exhaustive=[
        Scope("all 65,535 classes on 2 bits, at radius 1", _classes),
        grid(
            "all pairs of concepts on 3 bits, at radius 1",
            n=[3],
            members=lambda: combinations(range(256), 2),
        ),
    ],
)
def triviality(n: int, members: tuple[int, ...]) -> Iterator[Check]:
    """At radius 1 or more, a trivial class is learned from one example with RE = 0. For any other
    class, every learner fails on the witness with probability at least 1/2, whatever the sample
    size: two concepts give the same samples, and no hypothesis is robust for both.
    """
    tables = [_table(n, number) for number in members]  # bit j of a number is its value at point j
    if len(members) == 1 or (len(members) == 2 and sum(members) == 2**2**n - 1):
        yield true(is_trivial(tables, n), "trivial")
        for c, x in product(tables, cube(n)):
            yield equal(
                RE(learn_trivial(tables, (x, c[x])), c, ProductBits(["1/2"] * n), n), 0, "learned"
            )
        return
    found = witness(tables, n)
    yield true(found is not None, "not trivial")
    if found:
        x, number = found.point, dict(zip(map(id, tables), members, strict=True))
        first, second = (
            _robust_hypotheses(n, number[id(c)], x) for c in (found.first, found.second)
        )
        yield true(
            found.first[x] == found.second[x] and distance(x, found.neighbour) == 1, "same samples"
        )
        yield true(bool(first and second) and first.isdisjoint(second), "no h is robust for both")


FULL = st.integers(1, 3).flatmap(lambda n: strategies.bit_distributions(n, full_support=True))


@claim("log-lipschitz", where=POSTER + "Log-Lipschitz Distributions", D=FULL, tries=60)
def log_lipschitz(D: Any) -> Iterator[Check]:
    """With eta = 1 / (1 + alpha), any j bits take given values with probability between eta^j and
    (1 - eta)^j. Marginals and conditionals keep alpha, and a product's is its largest odds.
    """
    law, alpha = points(D), log_lipschitz_constant(D)
    n, eta = len(law.support[0]), 1 / (1 + alpha)
    yield equal(
        alpha, max(law[x] / law[z] for x in law for z in law if distance(x, z) == 1), "alpha"
    )
    for bits in (bits for j in range(1, n + 1) for bits in combinations(range(n), j)):
        part = marginal(D, bits)
        yield at_most(log_lipschitz_constant(part), alpha, "marginal")
        for values, mass in points(part).items():
            yield at_most(eta ** len(bits), mass, "at least eta^j")
            yield at_most(mass, (1 - eta) ** len(bits), "at most (1 - eta)^j")
            given = conditional(D, dict(zip(bits, values, strict=True)))
            yield at_most(log_lipschitz_constant(given), alpha, "conditional")


@st.composite
def _conjunction_cases(draw: st.DrawFn) -> tuple[MonotoneConjunction, Any]:
    n = draw(st.integers(1, 3))
    return draw(strategies.monotone_conjunctions(n)), draw(
        strategies.bit_distributions(n, full_support=True)
    )


@claim(
    "conjunctions-upper",
    where=POSTER + "Monotone Conjunctions",
    case=_conjunction_cases(),
    m=st.integers(0, 12),
    rho=st.integers(0, 2),
    eps=st.sampled_from(["1/2", "1/4", "3/4", "9/10"]).map(Q),
    tries=60,
)
def conjunctions_upper(
    case: tuple[MonotoneConjunction, Any], m: int, rho: int, eps: Any
) -> Iterator[Check]:
    """For a target of length l, the elimination learner has Pr[h != c] <= (n - l)(1 - eta^(l+1))^m
    and RE <= Pr[Bin(l, eta) <= rho]. With l0 the least l for which that is at most eps,
    Pr[RE > eps] <= n (1 - eta^l0)^m. That last bound is searched for alpha up to 20, since l0
    grows with alpha.
    """
    c, D = case
    law, eta = points(D), 1 / (1 + log_lipschitz_constant(D))
    n, length = len(law.support[0]), len(c.variables)
    yield at_most(
        elimination_failure(c, D, m, 0, 0), (n - length) * (1 - eta ** (length + 1)) ** m, "h != c"
    )
    risks = {x: RE(eliminate([(x, c(x))], n), c, D, rho) for x in law}
    yield at_most(max(risks.values()), binomial_at_most(length, eta, rho), "RE")
    yield equal(
        elimination_failure(c, D, 1, rho, eps), law.expect(lambda x: risks[x] > eps), "one example"
    )
    yield equal(
        *(elimination_failure(c, form, m, rho, eps) for form in (D, law)), "either form of D"
    )  # type: ignore[call-arg]
    if eta * 21 >= 1:
        l0 = next(j for j in range(10**4) if binomial_at_most(j, eta, rho) <= eps)
        yield at_most(elimination_failure(c, D, m, rho, eps), n * (1 - eta**l0) ** m, "RE > eps")


@claim(
    "conjunctions-lower",
    where=POSTER + "Monotone Conjunctions",
    exhaustive=grid(
        "l from 1 to 7, rho from 1 to 3, m in {0, 1, 3}",
        length=range(1, 8),
        rho=range(1, 4),
        m=[0, 1, 3],
    ),
)
def conjunctions_lower(length: int, rho: int, m: int) -> Iterator[Check]:
    """Two disjoint conjunctions of length l are R = 1 - (1 - Pr[Bin(l, 1/2) <= rho])^2 apart under
    the uniform distribution. By the triangle inequality every learner has RE >= R/2 on one of
    them, with probability at least (1 - 2^(1-l) (1 - 2^-l))^m / 2.
    """
    first, second = (
        MonotoneConjunction(range(length)),
        MonotoneConjunction(range(length, 2 * length)),
    )
    uniform, half = ProductBits(["1/2"] * 2 * length), Q("1/2")
    apart = RE(first, second, uniform, rho)
    yield equal(apart, 1 - (1 - binomial_at_most(length, half, rho)) ** 2, "R")
    if length == 2 * rho + 1:
        yield equal(apart, "3/4", "R at l = 2 rho + 1")
    # The Bayes learner fails on half the overlap of the two laws of a sample. Those are products,
    # and one example's overlap is the mass on which the concepts agree.
    if length <= 3:
        one, other = (points(uniform).map(lambda x, c=c: (x, c(x))) for c in (first, second))  # type: ignore[misc]
        overlap = sum(min(one[example], other[example]) for example in one)
    else:
        overlap = 1 - RE(first, second, uniform, 0)
    yield equal(overlap**m / 2, (1 - half ** (length - 1) * (1 - half**length)) ** m / 2, "Bayes")


@st.composite
def _reduction_cases(draw: st.DrawFn) -> tuple[Any, ...]:
    n, k = draw(st.sampled_from([(1, 0), (2, 0), (1, 1), (2, 1), (1, 2)]))
    lifted = strategies.concepts if (2 * k + 1) * n < 5 else strategies.monotone_conjunctions
    concepts, D = strategies.concepts(n), draw(strategies.bit_distributions(n))
    return k, draw(concepts), draw(concepts), D, draw(lifted((2 * k + 1) * n + 1))


@claim(
    "hardness-reduction",
    where=POSTER + "Computational Hardness",
    case=_reduction_cases(),
    rho=st.integers(0, 2),
    tries=60,
)
def hardness_reduction(case: tuple[Any, ...], rho: int) -> Iterator[Check]:
    """After the reduction the last bit alone has risk 0, but RE = 1 for rho >= 1. For rho <= k, RE
    of h after the majority is h's risk. For rho >= 1, the hypothesis recovered from any h' has
    risk at most RE(h', c').
    """
    k, h, c, D, robust = case
    reduction, law = Reduction(k), points(D)
    lifted, target = reduction.distribution(D, c), reduction.concept(c)
    yield equal(RE(lambda z: z[-1], target, lifted, rho), min(rho, 1), "the last bit alone")
    if rho <= k:
        yield equal(
            RE(reduction.concept(h), target, lifted, rho),
            law.expect(lambda x: at(h, x) != at(c, x)),
            "lifted",
        )
    if rho >= 1:
        recovered = reduction.recover(robust)
        yield at_most(
            law.expect(lambda x: recovered(x) != at(c, x)),
            RE(robust, target, lifted, rho),
            "recovered",
        )
