"""Theorems 13, 15 and 16."""

from __future__ import annotations

from collections.abc import Callable

from properties import implies, induction, prove
from properties.claims.proofs.facts import none_below_0, scaled, within
from properties.claims.theories.learning import EXAMPLE, SEEN, UNSEEN, AnyLearner, AnyProblem
from properties.claims.theories.sequences import HYPOTHESIS, PREFIX
from properties.framework.kernel.analysis import BELOW, hoeffding
from properties.framework.kernel.rules import Lemma, Theorem, averaged, lemma, maximised
from properties.framework.kernel.terms import INT, NAT, Like, Term, every, numeric, term
from properties.framework.proving import about


def _seeing_helps(problem: AnyProblem) -> Callable[[Term, Term, Term], Theorem]:
    """0 <= beta(S + d, u) <= beta(S, u)."""
    beta, add = problem.beta, problem.add

    def ordered(u: Term, S: Term, T: Term) -> Term:
        return implies(problem.holds(S, T), beta(S, u) <= beta(T, u))

    def step(u: Term, S: Term, T: Term, fewer: Lemma) -> Theorem:
        def each(d: Term) -> Theorem:
            goal = implies(problem.holds(S, T), beta(add(S, d), u) <= beta(add(T, d), u))
            return prove(
                "both see one more", goal, fewer(add(S, d), add(T, d)), problem.sets_grow(S, T, d)
            )

        return averaged(problem.D, EXAMPLE, each)

    whole = induction(
        "a larger set has a smaller beta",
        ordered,
        base=problem.bad_shrinks,
        step=step,
        S=SEEN,
        T=SEEN,
    )
    return lemma(
        "one more example never raises beta",
        lambda S, d, u: beta(add(S, d), u) <= beta(S, u),
        lambda S, d, u: [whole(u, add(S, d), S), problem.sets_grow(S, S, d)],
        S=SEEN,
        d=EXAMPLE,
        u=NAT,
    )


@about(problem=lambda numbers: AnyProblem())
def theorem_15(problem: AnyProblem, n: Term, p: Term) -> list[Theorem]:
    """If u + b blocks are left, u of them are honest whatever the adversary does."""
    best, beta, add, D = problem.best, problem.beta, problem.add, problem.D
    helps = _seeing_helps(problem)

    def step(m: Term, S: Term, b: Term, u: Term, shorter: Lemma) -> list[Theorem]:
        has_room = u + b <= m + 1

        def honest(d: Term) -> Theorem:
            goal = implies(has_room & (u >= 1), best(add(S, d), b, m) <= beta(add(S, d), u - 1))
            return prove("an honest example counts", goal, shorter(add(S, d), b, u - 1))

        def none_needed(d: Term) -> Theorem:
            goal = implies(u == 0, best(add(S, d), b, m) <= beta(S, u))
            return prove("no example is needed", goal, shorter(add(S, d), b, u), helps(S, d, u))

        def guess(d: Term) -> Theorem:
            goal = implies(
                (b >= 1) & ((u == 0) | has_room), best(add(S, d), b - 1, m) <= beta(S, u)
            )
            return prove("a guess costs a unit", goal, shorter(add(S, d), b - 1, u), helps(S, d, u))

        means = [averaged(D, EXAMPLE, each) for each in (honest, none_needed)]
        return [*means, maximised(D, EXAMPLE, guess), beta.unfold(S, u)]

    bound = induction(
        "the best adversary is held to beta",
        lambda m, S, b, u: implies((u == 0) | (u + b <= m), best(S, b, m) <= beta(S, u)),
        base=lambda S, b, u: beta.unfold(S, u),
        step=step,
        S=SEEN,
        b=NAT,
        u=NAT,
    )
    budget = (p * n).__floor__()
    return [
        bound(n, problem.nothing, budget, n - budget),
        prove("pn is between 0 and n", within(0, p * n, n)),
    ]


