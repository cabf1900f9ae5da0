"""Statements that are false as printed, or that leave out a condition which they need.

Each is stated as printed, and passes only when the run recomputes its counterexample.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import xor
from typing import TYPE_CHECKING, Any

import numpy as np

from exact.cube import joined
from exact.graph import Tree
from properties import Check, Erratum, at_most, claim, equal, log, require
from properties.claims.balls import uniform
from properties.claims.clauses import Literals, disjunction, first_disagreement, leaves_of, of_tree
from properties.claims.common import Q
from reference import (
    Bit,
    Distribution,
    MonotoneConjunction,
    PRes,
    Problem,
    ProductBits,
    StrongBudget,
    Threat,
    WeakBudget,
    exact_in_ball_risk,
    failure,
    is_trivial,
    optimal,
)
from reference import constant_in_ball_risk as RC

if TYPE_CHECKING:
    from sympy import Rational

TWO_POINTS = [{"second": "1/2", "n": 2, "p": "1/2"}, {"second": "1/4", "n": 10, "p": "1/2"}]


def _theorem_15(threat: Threat, second: str, n: int) -> Check:
    """Two points, and a hypothesis that is wrong on the second alone."""
    problem = Problem(Distribution({(0, 0): 1 - Q(second), (1, 0): second}), [(0, 0), (0, 1)])
    honest = problem.bad(n - threat.budget(n), 0).mean
    return at_most(optimal(threat, problem.bad(n, 0)).mean, honest, "Pr[Bad]")


@claim(
    "theorem-15-as-printed",
    where="Theorem 15 and Definition 14",
    erratum=Erratum(
        "Charge the budget for each intervention, whether or not it changes the block."
    ),
    cases=TWO_POINTS,
)
def theorem_15_as_printed(second: str, n: int, p: str) -> Check:
    """Pr[Bad] <= beta(n - floor(pn)) against a weak adversary that pays only for changed blocks.
    Here there are two points, one hypothesis is wrong on the second, and eps = 0. So Bad means that
    the second point is never seen, and beta(m) is the chance of that on m honest examples. With
    even masses and n = 2, the adversary plays the first point at once. Half the time that changed
    nothing, and it plays it again. Otherwise the last block is honest. So Pr[Bad] = 1/2 + 1/4.
    """
    return _theorem_15(WeakBudget(p, charge="changes"), second, n)


@claim(
    "theorem-15-remark-as-printed",
    where="The remark before Theorem 15",
    erratum=Erratum("The history must stop at d_(i-1). With d_i, this is the strong adversary."),
    cases=TWO_POINTS,
)
def theorem_15_remark_as_printed(second: str, n: int, p: str) -> Check:
    """Theorem 15 holds even if the adversary sees the honest block d_i, on the same instance."""
    return _theorem_15(StrongBudget(p), second, n)


@claim(
    "theorem-16-rate-as-printed",
    where="The proof of Theorem 16",
    erratum=Erratum(
        "Omega(p), since 1/k is about p. Also, play (1, 0): (0, 0) is not in the support."
    ),
    cases=[{"c": "1/2", "p": "1/4"}],
)
def theorem_16_rate_as_printed(c: str, p: str) -> Check:
    """Every learner has eps + delta >= c/p, for a constant c. But with eps = 1 any learner has
    delta = 0 under the best attack, so this fails at each p below c.
    """
    data = Distribution.uniform((x, 0) for x in range(1, int(1 / Q(p)) + 2))
    fails = failure(
        lambda _: lambda x: 1, data, int(1 / Q(p)), 1, strict=True, order_invariant=True
    )
    return at_most(Q(c) / Q(p), 1 + optimal(StrongBudget(p), fails).mean, "eps + delta")


@claim(
    "lemma-27-proof-as-printed",
    where="The proof of Lemma 27",
    erratum=Erratum("Sum from i = 0 to k - 1. The lemma stands."),
    cases=[{"k": 1, "p": "1/2", "accept": "1/2"}],
)
def lemma_27_proof_as_printed(k: int, p: str, accept: str) -> Check:
    """A variation's mass over D's is 1 - p + p ((1 - a)^k + the sum of rho (1 - a)^i for i from 1
    to k - 1). With a constant rho = a, that must be 1.
    """
    a = Q(accept)
    return equal(
        1 - Q(p) + Q(p) * ((1 - a) ** k + sum(a * (1 - a) ** i for i in range(1, k))),
        1,
        "total mass",
    )


@claim(
    "definition-23-as-printed",
    where="Definition 23",
    erratum=Erratum("Clamp the oracle's answers to [-1, 1]."),
    cases=[{"p": "1/2", "a": "1", "b": "11/10"}],
)
def definition_23_as_printed(p: str, a: str, b: str) -> Check:
    """Any answers within eps of the partial averages give p-Res a probability. Here f = 1, and
    eps = 1/10.
    """
    return at_most(0, PRes.rejection(Q(p), Q(a), Q(b)), "rejection probability")


@claim(
    "definition-12-as-printed",
    where="Definition 12",
    erratum=Erratum("Ask for a hypothesis that is consistent with the sample."),
    cases=[{"seen": [((1,), 1)]}],
)
def definition_12_as_printed(seen: list[Any]) -> Check:
    """For conjunctions, some algorithm maps each sample to a hypothesis of zero true risk. Here the
    class is {1, x1} on one even bit, and both targets can give the sample.
    """
    members = [MonotoneConjunction([]), MonotoneConjunction([0])]
    problems = [
        Problem(Distribution.uniform(((x,), c((x,))) for x in (0, 1)), members) for c in members
    ]
    possible = [problem for problem in problems if all(example in problem.data for example in seen)]
    return equal(
        min(max(problem.risk(h) for problem in possible) for h in members), 0, "best worst risk"
    )


@claim(
    "triviality-radius-0",
    where="Poster: Distribution-Free Robust Learning",
    erratum=Erratum("Require a radius of at least 1, as the full paper does."),
    cases=[{"m": 5}],
)
def triviality_radius_0(m: int) -> Iterator[Check]:
    """At any radius, 0 included, every learner of a class that is not trivial fails with
    probability 1/2 somewhere. Here the class is {0, x1}, the learner says 0 until it sees a 1,
    and eps = 1/4. It fails most at Pr[x1 = 1] = 1/4, with probability (3/4)^m.
    """
    require(not is_trivial([np.zeros(2, bool), MonotoneConjunction([0])], 1))

    def learner(seen: Any) -> Any:
        return lambda x: x if any(y for _, y in seen) else 0

    worst = max(
        failure(learner, Distribution({(0, 0): 1 - q, (1, label): q}), m, "1/4").mean
        for q in (Q(j) / 8 for j in range(9))
        for label in (0, 1)
    )
    yield at_most("1/2", worst, "failure probability")


@claim(
    "any-pac-learner-is-robust",
    where="Poster: Monotone Conjunctions, read as speaking of any PAC learner",
    erratum=Erratum("The learner must be proper, as it is in the full paper."),
    cases=[{"bits": 7}],
)
def any_pac_learner_is_robust(bits: int) -> Check:
    """A hypothesis with a small risk has RE at most 1/2 at radius 1. Here it is wrong on a Hamming
    code alone, so its risk is 1/(bits + 1), which tends to 0.
    """
    c, uniform = MonotoneConjunction([0]), ProductBits(["1/2"] * bits)

    def h(x: tuple[int, ...]) -> bool:
        return bool(x[0]) != (reduce(xor, (j + 1 for j, bit in enumerate(x) if bit), 0) == 0)

    require(exact_in_ball_risk(h, c, uniform, 0) == Q(1) / (bits + 1))
    return at_most(exact_in_ball_risk(h, c, uniform, 1), "1/2", "RE")


@claim(
    "jmlr-proposition-33-as-printed",
    where="JMLR Proposition 33",
    erratum=Erratum("Write RC(0, c): the constant is the hypothesis, and c is the target."),
    cases=[{"k": k} for k in (1, 2, 3)],
)
def jmlr_proposition_33_as_printed(k: int) -> Check:
    """Under the uniform distribution, a conjunction c of k bits has RC(c, c) > RC(c, 0) at radius
    1. Both are multiples of 2^-k, so the first would be larger by at least that.
    """
    c, D = MonotoneConjunction(range(k)), uniform(k)
    return at_most(RC(c, 0, D, 1) + Q("1/2") ** k, RC(c, c, D, 1))


@claim(
    "jmlr-parities-remark-as-printed",
    where="JMLR Section 2, after Definition 2",
    erratum=Erratum("Write RC(0, c) and RC(1, c), as in Proposition 33."),
    cases=[{"k": 2}],
)
def jmlr_parities_remark_as_printed(k: int) -> Check:
    """Under the uniform distribution, a parity c of k bits has RC(c, 0) = 1/2 at radius 1."""
    return equal(RC(reduce(xor, map(Bit, range(k))), 0, uniform(k), 1), "1/2")


@claim(
    "jmlr-lemma-18-proof-as-printed",
    where="The proof of JMLR Lemma 18",
    erratum=Erratum("Use Hoeffding's bound for steps of range 1. The lemma stands, with its 4."),
    cases=[{"eta": "1/2", "eps": "1/4", "d": 23}],
)
def jmlr_lemma_18_proof_as_printed(eta: str, eps: str, d: int) -> Check:
    """If d >= (4 / eta^2) ln(1 / eps), then (eta d / 2)^2 >= 2 d ln(1 / eps)."""
    require(d >= 4 / Q(eta) ** 2 * log(1 / Q(eps)))
    return at_most(2 * d * log(1 / Q(eps)), (Q(eta) * d / 2) ** 2)


def _chance_of_satisfying(clauses: list[Literals], eta: Rational, eps: str, rho: int) -> Check:
    """Lemma 23 under the uniform distribution, for clauses that have no literal in common."""
    k, s = max(map(len, clauses)), len(clauses) - 1
    require(Q(s) / (k * (k + 1)) >= max(4 / eta**2 * log(1 / Q(eps)), 2 * rho / eta))
    formula, n = joined("&", map(disjunction, clauses)), 1 + max(max(clauses))[0]
    return at_most(exact_in_ball_risk(formula, 0, uniform(n), rho), eps)


@claim(
    "jmlr-lemma-23-as-printed",
    where="JMLR Lemmas 23 and 34",
    erratum=Erratum("Leave out each clause that holds a literal and its negation."),
    cases=[{"s": 312, "eps": "9/20"}],
)
def jmlr_lemma_23_as_printed(s: int, eps: str) -> Check:
    """Lemma 23 holds for any k-CNF with no cover of size s. Here it has s + 1 clauses
    (x or not x), so it is always true.
    """
    return _chance_of_satisfying([((j, 0), (j, 1)) for j in range(s + 1)], Q("1/4"), eps, 0)


@claim(
    "jmlr-theorem-24-proof-as-printed",
    where="The proof of JMLR Theorem 24",
    erratum=Erratum("In s0, take eta = (1 + alpha)^-k, as Lemma 23 does. The theorem stands."),
    cases=[{"k": 9, "s": 1170, "eps": "9/20", "rho": 3}],
)
def jmlr_theorem_24_proof_as_printed(k: int, s: int, eps: str, rho: int) -> Check:
    """Lemma 23 holds with eta = 1 / (1 + alpha), which is how this proof uses it. Here the
    formula has s + 1 clauses, each of k bits of its own.
    """
    clauses = [tuple((k * j + i, 0) for i in range(k)) for j in range(s + 1)]
    return _chance_of_satisfying(clauses, Q("1/2"), eps, rho)


@claim(
    "jmlr-theorem-26-proof-as-printed",
    where="The proof of JMLR Theorem 26",
    erratum=Erratum("Lemma 25 needs (1 + alpha)^(-2d). The theorem stands, with either threshold."),
    cases=[{"h": (1, (0, 0, 1), 0), "c": (0, 0, 1)}],
)
def jmlr_theorem_26_proof_as_printed(h: Tree, c: Tree) -> Check:
    """Two trees that are not consistent to depth d have an error of at least (1 + alpha)^-d. Here
    they are x0, and x0 unless x1, under the uniform distribution.
    """
    depth, _ = first_disagreement(leaves_of(h), leaves_of(c)) or (0, ())
    return at_most(Q("1/2") ** depth, exact_in_ball_risk(of_tree(h), of_tree(c), uniform(2), 0))
