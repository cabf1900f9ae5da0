"""Theorem 6 and its proof: Appendices A.1 and A.2. f is in [-1, 1] except in the theorem."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from properties import Check, Proof, Scope, at_most, claim, equal, for_all, strategies, true
from properties.claims.common import (
    COIN,
    SIGNED,
    Q,
    between,
    boolean_functions,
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
    analyze,
    earlier_bias,
    legality,
    optimal,
    p_res_bias,
    p_tam_bias,
    partial_average,
    variation,
)

Kind = type[PTam] | type[PRes]
SMALL: dict[str, Any] = {
    "f": strategies.objectives(bounds=SIGNED, non_product=True),
    "p": strategies.probabilities(),
    "exhaustive": boolean_functions(SIGNED),
}


def weight(kind: Kind, p: Any, x: Any) -> Any:
    """The factor in Claims 1 and 2, and in the corollaries that follow from them."""
    return 2 - p + p * x if kind is PTam else 2 + p + p * x


def _symbolic() -> tuple[Any, Any, Any, list[Any]]:
    p, a, b = symbols("p a b")
    return p, a, b, [p > 0, p < 1, *between(-1, 1, a, b)]


def _in_unit_interval(r: Any) -> list[Check]:
    return [at_most(0, r, "0 <= r"), at_most(r, 1, "r <= 1")]


def _well_defined(kind: Kind, f: Objective, p: Any) -> Iterator[Check]:
    for z in prefixes(f):
        yield from _in_unit_interval(
            kind.rejection(p, partial_average(f, z[:-1]), partial_average(f, z))
        )


def _prove_well_defined(kind: Kind) -> Proof:
    p, a, b, ranges = _symbolic()
    return for_all(
        "the rule lies in [0, 1] for all p, a and b",
        _in_unit_interval(kind.rejection(p, a, b)),
        ranges,
    )


@claim("proposition-17", where="Proposition 17", proof=lambda: _prove_well_defined(PTam), **SMALL)
def proposition_17(f: Objective, p: Any) -> Iterator[Check]:
    """p-Tam's rejection probabilities lie in [0, 1]."""
    return _well_defined(PTam, f, p)


@claim("proposition-20", where="Proposition 20", proof=lambda: _prove_well_defined(PRes), **SMALL)
def proposition_20(f: Objective, p: Any) -> Iterator[Check]:
    """p-Res's rejection probabilities lie in [0, 1]."""
    return _well_defined(PRes, f, p)


def _step_law(kind: Kind, f: Objective, p: Any) -> Iterator[Check]:
    attacked = step_laws(analyze(kind(p), f).law())
    for z, honest in step_laws(honest_law(f)).items():
        a, b = partial_average(f, z[:-1]), partial_average(f, z)
        yield equal(
            attacked.get(z, 0) / honest, weight(kind, p, b) / weight(kind, p, a), "step law over D"
        )


def _symbolic_step(kind: Kind, p: Any, a: Any, b: Any) -> Any:
    return variation(p, 1 - kind.rejection(p, a, b), kind.rejection(p, a, a), kind(0).rounds)


def _prove_step_law(kind: Kind) -> Iterator[Proof]:
    (p, a, b, ranges), (c, w) = _symbolic(), symbols("c w")
    mixed = w * kind.rejection(p, a, b) + (1 - w) * kind.rejection(p, a, c)
    yield for_all(
        "the rule is affine in b, so under any D its mean is its value at b = a",
        equal(mixed, kind.rejection(p, a, w * b + (1 - w) * c)),
        ranges,
    )
    yield for_all(
        "with that mean, the loop's law over D is the stated quotient for all p, a and b",
        equal(_symbolic_step(kind, p, a, b), weight(kind, p, b) / weight(kind, p, a)),
        ranges,
    )


@claim("claim-1", where="Claim 1", proof=lambda: _prove_step_law(PTam), **SMALL)
def claim_1(f: Objective, p: Any) -> Iterator[Check]:
    """p-Tam's step law over D is (2 - p + pb) / (2 - p + pa)."""
    return _step_law(PTam, f, p)


@claim("claim-2", where="Claim 2", proof=lambda: _prove_step_law(PRes), **SMALL)
def claim_2(f: Objective, p: Any) -> Iterator[Check]:
    """p-Res's step law over D is (2 + p + pb) / (2 + p + pa)."""
    return _step_law(PRes, f, p)


