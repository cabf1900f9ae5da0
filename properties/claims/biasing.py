"""Theorem 6 and its proof: Appendices A.1 and A.2. f is in [-1, 1] except in the theorem."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from exact import Prefix
from properties import Check, Proof, at_most, equal, for_all, grid, strategies, true
from properties.claims.common import (
    COIN,
    SIGNED,
    Q,
    between,
    boolean_functions,
    claim,
    honest_law,
    prefixes,
    step_laws,
    symbols,
)
from reference import (
    Objective,
    PRes,
    PTam,
    Resetting,
    Tampering,
    Variation,
    analyze,
    earlier_bias,
    legality,
    optimal,
    p_res_bias,
    p_tam_bias,
    partial_average,
    variation,
)
from reference.tampering.biasing import Real

if TYPE_CHECKING:
    from sympy import Rational


P = strategies.probabilities()
SIGNED_F = strategies.objectives(bounds=SIGNED, non_product=True)
UNIT_F = strategies.objectives(non_product=True)
SIGNED_SCOPE, UNIT_SCOPE = boolean_functions(SIGNED), boolean_functions()
MAJORITY = grid(
    "all 2^1001 sequences of a majority vote at p = 1/10, by the likelihood ratio",
    f=lambda: [Objective.from_counts(COIN, 1001, lambda c: 1 if c[1] > 500 else -1, SIGNED)],
    p=lambda: [Q("1/10")],
)


def averages(f: Objective) -> Iterator[tuple[Prefix, Rational, Rational]]:
    """Each prefix z, with the partial averages a before its last block and b after it."""
    for z in prefixes(f):
        yield z, partial_average(f, z[:-1]), partial_average(f, z)


def _symbolic() -> tuple[Real, Real, Real, list[Real]]:
    p, a, b = symbols("p a b")
    return p, a, b, [p > 0, p < 1, *between(-1, 1, a, b)]


def _prove_probability(kind: type[Variation]) -> Proof:
    p, a, b, ranges = _symbolic()
    r = kind.rejection(p, a, b)
    return for_all(
        "the rule lies in [0, 1] for all p, a and b", [at_most(0, r), at_most(r, 1)], ranges
    )


@claim(
    "proposition-17",
    where="Proposition 17",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=partial(_prove_probability, PTam),
)
def proposition_17(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam's rejection probabilities lie in [0, 1]."""
    for _, a, b in averages(f):
        yield at_most(0, PTam.rejection(p, a, b), "0 <= r")
        yield at_most(PTam.rejection(p, a, b), 1, "r <= 1")