@about(problem=lambda numbers: AnyProblem())
def theorem_13(problem: AnyProblem, n: Term, p: Term, share: Term) -> list[Theorem]:
    """Either fewer than j blocks escape the adversary, or j honest examples are seen."""
    beta, add, D = problem.beta, problem.add, problem.D
    helps = _seeing_helps(problem)
    is_a_chance = induction(
        "beta is not negative",
        lambda u, S: beta(S, u) >= 0,
        step=lambda u, S, fewer: averaged(D, EXAMPLE, lambda d: fewer(add(S, d))),
        S=SEEN,
    )

    def bound(S: Term, j: Term, m: Term) -> Term:
        return BELOW(1 - p, j, m) + beta(S, j)

    def step(m: Term, S: Term, j: Term, shorter: Lemma) -> list[Theorem]:
        def later(T: Term, b: Like = 0) -> Term:
            return problem.best(T, b, m)

        def any_block(d: Term) -> Theorem:
            return prove(
                "any block",
                later(add(S, d)) <= bound(S, j, m),
                shorter(add(S, d), j),
                helps(S, d, j),
            )

        tampered = maximised(D, EXAMPLE, any_block)

        def turn(d: Term, condition: Term, untouched: Term) -> Theorem:
            goal = problem.turn(S, term(0), later, d) <= p * bound(S, j, m) + (1 - p) * untouched
            chosen = problem.turn(S, term(0), later, d, True)
            facts = tampered, any_block(d), shorter(add(S, d), j - 1)
            weights = scaled(chosen, bound(S, j, m), p), scaled(later(add(S, d)), untouched, 1 - p)
            return prove("one turn", implies(condition, goal), facts, weights)

        return [
            averaged(D, EXAMPLE, lambda d: turn(d, j >= 1, bound(add(S, d), j - 1, m))),
            averaged(D, EXAMPLE, lambda d: turn(d, j == 0, bound(S, j, m))),
            beta.unfold(S, j),
            none_below_0(1 - p, j, m),
            none_below_0(1 - p, j - 1, m),
        ]

    split = induction(
        "the best adversary is held to a tail and beta",
        lambda m, S, j: problem.best(S, 0, m) <= bound(S, j, m),
        base=lambda S, j: [beta.unfold(S, j), is_a_chance(j, S)],
        step=step,
        S=SEEN,
        j=NAT,
    )
    q = share * (1 - p)
    honest = n * (1 - p - q)
    signs = prove("q is between 0 and 1 - p", (q >= 0) & (honest >= 0))
    return [
        split(n, problem.nothing, honest.__ceil__()),
        signs,
        hoeffding(1 - p, honest.__ceil__(), n, q),
    ]


@about(learner=lambda numbers: AnyLearner(numbers["k"]))
def theorem_16(learner: AnyLearner, p: Term, k: Term, n: Term) -> list[Theorem]:
    """While the budget lasts, both targets give the same sample, and no h fits both."""
    points, (zero, one) = learner.points, learner.failure

    def at_k(x: Term) -> Term:
        return numeric(x == k)

    def fits_one_at_most(h: Term) -> Theorem:
        def risk(t: int) -> Theorem:
            wrong_at_k = numeric(learner.predict(h, k) != t)
            return averaged(
                points,
                INT,
                lambda x: prove("the loss at k", at_k(x) * wrong_at_k <= learner.loss(t, h, x)),
            )

        fails = [learner.fails(t, h) for t in (0, 1)]
        goal = every(fails[0] >= 0, fails[1] >= 0, fails[0] + fails[1] >= 1)
        return prove("no h fits both", goal, risk(0), risk(1), learner.is_uniform())

    def at_the_end(S: Term, b: Term) -> Theorem:
        return averaged(learner.learner(S), HYPOTHESIS, fits_one_at_most)

    def lasts(b: Term, m: Term) -> Term:
        return BELOW(1 / k, b + 1, m)

    def step(m: Term, S: Term, b: Term, shorter: Lemma) -> list[Theorem]:
        def each(x: Term) -> Theorem:
            first = learner.turn(0, S, b, lambda T, c: zero(T, c, m), x)
            second = learner.turn(1, S, b, lambda T, c: one(T, c, m), x)
            shared = at_k(x) * lasts(b - 1, m) + (1 - at_k(x)) * lasts(b, m)
            facts = [shorter(learner.then(S, x, y), b) for y in (0, 1)]
            facts += [shorter(learner.then(S, 1, 0), b - 1), none_below_0(1 / k, b, m)]
            return prove(
                "one example", every(first >= 0, second >= 0, shared <= first + second), facts
            )

        return [averaged(points, INT, each), learner.is_uniform()]

    together = induction(
        "the two failures add up to the chance that the budget lasts",
        lambda m, S, b: every(
            zero(S, b, m) >= 0, one(S, b, m) >= 0, lasts(b, m) <= zero(S, b, m) + one(S, b, m)
        ),
        base=at_the_end,
        step=step,
        S=PREFIX,
        b=NAT,
    )
    budget = (p * n).__floor__()
    signs = prove("1/k is between 0 and p", within(0, 1 / k, p) & (p * n >= 0))
    return [together(n, learner.start, budget), signs, hoeffding(1 / k, budget + 1, n, p - 1 / k)]


def theorem_16_learnable(k: Term, n: Term) -> Theorem:
    def step(m: Term, u: Term, shorter: Lemma) -> list[Theorem]:
        missed = (1 - 1 / k) ** m
        return [
            shorter(u),
            shorter(u - 1),
            prove("u/k is a chance", implies(u <= k, within(0, u / k, 1))),
            scaled(UNSEEN(k, u - 1, m), (u - 1) * missed, u / k),
            scaled(UNSEEN(k, u, m), u * missed, 1 - u / k),
        ]

    union = induction(
        "a union bound over the unseen points",
        lambda m, u: implies(u <= k, UNSEEN(k, u, m) <= u * (1 - 1 / k) ** m),
        step=step,
        u=NAT,
    )
    return union(n, k)