def _whole_law(kind: Kind, f: Objective, p: Any) -> Iterator[Check]:
    result = analyze(kind(p), f)
    ratios = result.likelihood_ratios()
    yield true(bool(ratios), "all paths into a node agree on the likelihood ratio")
    for value, found in (ratios or {}).items():
        yield equal(found, weight(kind, p, value) / weight(kind, p, f.mean), "likelihood ratio")
    if f.n <= 8:
        law = result.law()
        for z, honest in honest_law(f).items():
            yield equal(law[z], weight(kind, p, f(z)) / weight(kind, p, f.mean) * honest, "Pr[z]")


def _prove_telescoping(kind: Kind) -> Proof:
    (p, a, b, ranges), mu = _symbolic(), symbols("mu")
    before, after = (weight(kind, p, x) / weight(kind, p, mu) for x in (a, b))
    return for_all(
        "the inductive step: one more block keeps the likelihood ratio's form",
        equal(before * _symbolic_step(kind, p, a, b), after),
        [*ranges, *between(-1, 1, mu)],
        partial=True,
    )


MAJORITY = Scope(
    "all 2^1001 sequences of a majority vote at p = 1/10, by the likelihood ratio",
    lambda: [
        {
            "f": Objective.from_counts(COIN, 1001, lambda c: 1 if c[1] > 500 else -1, SIGNED),
            "p": Q("1/10"),
        }
    ],
)
LARGE_TOO = {**SMALL, "exhaustive": [SMALL["exhaustive"], MAJORITY]}


@claim("corollary-18", where="Corollary 18", proof=lambda: _prove_telescoping(PTam), **LARGE_TOO)
def corollary_18(f: Objective, p: Any) -> Iterator[Check]:
    """Under p-Tam, Pr[z] grows by (2 - p + p f(z)) / (2 - p + p mu), for any joint source."""
    return _whole_law(PTam, f, p)


@claim("corollary-21", where="Corollary 21", proof=lambda: _prove_telescoping(PRes), **LARGE_TOO)
def corollary_21(f: Objective, p: Any) -> Iterator[Check]:
    """Under p-Res, Pr[z] grows by (2 + p + p f(z)) / (2 + p + p mu), for any joint source."""
    return _whole_law(PRes, f, p)


@claim("corollary-19", where="Corollary 19", **SMALL)
def corollary_19(f: Objective, p: Any) -> Check:
    """p-Tam's bias is p nu / (2 - p + p mu)."""
    return equal(analyze(PTam(p), f).bias, p * f.variance / weight(PTam, p, f.mean))


@claim("corollary-22", where="Corollary 22", **SMALL)
def corollary_22(f: Objective, p: Any) -> Check:
    """p-Res's bias is p nu / (2 + p + p mu)."""
    return equal(analyze(PRes(p), f).bias, p * f.variance / weight(PRes, p, f.mean))


@claim(
    "theorem-6",
    where="Theorem 6",
    f=strategies.objectives(non_product=True),
    p=strategies.probabilities(),
    exhaustive=boolean_functions(),
)
def theorem_6(f: Objective, p: Any) -> Iterator[Check]:
    """For f in [0, 1], p-Tam's bias is p nu / (1 - p + p mu) and p-Res's is p nu / (1 + p mu).
    Each attack is legal, beats the earlier 2p nu / (3 + 4p), and is at most the best adversary.
    """
    honest = step_laws(honest_law(f))
    for attack, threat, bias in (
        (PTam(p), Tampering(p), p_tam_bias),
        (PRes(p), Resetting(p), p_res_bias),
    ):
        result, best = analyze(attack, f), optimal(threat, f)
        yield equal(result.bias, bias(p, f.mean, f.variance), "bias")
        yield true(legality(threat, attack, f), "legal")
        yield at_most(earlier_bias(p, f.variance), result.bias, "earlier bound")
        yield at_most(result.bias, best.bias, "best adversary")
        yield equal(analyze(best.attack, f).mean, best.mean, "the best adversary, played forward")
        for z, attacked in step_laws(result.law()).items():
            yield at_most((1 - p) * honest[z], attacked, "mass at least (1 - p) D")
