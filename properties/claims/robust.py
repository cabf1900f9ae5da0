"""Robust learning: the definitions, and the poster's results with this project's own constants.

RE and RC are the exact-in-the-ball and the constant-in-the-ball risk.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np
from hypothesis import strategies as st

from exact import size_power, spend
from exact.arithmetic import Array
from exact.cube import BitDistribution, dimension
from properties import Check, Scope, at_most, equal, grid, require, strategies, true
from properties.claims.balls import FULL, at, ball, cube, disjoint, distance, points
from properties.claims.common import Q, binomial_at_most, claim
from properties.claims.proofs import robust as proofs
from properties.claims.theories.cube import AnyClass, AnyConcepts, ClassAndLearner, numbered
from properties.framework.models import defined_as
from properties.strategies.functions import formula
from reference import (
    Distribution,
    MonotoneConjunction,
    Objective,
    ProductBits,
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

if TYPE_CHECKING:
    from sympy import Rational


RADII = st.integers(0, 3)


@st.composite
def _risk_cases(draw: st.DrawFn) -> tuple[Any, Any, Any, Any]:
    n = draw(strategies.dimensions())
    concepts = draw(
        st.sampled_from(
            [strategies.concepts, strategies.formulas, strategies.monotone_conjunctions]
        )
    )(n)
    return draw(concepts), draw(concepts), draw(concepts), draw(strategies.bit_distributions(n))


def _wide_case() -> tuple[Any, ...]:
    """More than six bits, so that a set spans several machine words."""
    h, c = np.zeros((2, *[2] * 8), bool)
    h[(0, 1) * 4] = h[(1,) * 8] = c[(1, 1, 0, 0) * 2] = True
    return h, c, MonotoneConjunction([0, 7]), ProductBits(["1/3", "1/2", "3/4", "1/5"] * 2)


def _opaque_case() -> tuple[Any, ...]:
    """A plain function on two points of a large cube, so that their balls are searched."""
    D = Distribution({(0,) * 30: "1/3", (1,) * 30: "2/3"})
    h = formula("lambda z: z[0] & z[1]")
    return h, MonotoneConjunction([0, 29]), MonotoneConjunction([2]), D


RISKS: dict[str, Any] = {
    "where": "JMLR Definitions 1 and 2",
    "case": _risk_cases(),
    "rho": RADII,
    "cases": [{"case": case(), "rho": 2} for case in (_wide_case, _opaque_case)],
}


@claim("robust-risks", **RISKS)
def robust_risks(case: tuple[Any, ...], rho: int) -> Iterator[Check]:
    """RE is Pr[h(z) != c(z) for some z near x], and RC is Pr[h(z) != c(x) for some z near x]."""
    h, c, _, D = case
    hs, cs = (cache(partial(at, concept)) for concept in (h, c))
    exact = points(D).expect(lambda x: any(hs(z) != cs(z) for z in ball(x, rho)))
    constant = points(D).expect(lambda x: any(hs(z) != cs(x) for z in ball(x, rho)))
    yield equal(RE(h, c, D, rho), exact, "RE")
    yield equal(RC(h, c, D, rho), constant, "RC")


@claim("robust-risks-grow", **RISKS)
def robust_risks_grow(case: tuple[Any, ...], rho: int) -> Iterator[Check]:
    """Both risks are the ordinary risk at radius 0, and grow with the radius."""
    h, c, _, D = case
    for risk in RE, RC:
        yield equal(risk(h, c, D, 0), points(D).expect(lambda x: at(h, x) != at(c, x)), "radius 0")
        yield at_most(risk(h, c, D, rho), risk(h, c, D, rho + 1), "grows")


@defined_as(AnyConcepts.risk)
def _between(case: tuple[Any, ...], h: int, c: int, rho: int) -> Rational:
    return RE(case[h], case[c], case[-1], rho)


@claim(
    "robust-risks-triangle",
    where="JMLR Lemma 6",
    case=_risk_cases(),
    rho=RADII,
    proof=proofs.triangle,
)
def robust_risks_triangle(case: tuple[Any, ...], rho: int) -> Check:
    """RE(c1, c2) <= RE(h, c1) + RE(h, c2)."""
    h, c1, c2 = range(3)
    return at_most(
        _between(case, c1, c2, rho), _between(case, h, c1, rho) + _between(case, h, c2, rho)
    )


@claim("robust-risks-differ", **RISKS)
def robust_risks_differ(case: tuple[Any, ...], rho: int) -> Check:
    """RE and RC differ by at most RC(c, c)."""
    h, c, _, D = case
    return at_most(abs(RE(h, c, D, rho) - RC(h, c, D, rho)), RC(c, c, D, rho))


@claim("robust-risks-separation", **RISKS)
def robust_risks_separation(case: tuple[Any, ...], rho: int) -> Check:
    """Some h has RC = 0 exactly when differently labelled points are more than 2 rho apart."""
    _, c, _, D = case
    labels = {x: at(c, x) for x in points(D)}
    forced = {z: label for x, label in labels.items() for z in ball(x, rho)}  # if any h will do
    ones, zeros = ([x for x in labels if labels[x] == label] for label in (True, False))
    apart = all(distance(x, z) > 2 * rho for x, z in product(ones, zeros))
    return true((RC(lambda z: forced.get(z, False), c, D, rho) == 0) == apart)


@claim("robust-risks-incomparable", where="JMLR Definitions 1 and 2")
def robust_risks_incomparable() -> Iterator[Check]:
    """Either risk can be the larger."""
    bit, zero, origin = MonotoneConjunction([0]), np.zeros(2, bool), Distribution({(0,): 1})
    yield true(RE(bit, bit, origin, 1) < RC(bit, bit, origin, 1), "RC")
    yield true(RC(zero, bit, origin, 1) < RE(zero, bit, origin, 1), "RE")


def _every_class(n: int, sizes: Iterable[int]) -> Iterator[dict[str, Any]]:
    for size in sizes:
        yield from (
            {"case": (n, numbers), "rho": 1} for numbers in combinations(range(2**2**n), size)
        )


@st.composite
def _classes(draw: st.DrawFn) -> tuple[int, tuple[int, ...]]:
    """Concepts that are equal, opposite, or one of those but for a point."""
    n = draw(strategies.sizes(1, 10))
    first, full = draw(st.integers(0, 2**2**n - 1)), 2**2**n - 1
    changes = st.sampled_from([0, full]) | st.integers(0, 2**n - 1).map(lambda j: 1 << j)
    others = st.lists(st.builds(operator.xor, st.sampled_from([0, full]), changes), max_size=3)
    return n, (first, *(first ^ change for change in draw(others)))


@st.composite
def _classes_and_learners(draw: st.DrawFn) -> ClassAndLearner:
    n, members = draw(_classes())
    guesses = st.lists(
        st.sampled_from(members) | st.integers(0, 2**2**n - 1), min_size=1, max_size=3
    ).map(tuple)
    return n, members, (draw(guesses), draw(guesses))


def _members(case: ClassAndLearner) -> list[Array]:
    n, members, _ = case
    return [numbered(n, number) for number in members]


@defined_as(lambda case: case.trivial)
def _is_trivial(case: ClassAndLearner) -> bool:
    return is_trivial(_members(case), case[0])


@defined_as(AnyClass.learned_risks)
def _learned_risks(case: ClassAndLearner, rho: int) -> Iterator[Any]:
    n, members = case[0], _members(case)
    uniform = ProductBits(["1/2"] * n)
    for c, x in product(members, cube(n)[:8]):
        yield RE(learn_trivial(members, (x, c[x])), c, uniform, rho)


@defined_as(AnyClass.failures)
def _failures(case: ClassAndLearner, rho: int) -> Iterator[Any]:
    """The learner's chance of RE = 1 on each of the witness's concepts."""
    n, _, by_label = case
    found: Any = witness(_members(case), n)
    for c in found.first, found.second:
        guesses = set(by_label[int(c[found.point])])
        yield Q(sum(RE(numbered(n, h), c, found.distribution, rho) == 1 for h in guesses)) / len(
            guesses
        )


@claim(
    "triviality",
    where="JMLR Theorem 5",
    case=_classes_and_learners(),
    rho=strategies.sizes(),
    proof=proofs.triviality,
)
def triviality(case: ClassAndLearner, rho: int) -> Iterator[Check]:
    """At radius 1 or more, a trivial class is learned from one example with RE = 0. For any other
    class there is a distribution on which every learner, whatever the sample size, has RE = 1 with
    probability at least 1/2 for one of two targets.
    """
    if _is_trivial(case):
        yield from (equal(risk, 0, "learned") for risk in _learned_risks(case, rho))
    else:
        yield at_most("1/2", max(_failures(case, rho)), "every learner fails")


@claim(
    "triviality-witness",
    where="JMLR Theorem 5",
    case=_classes(),
    rho=strategies.sizes(1, 12),
    exhaustive=[
        Scope("all 65,535 classes on 2 bits, at radius 1", lambda: _every_class(2, range(1, 17))),
        Scope("all pairs of concepts on 3 bits, at radius 1", lambda: _every_class(3, [2])),
    ],
)
def triviality_witness(case: tuple[int, tuple[int, ...]], rho: int) -> Iterator[Check]:
    """`witness` finds two concepts that agree at a point and differ at its neighbour, unless the
    class is trivial. Then `learn_trivial` has RE = 0.
    """
    n, numbers = case
    members, distinct = [numbered(n, number) for number in numbers], set(numbers)
    found = witness(members, n)
    is_opposite = len(distinct) == 2 and sum(distinct) == 2**2**n - 1
    yield true((found is None) == (len(distinct) == 1 or is_opposite), "trivial")
    if found is None:
        for c, x in product(members, cube(n)[:8]):
            learned = learn_trivial(members, (x, c[x]))
            yield equal(RE(learned, c, ProductBits(["1/2"] * n), rho), 0, "learned")
    else:
        # At the neighbour, any h is wrong for one of the two.
        x, z, first, second = found.point, found.neighbour, found.first, found.second
        yield true(first[x] == second[x], "same samples")
        yield true(first[z] != second[z] and distance(x, z) == 1, "no h is robust for both")


@claim("log-lipschitz", where="JMLR Lemma 32 (i) and (iv)", D=FULL, tries=40)
def log_lipschitz(D: BitDistribution) -> Iterator[Check]:
    """With eta = 1 / (1 + alpha), any j bits take given values with probability between eta^j and
    (1 - eta)^j.
    """
    eta = 1 / (1 + log_lipschitz_constant(D))
    for bits in _some_bits(D):
        for mass in points(marginal(D, bits)).values():
            yield at_most(eta ** len(bits), mass, "at least eta^j")
            yield at_most(mass, (1 - eta) ** len(bits), "at most (1 - eta)^j")


@claim("log-lipschitz-constant", where="JMLR Definition 31", D=FULL, tries=40)
def log_lipschitz_alpha(D: BitDistribution) -> Check:
    """alpha is the largest ratio of neighbours' masses. For a product, that is its largest odds."""
    law = points(D)
    ratios = (law[x] / law[z] for x in law for z in law if distance(x, z) == 1)
    return equal(log_lipschitz_constant(D), max(ratios))


