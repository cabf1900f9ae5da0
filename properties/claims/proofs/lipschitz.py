"""What log-Lipschitz distributions give: Theorem 7, and Lemmas 17, 18 and 25 of the JMLR paper."""

from __future__ import annotations

from collections.abc import Callable

from properties import exp_above_tangent, exp_of_log, exp_of_sum, implies, induction, prove
from properties.claims.proofs.facts import power_at_least, scaled, within
from properties.claims.theories.lipschitz import PREFIX, AnyPoints
from properties.framework.kernel.analysis import BELOW, EXP, LOG, hoeffding
from properties.framework.kernel.rules import Facts, Lemma, lemma, premise
from properties.framework.kernel.terms import INT, NAT, Term, every


def _each_bit_has_its_share(t: AnyPoints) -> Lemma:
    """Lemma 32: whatever came before, each value of the next bit has at least eta of the mass."""
    twins = induction(
        "marginals keep alpha",
        lambda m, a, b: implies(
            every(t.twins(a, b), t.left(a) == m, t.left(b) == m),
            (t.eta * t.total(a, m) <= (1 - t.eta) * t.total(b, m)) & (t.total(a, m) >= 0),
        ),
        base=lambda a, b: [t.is_log_lipschitz(a, b), t.is_a_tree(a)],
        step=lambda m, a, b, shorter: [
            t.is_log_lipschitz(a, b),
            *(t.is_a_tree(s) for s in (a, b)),
            *(shorter(way(a), way(b)) for way in (t.hit, t.miss)),
        ],
        a=PREFIX,
        b=PREFIX,
    )

    def shares(s: Term, m: Term) -> Term:
        sides = [t.total(way(s), m) for way in (t.hit, t.miss)]
        return every(*((side >= 0) & (side >= t.eta * sum(sides)) for side in sides))

    return lemma(
        "each value of the next bit has eta of the mass",
        lambda s, m: implies(t.left(s) == m + 1, shares(s, m)),
        lambda s, m: [t.is_a_tree(s), twins(m, t.hit(s), t.miss(s)), twins(m, t.miss(s), t.hit(s))],
        s=PREFIX,
        m=NAT,
    )


def _on_all_below(
    t: AnyPoints, name: str, statement: Callable[[Term, Term], Term], at_a_point: Lemma
) -> Lemma:
    """What holds at each point, and of a prefix if it does of both its children."""
    return induction(
        name,
        lambda m, s: implies(t.left(s) == m, statement(s, m)),
        base=lambda s: [t.is_a_tree(s), at_a_point(s)],
        step=lambda m, s, shorter: [t.is_a_tree(s), shorter(t.hit(s)), shorter(t.miss(s))],
        s=PREFIX,
    )


def _is_a_part(t: AnyPoints) -> Lemma:
    return _on_all_below(
        t,
        "the event has a part of the mass",
        lambda s, m: within(0, t.inside(s, m), t.total(s, m)),
        t.is_a_tree,
    )


def parities_differ(case: AnyPoints) -> list[Facts]:
    t, share, part = case, _each_bit_has_its_share(case), _is_a_part(case)
    last_bit = premise(
        "the parities differ at one of the two values of some bit, which is read last",
        lambda s: (
            (t.d >= 1)
            & (t.rest == 0)
            & implies(t.left(s) == 1, t.event(t.hit(s)) | t.event(t.miss(s)))
        ),
        s=PREFIX,
    )
    each = induction(
        "the event has eta of the mass",
        lambda m, s: implies(t.left(s) == m + 1, t.inside(s, m + 1) >= t.eta * t.total(s, m + 1)),
        base=lambda s: [
            last_bit(s),
            share(s, 0),
            t.is_a_tree(s),
            part(0, t.hit(s)),
            part(0, t.miss(s)),
        ],
        step=lambda m, s, shorter: [t.is_a_tree(s), shorter(t.hit(s)), shorter(t.miss(s))],
        s=PREFIX,
    )
    return [t.is_a_law(), last_bit(t.root), each(t.rest + t.d - 1, t.root)]