@claim(
    "proposition-20",
    where="Proposition 20",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=partial(_prove_probability, PRes),
)
def proposition_20(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Res's rejection probabilities lie in [0, 1]."""
    for _, a, b in averages(f):
        yield at_most(0, PRes.rejection(p, a, b), "0 <= r")
        yield at_most(PRes.rejection(p, a, b), 1, "r <= 1")


def _prove_step_law(kind: type[Variation], sign: int) -> Iterator[Proof]:
    (p, a, b, ranges), (c, w) = _symbolic(), symbols("c w")
    mixed = w * kind.rejection(p, a, b) + (1 - w) * kind.rejection(p, a, c)
    yield for_all(
        "the rule is affine in b, so under any D its mean is its value at b = a",
        equal(mixed, kind.rejection(p, a, w * b + (1 - w) * c)),
        ranges,
    )
    step = variation(p, 1 - kind.rejection(p, a, b), kind.rejection(p, a, a), kind(0).rounds)
    yield for_all(
        "with that mean, the loop's law over D is the stated quotient for all p, a and b",
        equal(step, (2 + sign * p + p * b) / (2 + sign * p + p * a)),
        ranges,
    )


@claim(
    "claim-1",
    where="Claim 1",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=partial(_prove_step_law, PTam, -1),
)
def claim_1(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam's step law over D is (2 - p + pb) / (2 - p + pa)."""
    attacked, honest = step_laws(analyze(PTam(p), f).law()), step_laws(honest_law(f))
    for z, a, b in averages(f):
        yield equal(attacked.get(z, 0) / honest[z], (2 - p + p * b) / (2 - p + p * a))


@claim(
    "claim-2",
    where="Claim 2",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=partial(_prove_step_law, PRes, 1),
)
def claim_2(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Res's step law over D is (2 + p + pb) / (2 + p + pa)."""
    attacked, honest = step_laws(analyze(PRes(p), f).law()), step_laws(honest_law(f))
    for z, a, b in averages(f):
        yield equal(attacked.get(z, 0) / honest[z], (2 + p + p * b) / (2 + p + p * a))


def likelihood_ratios(attack: Variation, f: Objective) -> list[tuple[Rational, Rational]]:
    """f(z), and Pr[z] under the attack over the honest Pr[z], for all sequences z.

    They are listed one by one where that is short, or where the graph finds no ratio for a value.
    """
    result = analyze(attack, f)
    found = list((result.likelihood_ratios() or {}).items())
    if f.graph.count() <= 256 or not found:
        law = result.law()
        found += [(f(z), law[z] / honest) for z, honest in honest_law(f).items()]
    return found


def _prove_telescoping(kind: type[Variation], sign: int) -> Proof:
    (p, a, b, ranges), mu = _symbolic(), symbols("mu")
    before, after = ((2 + sign * p + p * x) / (2 + sign * p + p * mu) for x in (a, b))
    step = variation(p, 1 - kind.rejection(p, a, b), kind.rejection(p, a, a), kind(0).rounds)
    return for_all(
        "the inductive step: one more block keeps the likelihood ratio's form",
        equal(before * step, after),
        [*ranges, *between(-1, 1, mu)],
        partial=True,
    )


@claim(
    "corollary-18",
    where="Corollary 18",
    f=SIGNED_F,
    p=P,
    exhaustive=[SIGNED_SCOPE, MAJORITY],
    proof=partial(_prove_telescoping, PTam, -1),
)
def corollary_18(f: Objective, p: Rational) -> Iterator[Check]:
    """Under p-Tam, Pr[z] grows by (2 - p + p f(z)) / (2 - p + p mu), for any joint source."""
    for value, growth in likelihood_ratios(PTam(p), f):
        yield equal(growth, (2 - p + p * value) / (2 - p + p * f.mean))


@claim(
    "corollary-21",
    where="Corollary 21",
    f=SIGNED_F,
    p=P,
    exhaustive=[SIGNED_SCOPE, MAJORITY],
    proof=partial(_prove_telescoping, PRes, 1),
)
def corollary_21(f: Objective, p: Rational) -> Iterator[Check]:
    """Under p-Res, Pr[z] grows by (2 + p + p f(z)) / (2 + p + p mu), for any joint source."""
    for value, growth in likelihood_ratios(PRes(p), f):
        yield equal(growth, (2 + p + p * value) / (2 + p + p * f.mean))


@claim("corollary-19", where="Corollary 19", f=SIGNED_F, p=P, exhaustive=SIGNED_SCOPE)
def corollary_19(f: Objective, p: Rational) -> Check:
    """p-Tam's bias is p nu / (2 - p + p mu)."""
    return equal(analyze(PTam(p), f).bias, p * f.variance / (2 - p + p * f.mean))


@claim("corollary-22", where="Corollary 22", f=SIGNED_F, p=P, exhaustive=SIGNED_SCOPE)
def corollary_22(f: Objective, p: Rational) -> Check:
    """p-Res's bias is p nu / (2 + p + p mu)."""
    return equal(analyze(PRes(p), f).bias, p * f.variance / (2 + p + p * f.mean))


@claim("theorem-6", where="Theorem 6", f=UNIT_F, p=P, exhaustive=UNIT_SCOPE)
def theorem_6(f: Objective, p: Rational) -> Iterator[Check]:
    """For f in [0, 1], p-Tam's bias is p nu / (1 - p + p mu), and p-Res's is p nu / (1 + p mu)."""
    yield equal(analyze(PTam(p), f).bias, p_tam_bias(p, f.mean, f.variance), "p-Tam")
    yield equal(analyze(PRes(p), f).bias, p_res_bias(p, f.mean, f.variance), "p-Res")


@claim("theorem-6-legal", where="Theorem 6", f=UNIT_F, p=P, exhaustive=UNIT_SCOPE)
def theorem_6_legal(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam is a p-tampering attack, and p-Res is a p-resetting attack."""
    yield true(legality(Tampering(p), PTam(p), f), "p-Tam")
    yield true(legality(Resetting(p), PRes(p), f), "p-Res")


@claim(
    "theorem-6-keeps-mass", where="Theorem 6 and Section 4", f=UNIT_F, p=P, exhaustive=UNIT_SCOPE
)
def theorem_6_keeps_mass(f: Objective, p: Rational) -> Iterator[Check]:
    """Under either attack, each block keeps at least 1 - p of its honest probability."""
    honest = step_laws(honest_law(f))
    for attack in PTam(p), PRes(p):
        attacked = step_laws(analyze(attack, f).law())
        yield from (at_most((1 - p) * honest[z], attacked.get(z, 0)) for z in honest)


@claim(
    "theorem-6-beats-earlier",
    where="Theorem 6 and Section 1.1",
    f=UNIT_F,
    p=P,
    exhaustive=UNIT_SCOPE,
)
def theorem_6_beats_earlier(f: Objective, p: Rational) -> Iterator[Check]:
    """Each attack's bias is at least the earlier 2p nu / (3 + 4p)."""
    for attack in PTam(p), PRes(p):
        yield at_most(earlier_bias(p, f.variance), analyze(attack, f).bias)


@claim("theorem-6-below-best", where="Theorem 6", f=UNIT_F, p=P, exhaustive=UNIT_SCOPE)
def theorem_6_below_best(f: Objective, p: Rational) -> Iterator[Check]:
    """Each attack's bias is at most that of the best adversary of its class."""
    yield at_most(analyze(PTam(p), f).bias, optimal(Tampering(p), f).bias, "p-Tam")
    yield at_most(analyze(PRes(p), f).bias, optimal(Resetting(p), f).bias, "p-Res")