@claim("log-lipschitz-kept", where="JMLR Lemma 32 (ii)", D=FULL, tries=40)
def log_lipschitz_kept(D: BitDistribution) -> Iterator[Check]:
    """Marginals and conditionals keep alpha."""
    alpha = log_lipschitz_constant(D)
    for bits in _some_bits(D):
        yield at_most(log_lipschitz_constant(marginal(D, bits)), alpha, "marginal")
        for values in cube(len(bits)):
            given = conditional(D, dict(zip(bits, values, strict=True)))
            yield at_most(log_lipschitz_constant(given), alpha, "conditional")


def _some_bits(D: BitDistribution) -> list[tuple[int, ...]]:
    n = dimension(D)
    spend(size_power(3, n))
    return [bits for j in range(1, n + 1) for bits in combinations(range(n), j)]


@st.composite
def _conjunction_cases(draw: st.DrawFn) -> tuple[MonotoneConjunction, Any]:
    n = draw(strategies.dimensions())
    return draw(strategies.monotone_conjunctions(n)), draw(
        strategies.bit_distributions(n, full_support=True)
    )


CONJUNCTIONS: dict[str, Any] = {
    "where": "Poster: Monotone Conjunctions",
    "case": _conjunction_cases(),
    "tries": 40,
}
SAMPLES, SMALL_RADII = strategies.sizes(0), st.integers(0, 2)
EPSILONS = st.sampled_from(["1/2", "1/4", "3/4", "9/10"]).map(Q)
Target = tuple[MonotoneConjunction, Any]


