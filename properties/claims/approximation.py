"""Appendix A.3: estimated partial averages, and the cut. f is in [-1, 1].

A `-sharp` claim is this project's own, tighter form of a printed bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial, reduce
from itertools import cycle
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq, fmpz_poly
from hypothesis import strategies as st

import reference
from exact import Prefix, cost_of_number, read, spend
from properties import Check, at_most, equal, exp, log, require, strategies
from properties.claims.common import (
    SIGNED,
    Q,
    analyze,
    boolean_functions,
    claim,
    clamp,
    ratio,
    step_laws,
    step_ratios,
)
from properties.claims.proofs import approximation as proofs
from properties.claims.theories.sequences import AnyTwoLaws, AnyTwoVariations, printed_cut
from properties.framework.models import defined_as
from reference import (
    Distribution,
    Enclosure,
    Estimates,
    Objective,
    PRes,
    PTam,
    Variation,
    efficient,
    partial_average,
    variation,
)

if TYPE_CHECKING:
    from sympy import Rational


F, P = strategies.objectives(bounds=SIGNED), strategies.probabilities()
UNIT, SIGNED_UNIT, CUTS = strategies.rationals(), strategies.rationals(-1, 1), strategies.sizes()
OURS = "this project's form of "


def tail(weights: list[int], runs: int, eps: Rational) -> Any:
    """Pr[the mean of `runs` draws misses by eps or more], for evenly spaced values in [-1, 1]."""
    steps, ways = len(weights) - 1, (fmpz_poly(weights) ** runs).coeffs()
    mean, miss = fmpq(sum(j * w for j, w in enumerate(weights)), sum(weights)), read("eps", eps)
    far = sum(
        count for j, count in enumerate(ways) if 2 * abs(fmpq(j, runs) - mean) >= miss * steps
    )
    return Q(fmpq(far, sum(weights) ** runs))


ESTIMATE: dict[str, Any] = {
    "weights": st.lists(st.integers(1, 9), min_size=2, max_size=3),
    "eps": st.integers(3, 20).map(lambda j: Q(fmpq(23 - j, 20))),
    "tries": 40,
}


@claim("lemma-24", where="Lemma 24", **ESTIMATE)
def lemma_24(weights: list[int], eps: Rational) -> Check:
    """The mean of 10 ln(2/eps) / eps^2 runs misses by eps or more with probability at most eps."""
    return at_most(tail(weights, Estimates(eps).runs, eps), eps)


@claim("lemma-24-runs", where="Lemma 24", eps=P)
def lemma_24_runs(eps: Rational) -> Iterator[Check]:
    """An estimate takes 10 ln(2/eps) / eps^2 runs, rounded up."""
    runs, printed = Estimates(eps).runs, 10 * log(2 / eps) / eps**2
    yield at_most(printed, runs, "enough")
    yield at_most(runs - 1, printed, "no more")


@claim("lemma-24-sharp", where=OURS + "Lemma 24", **ESTIMATE)
def lemma_24_sharp(weights: list[int], eps: Rational) -> Check:
    """A fifth of Lemma 24's runs, 2 ln(2/eps) / eps^2, is enough."""
    return at_most(tail(weights, -(-Estimates(eps).runs // 5), eps), eps)


def _moved(kind: type[Variation], p: Any, a: Any, b: Any, error_a: Any, error_b: Any) -> Any:
    """How far the rule moves when its answers have these errors, and are clamped."""
    estimated = kind.rejection(p, clamp(a + error_a), clamp(b + error_b))
    return abs(kind.rejection(p, a, b) - estimated)


ANSWERS: dict[str, Any] = {
    "p": P,
    "eps": P,
    **dict.fromkeys(("a", "b", "off_a", "off_b"), SIGNED_UNIT),
}


@claim(
    "lemma-25",
    where="Lemma 25",
    proof=proofs.of_moved_rule(PRes, lambda p, eps: 3 * eps),
    **ANSWERS,
)
def lemma_25(
    p: Rational, eps: Rational, a: Rational, b: Rational, off_a: Rational, off_b: Rational
) -> Check:
    """Answers within eps move p-Res's rejection probability by at most 3 eps."""
    return at_most(_moved(PRes, p, a, b, off_a * eps, off_b * eps), 3 * eps)


@claim(
    "lemma-25-sharp",
    where=OURS + "Lemma 25",
    proof=proofs.of_moved_rule(PRes, lambda p, eps: (1 + p) * eps / (2 + p * eps)),
    **ANSWERS,
)
def lemma_25_sharp(
    p: Rational, eps: Rational, a: Rational, b: Rational, off_a: Rational, off_b: Rational
) -> Check:
    """Answers within eps move p-Res's rule by at most (1 + p) eps / (2 + p eps)."""
    return at_most(_moved(PRes, p, a, b, off_a * eps, off_b * eps), (1 + p) * eps / (2 + p * eps))


@claim(
    "lemma-31",
    where="Lemma 31",
    proof=proofs.of_moved_rule(PTam, lambda p, eps: 3 * eps),
    **ANSWERS,
)
def lemma_31(
    p: Rational, eps: Rational, a: Rational, b: Rational, off_a: Rational, off_b: Rational
) -> Check:
    """Answers within eps move p-Tam's rejection probability by at most 3 eps."""
    return at_most(_moved(PTam, p, a, b, off_a * eps, off_b * eps), 3 * eps)


@claim(
    "lemma-31-sharp",
    where=OURS + "Lemma 31",
    proof=proofs.of_moved_rule(PTam, lambda p, eps: (2 - p) * eps / (2 + (1 - p) * eps)),
    **ANSWERS,
)
def lemma_31_sharp(
    p: Rational, eps: Rational, a: Rational, b: Rational, off_a: Rational, off_b: Rational
) -> Check:
    """Answers within eps move p-Tam's rule by at most (2 - p) eps / (2 + (1 - p) eps)."""
    return at_most(
        _moved(PTam, p, a, b, off_a * eps, off_b * eps), (2 - p) * eps / (2 + (1 - p) * eps)
    )


Rules = tuple[Distribution, Sequence[Any], Sequence[Any]]  # D, and two acceptance functions


@defined_as(AnyTwoVariations.ratio_and_distance)
def _variations(rules: Rules, p: Rational, k: int) -> tuple[Any, Any]:
    """The largest ratio between two variations of D, and the distance of their acceptances."""
    D, rho, other = rules

    def masses(accept: Any) -> list[Any]:
        return [variation(p, accept[d], 1 - D.expect(accept.__getitem__), k) for d in D]

    return max(map(ratio, masses(rho), masses(other))), max(abs(rho[d] - other[d]) for d in D)


_ACCEPT = st.tuples(*[UNIT] * 8)
VARIATIONS: dict[str, Any] = {
    "rules": st.tuples(strategies.distributions(max_outcomes=8), _ACCEPT, _ACCEPT),
    "p": P,
    "k": CUTS,
}


@claim("lemma-27", where="Lemma 27", proof=proofs.of_lemma_27(printed=True), **VARIATIONS)
def lemma_27(rules: Rules, p: Rational, k: int) -> Check:
    """Variations whose acceptances are within eps have ln ratio <= p / (1 - p) (k^2 + k) eps."""
    largest, eps = _variations(rules, p, k)
    return at_most(log(largest), p / (1 - p) * (k**2 + k) * eps)


@claim(
    "definition-26",
    where="Definition 26",
    D=strategies.distributions(max_outcomes=8),
    rho=_ACCEPT,
    p=P,
    k=CUTS,
)
def definition_26(D: Distribution, rho: Sequence[Rational], p: Rational, k: int) -> Check:
    """A variation has mass 1."""
    failing = 1 - D.expect(rho.__getitem__)
    return equal(D.expect(lambda d: variation(p, rho[d], failing, k)), 1)


@claim(
    "lemma-27-sharp", where=OURS + "Lemma 27", proof=proofs.of_lemma_27(printed=False), **VARIATIONS
)
def lemma_27_sharp(rules: Rules, p: Rational, k: int) -> Check:
    """Variations with acceptances within eps have ratio - 1 <= p / (1 - p) k (k + 3) / 2 eps."""
    largest, eps = _variations(rules, p, k)
    return at_most(largest - 1, p / (1 - p) * k * (k + 3) / 2 * eps)


@st.composite
def joint_pairs(draw: st.DrawFn) -> tuple[Objective, Distribution, Distribution]:
    """A function, and two laws of its sequences: any two, or those of two attacks."""
    f = draw(strategies.objectives(bounds=SIGNED))
    if draw(st.booleans()):
        attacks = st.builds(PRes, P) | st.builds(PTam, P, st.none() | st.integers(1, 3))
        return f, analyze(draw(attacks), f).law(), analyze(draw(attacks), f).law()
    support, weights = analyze(PTam(0), f).law(), draw(st.lists(P, min_size=2, max_size=9))
    X, Y = (
        Distribution.from_weights(dict(zip(support, cycle(weights[j:]), strict=False)))
        for j in (0, 1)
    )
    return f, X, Y


@defined_as(AnyTwoLaws.gap_and_growth)
def _gap_and_growth(pair: tuple[Objective, Distribution, Distribution]) -> tuple[Any, Any]:
    """How far apart the means of f are, and e^(n eps) for the least eps that the laws allow."""
    f, X, Y = pair
    ours, theirs = step_laws(X), step_laws(Y)
    return abs(X.expect(f) - Y.expect(f)), max(ratio(ours[z], theirs[z]) for z in ours) ** f.n


PAIRS: dict[str, Any] = {
    "pair": joint_pairs(),
    "proof": proofs.lemma_28,
    "trivial": lambda pair: pair[1] == pair[2] or not pair[0].variance,
}


@claim("lemma-28", where="Lemma 28", **PAIRS)
def lemma_28(pair: tuple[Objective, Distribution, Distribution]) -> Check:
    """If two joint distributions' step laws have ln ratio <= eps, their means of f differ by at
    most e^(n eps) - 1.
    """
    gap, growth = _gap_and_growth(pair)
    return at_most(gap, growth - 1)


@claim("lemma-28-sharp", where=OURS + "Lemma 28", **PAIRS)
def lemma_28_sharp(pair: tuple[Objective, Distribution, Distribution]) -> Check:
    """Lemma 28's means differ by at most 2 (L - 1) / (L + 1), where L = e^(n eps)."""
    gap, growth = _gap_and_growth(pair)
    return at_most(gap, 2 * (growth - 1) / (growth + 1))


def _cut_ratio(f: Objective, p: Rational, k: int) -> Any:
    return max(map(ratio, step_ratios(f, PTam(p)), step_ratios(f, PTam(p, cut=k))))


@claim("lemma-29", where="Lemma 29", f=F, p=P, k=CUTS, proof=proofs.of_lemma_29(printed=True))
def lemma_29(f: Objective, p: Rational, k: int) -> Check:
    """A cut at k changes each step law by ln ratio <= p / ((1 - p)^2 (2 - p)^(k - 1))."""
    return at_most(log(_cut_ratio(f, p, k)), p / ((1 - p) ** 2 * (2 - p) ** (k - 1)))


@claim(
    "lemma-29-sharp",
    where=OURS + "Lemma 29",
    f=F,
    p=P,
    k=CUTS,
    proof=proofs.of_lemma_29(printed=False),
    exhaustive=boolean_functions(SIGNED, all_p=False, k=[2]),
)
def lemma_29_sharp(f: Objective, p: Rational, k: int) -> Check:
    """A cut at k changes each step law by ratio - 1 <= p / ((1 - p) (2 - p)^k)."""
    return at_most(_cut_ratio(f, p, k) - 1, p / ((1 - p) * (2 - p) ** k))


_LONGEST_EXACT_CUT = 100  # an exact answer's digits grow with k, which grows as 1 / (1 - p)


@defined_as(lambda attack, f: f.effect(attack).mean)
def _mean(attack: Variation, f: Objective) -> Any:
    return reference.analyze(attack, f, exact=(attack.rounds or 0) <= _LONGEST_EXACT_CUT).mean


def _cut_loss(f: Objective, p: Rational, k: int) -> Any:
    return _mean(PTam(p), f) - _mean(PTam(p, cut=k), f)


@defined_as(lambda f, p, eps: f.k)
def _printed_cut(f: Objective, p: Rational, eps: Rational) -> int:
    return printed_cut(p, eps)


@claim(
    "lemma-30",
    where="Lemma 30",
    caveat="for eps up to 1",
    f=F,
    p=P,
    eps=UNIT,
    proof=proofs.lemma_30,
)
def lemma_30(f: Objective, p: Rational, eps: Rational) -> Check:
    """For eps up to 1, with k = 1 - 2 ln((1 - p) eps) / ln(2 - p) rounded up, the cut loses at
    most e^(n eps) - 1.
    """
    require(eps > 0)
    return at_most(_cut_loss(f, p, _printed_cut(f, p, eps)), exp(f.n * eps) - 1)


@claim(
    "lemma-30-sharp",
    where=OURS + "Lemma 30",
    f=F,
    p=P,
    k=CUTS,
    exhaustive=boolean_functions(SIGNED, k=[1]),
    proof=proofs.lemma_30_sharp,
)
def lemma_30_sharp(f: Objective, p: Rational, k: int) -> Check:
    """For any k, the cut loses at most 2np / (2 - p)^k."""
    return at_most(_cut_loss(f, p, k), 2 * f.n * p / (2 - p) ** k)


def worst_oracle_mean(
    attack: Variation, f: Objective, eps: Rational, *, is_exact: bool = True
) -> Any:
    """The least mean of f when an adversary picks every answer within eps, by backward induction.

    A round's value is linear in its rejection probability, which is monotone in each answer, so
    only the extremes matter. This oracle may even answer for the prefix afresh in every round.
    """
    p, miss, D, rounds = read("p", attack.p), read("eps", eps), f.distribution(), attack.rounds or 0
    least = min if is_exact else partial(reduce, arb.min)

    @cache
    def answers(z: Prefix) -> list[Any]:
        average = read("average", partial_average(f, z))
        return [clamp(average - miss), clamp(average + miss)]

    def value(z: Prefix) -> Any:
        if len(z) == f.n:
            return read("f", f(z)) if is_exact else arb(read("f", f(z)))
        after = {d: value((*z, d)) for d in D}
        bits = max(x.height_bits() for x in after.values()) + 30 * rounds if is_exact else 0
        rejects = {
            d: [attack.rejection(p, a, b) for a in answers(z) for b in answers((*z, d))] for d in D
        }

        def one_more_round(rest: Any) -> Any:
            spend(len(D) * (10 + 300 * cost_of_number(bits)))
            return sum(
                D.mass(d) * least((1 - r) * after[d] + r * rest for r in rejects[d]) for d in D
            )

        honest: Any = sum(D.mass(d) * after[d] for d in D)
        looping = honest
        for _ in range(rounds):
            # A ball that a round maps into itself holds the value after any number of rounds.
            if (
                not is_exact
                and one_more_round(ball := looping + arb(0, looping.rad() + 1e-20)) in ball
            ):
                return (1 - p) * honest + p * ball
            looping = one_more_round(looping)
        return (1 - p) * honest + p * looping

    with ctx.workprec(128):
        return Q(value(())) if is_exact else Enclosure.of(value(()))


def _oracle_loss(ideal: Variation, attack: Variation, f: Objective, eps: Rational) -> Any:
    is_exact = (attack.rounds or 0) <= _LONGEST_EXACT_CUT
    return analyze(ideal, f).mean - worst_oracle_mean(attack, f, eps, is_exact=is_exact)


@claim("efficient-p-res", where="Appendix A.3.1", f=F, p=P, eps=P)
def efficient_p_res(f: Objective, p: Rational, eps: Rational) -> Check:
    """Against the worst eps-oracle, p-Res loses at most (1 + 6p eps / (1 - p))^n - 1."""
    return at_most(_oracle_loss(PRes(p), PRes(p), f, eps), (1 + 6 * p * eps / (1 - p)) ** f.n - 1)


@claim("efficient-p-res-sharp", where=OURS + "Appendix A.3.1", f=F, p=P, eps=P)
def efficient_p_res_sharp(f: Objective, p: Rational, eps: Rational) -> Check:
    """Against the worst eps-oracle, p-Res loses at most np (1 + p) eps."""
    return at_most(_oracle_loss(PRes(p), PRes(p), f, eps), f.n * p * (1 + p) * eps)


@claim("efficient-p-tam", where="Appendix A.3.2", f=F, p=P, eps=P, k=CUTS)
def efficient_p_tam(f: Objective, p: Rational, eps: Rational, k: int) -> Check:
    """Against the worst eps-oracle, k-cut p-Tam loses at most (1 + 3p (k^2 + k) eps / (1 - p))^n
    - 1, and what Lemmas 28 and 29 allow the cut.
    """
    by_oracle = (1 + 3 * p * (k**2 + k) * eps / (1 - p)) ** f.n - 1
    by_cut = exp(f.n * p / ((1 - p) ** 2 * (2 - p) ** (k - 1))) - 1
    return at_most(_oracle_loss(PTam(p), PTam(p, cut=k), f, eps), by_oracle + by_cut)


@claim("efficient-p-tam-sharp", where=OURS + "Appendix A.3.2", f=F, p=P, eps=P, k=CUTS)
def efficient_p_tam_sharp(f: Objective, p: Rational, eps: Rational, k: int) -> Check:
    """Against the worst eps-oracle, k-cut p-Tam loses at most npk (2 - p) eps + 2np / (2 - p)^k."""
    bound = f.n * p * k * (2 - p) * eps + 2 * f.n * p / (2 - p) ** k
    return at_most(_oracle_loss(PTam(p), PTam(p, cut=k), f, eps), bound)


@claim("perfect-oracle", where="Constructions 3 and 5", f=F, p=P, k=CUTS)
def perfect_oracle(f: Objective, p: Rational, k: int) -> Iterator[Check]:
    """With eps = 0, the efficient attacks lose nothing to their oracle."""
    for attack in PRes(p), PTam(p, cut=k):
        yield equal(worst_oracle_mean(attack, f, 0), analyze(attack, f).mean)


@claim("efficient-choice", where=OURS + "Appendix A.3", f=F, p=P, loss=P)
def efficient_choice(f: Objective, p: Rational, loss: Rational) -> Iterator[Check]:
    """`efficient` meets the loss that it is asked for."""
    for ideal in PRes(p), PTam(p):
        attack, oracle = efficient(ideal, f.n, loss)
        failed = 2 * ((attack.rounds or 0) + 1) * f.n * oracle.epsilon
        yield at_most(_oracle_loss(ideal, attack, f, oracle.epsilon) + failed, loss)
