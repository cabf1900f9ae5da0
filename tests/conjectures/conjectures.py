"""Plausible conjectures that are false, each with a known witness.

An argument's name says what is drawn for it. The search was tuned on TUNED, and not on HELD_OUT.
"""

import math

from sympy import Rational as Q

from properties import at_most, equal, require
from reference import (
    Distribution,
    MonotoneConjunction,
    Objective,
    PRes,
    Problem,
    ProductBits,
    PTam,
    Resetting,
    StrongBudget,
    Tampering,
    WeakBudget,
    analyze,
    constant_in_ball_risk,
    exact_in_ball_risk,
    optimal,
)

COIN = Distribution.uniform([0, 1])


def at_least(t, n, q="1/2"):
    return Objective.from_counts(Distribution({0: 1 - Q(q), 1: q}), n, lambda c: c[1] >= t)


def majority(n):
    return at_least(n // 2 + 1, n)


def one_of(k, n):
    """Whether the last block is the last of k outcomes."""
    return Objective(Distribution.uniform(range(k)), n, lambda z: z[-1] == k - 1)


def singletons(k):
    """k even points, and for each a hypothesis that is wrong on it alone."""
    rows = [[int(x == j) for x in range(k)] for j in range(-1, k)]
    return Problem(Distribution.uniform((x, 0) for x in range(k)), rows)


def long_and_empty(bits):
    return MonotoneConjunction(range(bits)), MonotoneConjunction([]), ProductBits(["1/2"] * bits)


def gain(threat, f):
    return optimal(threat, f).bias


def given(premise, check):
    require(premise)
    return check()


def beta(problem, n):
    return problem.bad(n, 0).mean


def cut_loss(p, k, f):
    return analyze(PTam(p), f).mean - analyze(PTam(p, cut=k), f).mean


def ball_risk(cube, radius):
    return exact_in_ball_risk(*cube, radius)


TUNED = {
    "a-quarter-budget-gains-nothing": (lambda f: equal(gain(StrongBudget("1/4"), f), 0), [majority(4)]),
    "tampering-gains-3p": (lambda f, p: at_most(gain(Tampering(p), f), 3 * p), [at_least(1, 5, "1/100"), Q(1, 100)]),
    "resetting-gains-p": (lambda f, p: at_most(gain(Resetting(p), f), p), [majority(41), Q(1, 100)]),
    "draws-collide": (lambda D: at_most("1/3", D.expect(D.__getitem__)), [Distribution.uniform(range(4))]),
    "small-p-on-301": (lambda p: given(p < Q(1, 10), lambda: at_most(gain(Tampering(p), majority(301)), "1/4")), [Q(1, 20)]),
    "tampering-gains-10p": (lambda f, p: at_most(gain(Tampering(p), f), 10 * p), [at_least(1, 20, "1/1000"), Q(1, 1000)]),
    "resetting-gains-2p": (lambda f, p: at_most(gain(Resetting(p), f), 2 * p), [majority(201), Q(1, 1000)]),
    "tampering-gains-p-root-n": (lambda f, p: at_most(gain(Tampering(p), f) ** 2, 4 * p**2 * f.n), [at_least(1, 6, "1/1000"), Q(1, 1000)]),
    "a-tenth-budget-gains-a-half": (lambda f: at_most(gain(WeakBudget("1/10"), f), "1/2"), [at_least(1, 10, "1/100")]),
    "weak-is-strong-for-a-fifth": (lambda f: equal(gain(WeakBudget("1/5"), f), gain(StrongBudget("1/5"), f)), [majority(5)]),
    "one-change-gains-a-half": (lambda f: at_most(gain(StrongBudget(count=1), f), "1/2"), [one_of(3, 1)]),
    "p-res-is-a-tenth-of-the-best": (lambda f, p: at_most(gain(Resetting(p), f), 8 * analyze(PRes(p), f).bias), [majority(301), Q(1, 1000)]),
    "budget-beats-tampering": (lambda f, p: given(p * f.n >= 1, lambda: at_most(gain(Tampering(p), f), gain(WeakBudget(p), f))), [at_least(3, 3, "1/100"), Q(1, 2)]),
    "tiny-p-gains-little": (lambda f: at_most(gain(Tampering("1/100"), f), "1/10"), [at_least(1, 20, "1/1000")]),
    "a-mean-is-not-tiny": (lambda f: given(f.mean > 0, lambda: at_most(Q(1, 10**30), f.mean)), [at_least(100, 100)]),
    "some-outcome-is-likely": (lambda D: at_most("1/6", max(D.values())), [Distribution.uniform(range(7))]),
    "twenty-examples-are-enough": (lambda problem: given(len(set(problem.data.values())) == 1, lambda: at_most(beta(problem, 20), "1/20")), [singletons(8)]),
    "strong-budget-obeys-theorem-15": (lambda problem, n: at_most(optimal(StrongBudget("1/8"), problem.bad(n, 0)).mean, beta(problem, n - n // 8)), [singletons(2), 8]),
    "doubling-n-squares-bad": (lambda problem, n: given(n >= 10, lambda: at_most(beta(problem, n) ** 2, 2 * beta(problem, 2 * n))), [singletons(8), 40]),
    "cut-loses-p-over-2-to-the-k": (lambda f, p: at_most(cut_loss(p, 3, f), p / 8), [at_least(2, 2), Q(9, 10)]),
    "resetting-moves-majority-a-little": (lambda n: at_most(gain(Resetting("1/10"), majority(n)), "1/4"), [301]),
    "p-tam-near-best-for-middling-p": (lambda f, p: given(Q(1, 50) < p < Q(1, 12), lambda: at_most(gain(Tampering(p), f), "2/5")), [at_least(1, 20, "1/1000"), Q(1, 20)]),
    "radius-one-costs-a-factor-5": (lambda cube: at_most(ball_risk(cube, 1), 5 * ball_risk(cube, 0)), [(MonotoneConjunction(range(8)), MonotoneConjunction(range(7)), ProductBits(["1/2"] * 8))]),
    "radius-five-reaches-everything": (lambda cube: given(ball_risk(cube, 0) > 0, lambda: equal(ball_risk(cube, 5), 1)), [(MonotoneConjunction(range(8)), MonotoneConjunction(range(7)), ProductBits(["1/2"] * 8))]),
    "best-is-at-most-twice-down": (lambda f, p: at_most(gain(Tampering(p), f) + optimal(Tampering(p), f, direction="down").bias, 4 * p), [at_least(1, 8, "1/1000"), Q(1, 1000)]),
    "changes-cost-the-same": (lambda f: at_most(gain(WeakBudget("1/6", "changes"), f), gain(WeakBudget("1/6"), f)), [majority(7)]),
    "fair-bits-gain-2p": (lambda f, p: given(f.distribution() == COIN, lambda: at_most(gain(Tampering(p), f), 2 * p)), [majority(41), Q(1, 1000)]),
    "balanced-f-gains-p": (lambda f, p: given(Q(2, 5) <= f.mean <= Q(3, 5), lambda: at_most(gain(Tampering(p), f), 2 * p)), [majority(41), Q(1, 1000)]),
    "threats-gain-little-when-small": (lambda f, threat: given(threat.p <= Q(1, 20), lambda: at_most(gain(threat, f), "1/2")), [at_least(1, 20, "1/1000"), Tampering("1/20")]),
    "half-the-p-half-the-gain": (lambda f, p: at_most(gain(Tampering(p), f), 16 * gain(Tampering(p / 2), f)), [at_least(6, 6, "1/1000"), Q(1, 2)]),
}  # fmt: skip

HELD_OUT = {
    "tampering-gains-5p": (lambda f, p: at_most(gain(Tampering(p), f), 5 * p), [at_least(1, 8, "1/1000"), Q(1, 1000)]),
    "resetting-gains-three-halves-p": (lambda f, p: at_most(gain(Resetting(p), f), 3 * p / 2), [majority(101), Q(1, 1000)]),
    "a-twentieth-budget-gains-nothing": (lambda f: equal(gain(WeakBudget("1/20"), f), 0), [majority(21)]),
    "resetting-never-gains-a-half": (lambda f, p: at_most(gain(Resetting(p), f), "1/2"), [at_least(60, 100), Q(9, 10)]),
    "tampering-gains-log-n": (lambda f, p: at_most(gain(Tampering(p), f), p * (1 + math.ceil(math.log2(f.n)))), [at_least(1, 8, "1/1000"), Q(1, 1000)]),
    "entropy-is-at-most-two-bits": (lambda D: at_most("1/4", D.expect(D.__getitem__)), [Distribution.uniform(range(5))]),
    "a-third-of-changes-decides": (lambda f: given(f.mean >= Q(1, 10), lambda: at_most(gain(StrongBudget("1/7"), f), "3/4")), [at_least(1, 7, "1/50")]),
    "p-tam-is-a-fifth-of-the-best": (lambda f, p: given(Q(1, 4) <= f.mean <= Q(3, 4), lambda: at_most(gain(Tampering(p), f), 10 * analyze(PTam(p), f).bias)), [majority(101), Q(1, 1000)]),
    "two-changes-beat-tampering": (lambda f: at_most(gain(Tampering("1/5"), f), gain(StrongBudget(count=2), f)), [majority(101)]),
    "small-p-on-101": (lambda p: given(p < Q(1, 12), lambda: at_most(gain(Tampering(p), majority(101)), "1/8")), [Q(1, 20)]),
    "weak-budget-of-a-tenth-is-harmless": (lambda problem, n: at_most(optimal(WeakBudget("1/10"), problem.bad(n, 0)).mean, 2 * beta(problem, n)), [singletons(2), 20]),
    "few-points-are-learned": (lambda problem, n: given(len(set(problem.data.values())) == 1, lambda: at_most(beta(problem, n), 3 * Q(3, 4) ** n)), [singletons(8), 10]),
    "strong-is-twice-weak": (lambda f: at_most(gain(StrongBudget("1/8"), f), 2 * gain(WeakBudget("1/8"), f)), [at_least(8, 8, "9/10")]),
    "one-percent-moves-majority-little": (lambda n: at_most(gain(Tampering("1/100"), majority(n)), "1/25"), [201]),
    "constant-risk-at-radius-3-is-whole": (lambda cube: given(bool(cube[0].variables) if hasattr(cube[0], "variables") else False, lambda: equal(constant_in_ball_risk(cube[0], cube[0], cube[2], 3), 1)), [long_and_empty(8)]),
}  # fmt: skip