@claim("conjunctions-upper", m=SAMPLES, rho=SMALL_RADII, eps=EPSILONS, **CONJUNCTIONS)
def conjunctions_upper(case: Target, m: int, rho: int, eps: Rational) -> Check:
    """With l0 the least l for which Pr[Bin(l, eta) <= rho] <= eps, the elimination learner has
    Pr[RE > eps] <= n (1 - eta^l0)^m. Searched for alpha up to 20, since l0 grows with alpha.
    """
    c, D = case
    eta = 1 / (1 + log_lipschitz_constant(D))
    require(eta * 21 >= 1)
    l0 = next(j for j in range(10**4) if binomial_at_most(j, eta, rho) <= eps)
    return at_most(elimination_failure(c, D, m, rho, eps), dimension(D) * (1 - eta**l0) ** m)


@claim("conjunctions-short", m=SAMPLES, **CONJUNCTIONS)
def conjunctions_short(case: Target, m: int) -> Check:
    """For a target of length l, the elimination learner has Pr[h != c] <=
    (n - l) (1 - eta^(l+1))^m.
    """
    c, D = case
    eta, length = 1 / (1 + log_lipschitz_constant(D)), len(c.variables)
    bound = (dimension(D) - length) * (1 - eta ** (length + 1)) ** m
    return at_most(elimination_failure(c, D, m, 0, 0), bound)