def shallow_errors_are_heavy(case: AnyPoints) -> list[Facts]:
    t, share, part = case, _each_bit_has_its_share(case), _is_a_part(case)
    depth, apart = t.numbers["depth"], t.numbers["apart"]
    cube = premise(
        "if they are not consistent to a depth, they differ wherever some literals all hold: those"
        " that activate a node of each, of which there are at most twice the depth",
        lambda s: implies(
            apart, (t.d <= 2 * depth) & implies((t.left(s) == 0) & (t.misses(s) == 0), t.event(s))
        ),
        s=PREFIX,
    )
    whole = _on_all_below(
        t,
        "past the literals, all the mass is in the event",
        lambda s, m: implies(
            every(apart, t.misses(s) == 0, m <= t.rest), t.inside(s, m) == t.total(s, m)
        ),
        cube,
    )
    each = induction(
        "each literal keeps eta of the mass",
        lambda m, s: implies(
            every(apart, t.misses(s) == 0, t.left(s) == t.rest + m),
            t.inside(s, t.rest + m) >= t.eta**m * t.total(s, t.rest + m),
        ),
        base=lambda s: whole(t.rest, s),
        step=lambda m, s, fewer: [
            t.is_a_law(),
            t.is_a_tree(s),
            fewer(t.hit(s)),
            part(t.rest + m, t.miss(s)),
            share(s, t.rest + m),
            power_at_least(0, t.eta, m),
            scaled(t.eta * t.total(s, t.rest + m + 1), t.total(t.hit(s), t.rest + m), t.eta**m),
        ],
        s=PREFIX,
    )
    falls = induction(
        "powers of eta fall",
        lambda more, j: t.eta ** (j + more) <= t.eta**j,
        step=lambda more, j, fewer: [fewer(j), t.is_a_law(), power_at_least(0, t.eta, j + more)],
        j=NAT,
    )
    return [t.is_a_law(), cube(t.root), each(t.d, t.root), falls(2 * depth - t.d, t.d)]


def few_false_literals(case: AnyPoints) -> list[Facts]:
    t, share, part = case, _each_bit_has_its_share(case), _is_a_part(case)
    rho, eta = t.numbers["rho"], t.eta
    mends_one = premise(
        "a flip makes at most one literal true",
        lambda s: implies((t.left(s) == 0) & t.event(s), t.misses(s) <= rho),
        s=PREFIX,
    )
    lost = _on_all_below(
        t,
        "past rho false literals, no mass is in the event",
        lambda s, m: implies(t.misses(s) > rho, t.inside(s, m) <= 0),
        mends_one,
    )
    grows = induction(
        "a tail grows",
        lambda m, j: BELOW(eta, j - 1, m) <= BELOW(eta, j, m),
        step=lambda m, j, fewer: [
            t.is_a_law(),
            fewer(j),
            fewer(j - 1),
            scaled(BELOW(eta, j - 2, m), BELOW(eta, j - 1, m), eta),
            scaled(BELOW(eta, j - 1, m), BELOW(eta, j, m), 1 - eta),
        ],
        j=INT,
    )
    mixes = lemma(
        "more misses than eta only lower the tail",
        lambda hits, misses, high, low: implies(
            (low <= high) & (misses >= eta * (hits + misses)),
            hits * high + misses * low <= (hits + misses) * (eta * low + (1 - eta) * high),
        ),
    )

    def step(m: Term, s: Term, fewer: Lemma) -> list[Facts]:
        j, sides = rho + 1 - t.misses(s), [t.total(way(s), t.rest + m) for way in (t.hit, t.miss)]
        tails = BELOW(eta, j, m), BELOW(eta, j - 1, m)
        after = [fewer(t.hit(s)), fewer(t.miss(s))]
        return [t.is_a_tree(s), after, share(s, t.rest + m), grows(m, j), mixes(*sides, *tails)]

    each = induction(
        "the false literals are at least binomial",
        lambda m, s: implies(
            t.left(s) == t.rest + m,
            t.inside(s, t.rest + m)
            <= t.total(s, t.rest + m) * BELOW(eta, rho + 1 - t.misses(s), m),
        ),
        base=lambda s: [lost(t.rest, s), part(t.rest, s)],
        step=step,
        s=PREFIX,
    )
    bound = t.chance <= BELOW(eta, rho + 1, t.d)
    return [t.is_a_law(), prove("the binomial tail", bound, t.is_a_law(), each(t.d, t.root))]


def long_conjunctions_are_far(case: AnyPoints) -> list[Facts]:
    """Hoeffding's inequality gives exp(-d eta^2 / 2), where Azuma's has an 8 in place of the 2."""
    t, eps = case, case.numbers["eps"]
    x, log = t.d * t.eta**2 / 2, LOG(1 / eps)
    large = prove(
        "exp(d eta^2 / 2) >= 1 / eps",
        EXP(x) >= 1 / eps,
        [t.is_a_law(), exp_of_log(1 / eps), exp_of_sum(log, x - log), exp_above_tangent(x - log)],
        scaled(1, EXP(x - log), EXP(log)),
    )
    small = prove("exp(-d eta^2 / 2) <= eps", EXP(-x) <= eps, large, exp_of_sum(x, -x))
    return [few_false_literals(t), hoeffding(t.eta, t.numbers["rho"] + 1, t.d, t.eta / 2), small]
