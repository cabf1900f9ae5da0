"""Learning under poisoning: Corollaries 7 and 8, and Section 4."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from hypothesis import strategies as st

from exact import memo, spend
from properties import Check, at_most, equal, exp, grid, require, strategies, true
from properties.claims.common import Q, analyze, binomial_at_most, claim, honest_law
from properties.claims.proofs import biasing
from properties.claims.proofs import poisoning as proofs
from properties.claims.theories.learning import UNSEEN, AnyLearner, guessing
from properties.framework.models import defined_as
from reference import (
    Attack,
    Distribution,
    Objective,
    PRes,
    Problem,
    PTam,
    Resetting,
    StrongBudget,
    Table,
    Tampering,
    Threat,
    WeakBudget,
    failure,
    hidden_point,
    learned_risk,
    legality,
    optimal,
    p_res_bias,
    p_tam_bias,
    risk,
    targeted_loss,
    thresholds,
)
from reference.tampering.problems import hide

if TYPE_CHECKING:
    from sympy import Rational


P, UNIT = strategies.probabilities(), strategies.rationals()
Setting = tuple[Problem, int, Table]


@st.composite
def settings(draw: st.DrawFn, *, randomised: bool) -> Setting:
    problem, n = draw(strategies.problems(max_hypotheses=3)), draw(strategies.sizes(1, 2))
    return problem, n, draw(strategies.learners(problem, n, randomised=randomised))


def _one_answer(setting: Sequence[Any], **_: Any) -> bool:
    return len(set(setting[2].values.values())) == 1


@st.composite
def _with_costs(draw: st.DrawFn) -> tuple[Any, ...]:
    """The loss of a right answer, and of a wrong one."""
    return *draw(settings(randomised=True)), (draw(UNIT), draw(UNIT))


@defined_as(lambda f: (f, f.mean, f.variance))
def _error_on_target(setting: Sequence[Any]) -> tuple[Objective, Any, Any]:
    """Corollary 7's f, and the error's mean and variance, worked out without it."""
    problem, n, learner, costs = setting
    x, y = target = problem.data.support[-1]
    f = targeted_loss(
        learner, problem.data, n, target, loss=lambda guess, label: costs[guess != label]
    )
    errors = honest_law(f).map(lambda S: learner(S).expect(lambda h: costs[h(x) != y]))
    mu = errors.expect(lambda error: error)
    return f, mu, errors.expect(lambda error: (error - mu) ** 2)


@claim(
    "corollary-7",
    where="Corollary 7",
    setting=_with_costs(),
    p=P,
    trivial=_one_answer,
    proof=biasing.corollary_7,
)
def corollary_7(setting: Sequence[Any], p: Rational) -> Iterator[Check]:
    """The attacks raise any learner's error on a target by Theorem 6's biases, for randomised
    learners and real-valued losses too.
    """
    f, mu, nu = _error_on_target(setting)
    yield equal(analyze(PTam(p), f).mean, mu + p_tam_bias(p, mu, nu), "p-Tam")
    yield equal(analyze(PRes(p), f).mean, mu + p_res_bias(p, mu, nu), "p-Res")


@st.composite
def _with_eps(draw: st.DrawFn) -> tuple[Any, ...]:
    """eps is the risk of some hypothesis, where >= is not >."""
    problem, n, learner = draw(settings(randomised=False))
    return (
        problem,
        n,
        learner,
        problem.risk(problem.hypotheses[draw(st.integers(0, 2)) % len(problem.hypotheses)]),
    )


@defined_as(lambda f: (f, f.mean))
def _failing(setting: Sequence[Any]) -> tuple[Objective, Any]:
    """Corollary 8's f, and the chance of failing, worked out without it."""
    problem, n, learner, eps = setting
    f = failure(learner, problem.data, n, eps)
    return f, honest_law(f).expect(lambda S: problem.risk(learner(S)) >= eps)


@claim(
    "corollary-8",
    where="Corollary 8",
    setting=_with_eps(),
    p=P,
    trivial=_one_answer,
    proof=biasing.corollary_8,
)
def corollary_8(setting: Sequence[Any], p: Rational) -> Iterator[Check]:
    """A deterministic learner's probability delta of risk >= eps becomes delta / (1 - p + p delta)
    under p-Tam, and delta (1 + p) / (1 + p delta) under p-Res.
    """
    f, delta = _failing(setting)
    yield equal(analyze(PTam(p), f).mean, delta / (1 - p + p * delta), "p-Tam")
    yield equal(analyze(PRes(p), f).mean, delta * (1 + p) / (1 + p * delta), "p-Res")