@claim("conjunctions-long", rho=SMALL_RADII, **CONJUNCTIONS)
def conjunctions_long(case: Target, rho: int) -> Iterator[Check]:
    """For a target of length l, the elimination learner has RE <= Pr[Bin(l, eta) <= rho]."""
    c, D = case
    eta = 1 / (1 + log_lipschitz_constant(D))
    for x in points(D):
        learned = eliminate([(x, c(x))], len(x))
        yield at_most(RE(learned, c, D, rho), binomial_at_most(len(c.variables), eta, rho))


@claim("elimination-failure", m=SAMPLES, rho=SMALL_RADII, eps=EPSILONS, **CONJUNCTIONS)
def elimination_agrees(case: Target, m: int, rho: int, eps: Rational) -> Iterator[Check]:
    """`elimination_failure` is the learner's own failure probability, for either form of D."""
    c, D = case
    law = points(D)
    fails = law.expect(lambda x: RE(eliminate([(x, c(x))], len(x)), c, D, rho) > eps)
    yield equal(elimination_failure(c, D, 1, rho, eps), fails, "one example")
    yield equal(elimination_failure(c, D, m, rho, eps), elimination_failure(c, law, m, rho, eps))


@claim(
    "conjunctions-apart",
    where="Poster: Monotone Conjunctions",
    length=strategies.sizes(),
    rho=strategies.sizes(),
    exhaustive=grid("l from 1 to 7, rho from 1 to 3", length=range(1, 8), rho=range(1, 4)),
    tries=40,
)
def conjunctions_apart(length: int, rho: int) -> Check:
    """Under the uniform distribution, two disjoint conjunctions of length l have
    RE = 1 - (1 - Pr[Bin(l, 1/2) <= rho])^2. That is 3/4 at l = 2 rho + 1.
    """
    return equal(RE(*disjoint(length), rho), 1 - (1 - binomial_at_most(length, Q("1/2"), rho)) ** 2)


@claim(
    "conjunctions-lower",
    where="Poster: Monotone Conjunctions",
    length=strategies.sizes(1, 5),
    m=strategies.sizes(0),
    exhaustive=grid("l from 1 to 3, m from 0 to 3", length=range(1, 4), m=range(4)),
    tries=40,
)
def conjunctions_lower(length: int, m: int) -> Check:
    """Two disjoint conjunctions of length l give the same m examples with probability
    (1 - 2^(1-l) (1 - 2^-l))^m. With half of that, any learner has the wrong one in mind, and by
    the triangle inequality its RE on one of them is at least half of theirs on each other.
    """
    first, second, uniform = disjoint(length)
    labels = points(uniform).map(lambda x: (first(x), second(x)))
    alike = Objective.from_machine(labels, m, True, lambda s, pair: s and pair[0] == pair[1], bool)
    return equal(alike.mean, (1 - Q("1/2") ** (length - 1) * (1 - Q("1/2") ** length)) ** m)
