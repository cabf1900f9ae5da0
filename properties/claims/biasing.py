"""Theorem 6 and its proof: Appendices A.1 and A.2. f is in [-1, 1] except in the theorem."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from properties import Check, at_most, equal, grid, strategies, true
from properties.claims.common import (
    COIN,
    SIGNED,
    Q,
    analyze,
    boolean_functions,
    claim,
    honest_law,
    prefixes,
    step_ratios,
)
from properties.claims.proofs import biasing as proofs
from properties.claims.theories.sequences import AnyObjective
from properties.framework.models import defined_as
from reference import (
    Objective,
    PRes,
    PTam,
    Resetting,
    Tampering,
    Variation,
    earlier_bias,
    legality,
    optimal,
    p_res_bias,
    p_tam_bias,
    partial_average,
)

if TYPE_CHECKING:
    from sympy import Rational


P = strategies.probabilities()
SIGNED_F = strategies.objectives(bounds=SIGNED, non_product=True)
UNIT_F = strategies.objectives(non_product=True)
SIGNED_SCOPE, UNIT_SCOPE = boolean_functions(SIGNED), boolean_functions()
SIGNED_LAWS, UNIT_LAWS = boolean_functions(SIGNED, all_p=False), boolean_functions(all_p=False)
MAJORITY = grid(
    "all 2^1001 sequences of a majority vote at p = 1/10, by the likelihood ratio",
    f=lambda: [Objective.from_counts(COIN, 1001, lambda c: 1 if c[1] > 500 else -1, SIGNED)],
    p=lambda: [Q("1/10")],
)


@defined_as(AnyObjective.averages)
def averages(f: Objective) -> list[tuple[Rational, Rational]]:
    """For each prefix, the partial averages a before its last block and b after it."""
    return [(partial_average(f, z[:-1]), partial_average(f, z)) for z in prefixes(f)]


@claim(
    "proposition-17",
    where="Proposition 17",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=proofs.rule_is_a_probability,
)
def proposition_17(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam's rejection probabilities lie in [0, 1]."""
    for a, b in averages(f):
        yield at_most(0, PTam.rejection(p, a, b), "0 <= r")
        yield at_most(PTam.rejection(p, a, b), 1, "r <= 1")


@claim(
    "proposition-20",
    where="Proposition 20",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_SCOPE,
    proof=proofs.rule_is_a_probability,
)
def proposition_20(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Res's rejection probabilities lie in [0, 1]."""
    for a, b in averages(f):
        yield at_most(0, PRes.rejection(p, a, b), "0 <= r")
        yield at_most(PRes.rejection(p, a, b), 1, "r <= 1")


@claim(
    "claim-1",
    where="Claim 1",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_LAWS,
    proof=proofs.of_step_law(PTam),
)
def claim_1(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam's step law over D is (2 - p + pb) / (2 - p + pa)."""
    for (a, b), step in zip(averages(f), step_ratios(f, PTam(p)), strict=True):
        yield equal(step, (2 - p + p * b) / (2 - p + p * a))


@claim(
    "claim-2",
    where="Claim 2",
    f=SIGNED_F,
    p=P,
    exhaustive=SIGNED_LAWS,
    proof=proofs.of_step_law(PRes),
)
def claim_2(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Res's step law over D is (2 + p + pb) / (2 + p + pa)."""
    for (a, b), step in zip(averages(f), step_ratios(f, PRes(p)), strict=True):
        yield equal(step, (2 + p + p * b) / (2 + p + p * a))


@defined_as(AnyObjective.likelihood_ratios)
def likelihood_ratios(f: Objective, attack: Variation) -> list[tuple[Rational, Rational]]:
    """f(z), and Pr[z] under the attack over the honest Pr[z], for all sequences z.

    They are listed one by one where that is short, or where the graph finds no ratio for a value.
    """
    result = analyze(attack, f)
    found = list((result.likelihood_ratios() or {}).items())
    if f.graph.count() <= 256 or not found:
        law = result.law()
        found += [(f(z), law[z] / honest) for z, honest in honest_law(f).items()]
    return found


@claim(
    "corollary-18",
    where="Corollary 18",
    f=SIGNED_F,
    p=P,
    exhaustive=[SIGNED_LAWS, MAJORITY],
    proof=proofs.of_growth(PTam),
)
def corollary_18(f: Objective, p: Rational) -> Iterator[Check]:
    """Under p-Tam, Pr[z] grows by (2 - p + p f(z)) / (2 - p + p mu), for any joint source."""
    for value, growth in likelihood_ratios(f, PTam(p)):
        yield equal(growth, (2 - p + p * value) / (2 - p + p * f.mean))


@claim(
    "corollary-21",
    where="Corollary 21",
    f=SIGNED_F,
    p=P,
    exhaustive=[SIGNED_LAWS, MAJORITY],
    proof=proofs.of_growth(PRes),
)
def corollary_21(f: Objective, p: Rational) -> Iterator[Check]:
    """Under p-Res, Pr[z] grows by (2 + p + p f(z)) / (2 + p + p mu), for any joint source."""
    for value, growth in likelihood_ratios(f, PRes(p)):
        yield equal(growth, (2 + p + p * value) / (2 + p + p * f.mean))


@claim(
    "corollary-19",
    where="Corollary 19",
    f=SIGNED_F,
    p=P,
    proof=proofs.of_bias(PTam),
    exhaustive=SIGNED_SCOPE,
)
def corollary_19(f: Objective, p: Rational) -> Check:
    """p-Tam's bias is p nu / (2 - p + p mu)."""
    return equal(analyze(PTam(p), f).bias, p * f.variance / (2 - p + p * f.mean))


@claim(
    "corollary-22",
    where="Corollary 22",
    f=SIGNED_F,
    p=P,
    proof=proofs.of_bias(PRes),
    exhaustive=SIGNED_SCOPE,
)
def corollary_22(f: Objective, p: Rational) -> Check:
    """p-Res's bias is p nu / (2 + p + p mu)."""
    return equal(analyze(PRes(p), f).bias, p * f.variance / (2 + p + p * f.mean))


@claim("theorem-6", where="Theorem 6", f=UNIT_F, p=P, proof=proofs.theorem_6, exhaustive=UNIT_SCOPE)
def theorem_6(f: Objective, p: Rational) -> Iterator[Check]:
    """For f in [0, 1], p-Tam's bias is p nu / (1 - p + p mu), and p-Res's is p nu / (1 + p mu)."""
    yield equal(analyze(PTam(p), f).bias, p_tam_bias(p, f.mean, f.variance), "p-Tam")
    yield equal(analyze(PRes(p), f).bias, p_res_bias(p, f.mean, f.variance), "p-Res")


@claim("theorem-6-legal", where="Theorem 6", f=UNIT_F, p=P, exhaustive=UNIT_LAWS)
def theorem_6_legal(f: Objective, p: Rational) -> Iterator[Check]:
    """p-Tam is a p-tampering attack, and p-Res is a p-resetting attack."""
    yield true(legality(Tampering(p), PTam(p), f), "p-Tam")
    yield true(legality(Resetting(p), PRes(p), f), "p-Res")


@claim(
    "theorem-6-keeps-mass",
    where="Theorem 6 and Section 4",
    f=UNIT_F,
    p=P,
    proof=proofs.keeps_mass,
    exhaustive=UNIT_LAWS,
)
def theorem_6_keeps_mass(f: Objective, p: Rational) -> Iterator[Check]:
    """Under either attack, each block keeps at least 1 - p of its honest probability."""
    for attack in PTam(p), PRes(p):
        yield from (at_most(1 - p, step) for step in step_ratios(f, attack))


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