@claim("label-noise", where="Section 1.1", e=P, p=P, n=strategies.sizes())
def label_noise(e: Rational, p: Rational, n: int) -> Iterator[Check]:
    """A share e of wrong labels rises at best to e + pe(1 - e) by resetting, and to e + p(1 - e)
    by tampering.
    """
    share = Objective.from_counts(
        Distribution({"wrong": e, "right": 1 - e}), n, lambda c: Q(c["wrong"]) / n
    )
    yield equal(optimal(Resetting(p), share).mean, e + p * e * (1 - e), "resetting")
    yield equal(optimal(Tampering(p), share).mean, e + p * (1 - e), "tampering")
    yield equal(optimal(Tampering(p), share, direction="down").mean, (1 - p) * e, "pushed down")


@claim(
    "footnote-12",
    where="Footnote 12",
    setting=settings(randomised=True),
    eps=UNIT,
    trivial=_one_answer,
)
def footnote_12(setting: Setting, eps: Rational) -> Iterator[Check]:
    """With g the mean risk, g <= eps + Pr[risk > eps], and Pr[risk^2 > g]^2 <= g."""
    problem, n, learner = setting
    f = learned_risk(learner, problem.data, n)
    yield at_most(
        f.mean, eps + failure(learner, problem.data, n, eps, strict=True).mean, "mean risk"
    )
    large = honest_law(f).expect(
        lambda S: learner(S).expect(lambda h: problem.risk(h) ** 2 > f.mean)
    )
    yield at_most(large**2, f.mean, "Markov")


@defined_as(lambda threat, problem, n, eps: problem.most_bad(threat, n))
def most_bad(threat: Threat, problem: Problem, n: int, eps: Rational) -> Any:
    """Pr[Bad] under the best adversary of the class."""
    return optimal(threat, problem.bad(n, eps)).mean


@defined_as(lambda problem, u, eps: problem.beta(problem.nothing, u))
def beta(problem: Problem, u: int, eps: Rational) -> Any:
    """Pr[Bad] after u honest examples, by inclusion and exclusion over bad hypotheses."""
    terms: dict[frozenset[Any], int] = {}
    for h in problem.hypotheses:
        if problem.risk(h) > eps:
            mistakes = frozenset((x, y) for x, y in problem.data if h(x) != y)
            spend(3 * len(terms))
            for union, sign in [(frozenset(), -1), *terms.items()]:
                terms[union | mistakes] = terms.get(union | mistakes, 0) - sign
    return sum(
        sign * (1 - problem.data.expect(union.__contains__)) ** u for union, sign in terms.items()
    )


def _never_bad(problem: Problem, eps: Rational, **_: Any) -> bool:
    return bool(beta(problem, 1, eps) == 0)


BAD: dict[str, Any] = {
    "problem": strategies.problems(), "n": strategies.sizes(), "p": P,
    "eps": UNIT.filter(lambda eps: 2 * eps <= 1), "trivial": _never_bad,
}  # fmt: skip
THRESHOLDS = grid(
    "every threshold on 4 even points, n from 1 to 6, eps in {0, 1/4}, p in {1/4, 1/2}",
    problem=lambda: [thresholds(4, t) for t in range(5)],
    n=range(1, 7),
    eps=lambda: [Q(0), Q("1/4")],
    p=lambda: [Q("1/4"), Q("1/2")],
)


@claim(
    "theorem-13",
    where="Theorem 13",
    caveat="given Hoeffding",
    share=P,
    proof=proofs.theorem_13,
    **BAD,
)
def theorem_13(problem: Problem, n: int, eps: Rational, p: Rational, share: Rational) -> Check:
    """Against every p-tampering adversary, Pr[Bad] <= exp(-2nq^2) + beta(n (1 - p - q)), for each
    q between 0 and 1 - p.
    """
    q = share * (1 - p)
    bound = exp(-2 * n * q**2) + beta(problem, math.ceil(n * (1 - p - q)), eps)
    return at_most(most_bad(Tampering(p), problem, n, eps), bound)


@claim("theorem-13-sharp", where="this project's form of Theorem 13", exhaustive=THRESHOLDS, **BAD)
def theorem_13_sharp(problem: Problem, n: int, eps: Rational, p: Rational) -> Check:
    """Against every p-tampering adversary, Pr[Bad] is at most the mean of beta(U), with U ~
    Bin(n, 1 - p).
    """
    bound = sum(
        math.comb(n, u) * (1 - p) ** u * p ** (n - u) * beta(problem, u, eps) for u in range(n + 1)
    )
    return at_most(most_bad(Tampering(p), problem, n, eps), bound)


@claim("definition-11", where="Definitions 10 and 11", exhaustive=THRESHOLDS, **BAD)
def definition_11(problem: Problem, n: int, eps: Rational, p: Rational) -> Check:
    """With no attack, Pr[Bad] is beta(n)."""
    return equal(problem.bad(n, eps).mean, beta(problem, n, eps))


@claim(
    "theorem-15",
    where="Theorem 15, charged for each intervention",
    caveat="once repaired",
    exhaustive=THRESHOLDS,
    proof=proofs.theorem_15,
    **BAD,
)
def theorem_15(problem: Problem, n: int, eps: Rational, p: Rational) -> Check:
    """Against every weak p-budget adversary that pays for each intervention, Pr[Bad] <=
    beta(n - floor(pn)). Bad means that a hypothesis with risk above eps fits the training set, and
    beta(m) is its probability on m honest examples. The best adversary's value is defined by
    backward induction: that no attack beats it is searched, in `best-adversary`. As printed, the
    theorem is false: see `theorem-15-as-printed`.
    """
    best = most_bad(WeakBudget(p), problem, n, eps)
    return at_most(best, beta(problem, n - math.floor(p * n), eps))


@claim("theorem-15-sharp", where="this project's form of Theorem 15", **BAD)
def theorem_15_sharp(problem: Problem, n: int, eps: Rational, p: Rational) -> Check:
    """With one bad hypothesis, Theorem 15's bound is attained."""
    require(sum(problem.risk(h) > eps for h in problem.hypotheses) == 1)
    best = most_bad(WeakBudget(p), problem, n, eps)
    return equal(best, beta(problem, n - math.floor(p * n), eps))


@memo
def _hidden(p: Rational, k: int) -> Any:
    return hidden_point(p, k)


def _overlap(attack: Attack, targets: Sequence[Problem], n: int) -> Rational:
    """The mass that the two attacked laws share.

    A set with point k in it tells the targets apart. Where there are too many sets to compare one
    by one, that of the others is taken, which is the same for both.
    """
    k = len(targets[0].data)
    unseen = [
        Objective.from_machine(t.data, n, True, lambda s, example: s and example[0] != k, bool)
        for t in targets
    ]
    if k**n > 256:
        return min(analyze(attack, f).mean for f in unseen)
    zero, one = (analyze(attack, f).law() for f in unseen)
    return sum(min(zero[S], one[S]) for S in zero)


HIDDEN: dict[str, Any] = {
    "p": st.integers(25, 99).map(lambda j: Q(124 - j) / 100),
    "k": st.integers(2, 8),
    "n": strategies.sizes(),
    "exhaustive": grid(
        "p in {1/3, 2/5, 1/2, 2/3, 3/4}, each k up to 4 that the proof allows, n from 1 to 4",
        p=lambda: map(Q, ("1/3", "2/5", "1/2", "2/3", "3/4")),
        k=range(2, 5),
        n=range(1, 5),
    ),
    "trivial": lambda p, k, n: p * n < 1,
}
# The proofs are for every k. The problem lists its 2^k hypotheses, so the search stops at 8.
ANY_K: dict[str, Any] = {
    "p": P.filter(lambda p: 8 * p > 1),
    "k": strategies.sizes(2).filter(lambda k: k <= 8),
}


@defined_as(AnyLearner.failures)
def _failures(guesses: Any, p: Rational, k: int, n: int) -> list[Any]:
    """On each target, the chance of risk >= 1/k under the attack."""
    *targets, attack = _hidden(p, k)
    learner = partial(guessing, guesses, k)
    return [analyze(attack, failure(learner, t.data, n, Q(1) / k)).mean for t in targets]


@claim(
    "theorem-16",
    where="Theorem 16",
    caveat="given Hoeffding",
    learner=st.lists(st.tuples(UNIT, st.just(0) | st.integers(0, 8)), min_size=1, max_size=4),
    n=strategies.sizes(),
    trivial=lambda learner, p, k, n: p * n < 1,
    proof=proofs.theorem_16,
    **ANY_K,
)
def theorem_16(learner: Any, p: Rational, k: int, n: int) -> Iterator[Check]:
    """Under the strong attack that hides point k, every learner has risk >= 1/k with probability
    at least tau / 2 on one of two targets, where tau = Pr[Bin(n, 1/k) <= pn] tends to 1.
    """
    require(1 < p * k <= 2)
    tau = binomial_at_most(n, Q(1) / k, p * n)
    yield at_most(tau / 2, max(_failures(learner, p, k, n)), "every learner fails")
    yield at_most(1 - tau, exp(-2 * n * (p - Q(1) / k) ** 2), "the budget lasts")


@claim(
    "theorem-16-in-class",
    where="Theorem 16",
    k=strategies.sizes(2),
    x=strategies.sizes(),
    label=st.integers(0, 1),
    left=strategies.sizes(0),
)
def theorem_16_in_class(k: int, x: int, label: int, left: int) -> Iterator[Check]:
    """The attack changes a block only while it has budget, and to an example of both targets."""
    for point, played in hide(k, (x, label), left) or ():
        yield at_most(1, left, "budget")
        yield true(1 <= point < k and played == 0, "in the support")


@claim("theorem-16-sharp", where="this project's form of Theorem 16", **HIDDEN)
def theorem_16_sharp(p: Rational, k: int, n: int) -> Iterator[Check]:
    """The Bayes learner fails with probability exactly tau / 2, and no h fits both targets."""
    require(1 < p * k <= 2)
    *targets, attack = _hidden(p, k)
    tau = binomial_at_most(n, Q(1) / k, p * n)
    worst_risks = (max(risk(h, t.data) for t in targets) for h in targets[0].hypotheses)
    yield at_most(Q(1) / k, min(worst_risks), "no h fits both")
    yield equal(_overlap(attack, targets, n) / 2, tau / 2, "the Bayes learner's failure")
    yield at_most(1 - tau, exp(-2 * n * (p - Q(1) / k) ** 2), "the budget lasts")


@claim("theorem-16-legal", where="Theorem 16", **HIDDEN)
def theorem_16_legal(p: Rational, k: int, n: int) -> Iterator[Check]:
    """The attack that hides point k is a strong p-budget attack, so the best one reaches tau."""
    require(1 < p * k <= 2)
    _, target, attack = _hidden(p, k)
    yield true(legality(StrongBudget(p), attack, target.bad(n, 0)), "legal")
    yield at_most(
        binomial_at_most(n, Q(1) / k, p * n), optimal(StrongBudget(p), target.bad(n, 0)).mean
    )


@defined_as(lambda p, k, n: UNSEEN(k, k, n))
def _bad_without_attack(p: Rational, k: int, n: int) -> Any:
    """The class has every labelling, so Bad is that some point is unseen."""
    return _hidden(p, k)[1].bad(n, 0).mean


@claim(
    "theorem-16-learnable", where="Theorem 16", proof=proofs.theorem_16_learnable, **HIDDEN | ANY_K
)
def theorem_16_learnable(p: Rational, k: int, n: int) -> Check:
    """With no attack the problem is learned: Pr[Bad] is at most k (1 - 1/k)^n."""
    require(1 < p * k <= 2)
    return at_most(_bad_without_attack(p, k, n), k * (1 - Q(1) / k) ** n)


@st.composite
def _played(draw: st.DrawFn) -> tuple[Objective, Any]:
    f = draw(strategies.objectives(non_product=True))
    return f, draw(strategies.attacks(draw(strategies.threats()), f))


@claim(
    "best-adversary",
    where="Definitions 5 and 14",
    played=_played(),
    trivial=lambda played: not played[0].variance,
)
def best_adversary(played: tuple[Objective, Any]) -> Iterator[Check]:
    """Backward induction bounds every legal attack of its class, in both directions."""
    f, attack = played
    mean = analyze(attack, f).mean
    yield true(legality(attack.threat, attack, f), "the drawn attack is legal")
    yield at_most(optimal(attack.threat, f, direction="down").mean, mean, "least")
    yield at_most(mean, optimal(attack.threat, f).mean, "most")


@claim(
    "best-adversary-attained",
    where="Definitions 5 and 14",
    f=strategies.objectives(non_product=True),
    threat=strategies.threats(),
)
def best_adversary_attained(f: Objective, threat: Threat) -> Iterator[Check]:
    """Played forward, backward induction's own attack attains the bound."""
    for best in optimal(threat, f, direction="down"), optimal(threat, f):
        yield equal(analyze(best.attack, f).mean, best.mean)


@claim(
    "best-adversary-legal",
    where="Definitions 5 and 14",
    f=strategies.objectives(non_product=True),
    threat=strategies.threats(),
)
def best_adversary_legal(f: Objective, threat: Threat) -> Check:
    """Backward induction's own attack is in its class."""
    return true(legality(threat, optimal(threat, f).attack, f))
