"""Brute-force twins of the fast routines, in Fractions and plain loops."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

from exact.graph.turns import block_played
from reference import Distribution, Objective, PRes, Resetting, StrongBudget, Tampering

COIN = Distribution.uniform([0, 1])


def majority(n):
    return Objective.from_counts(COIN, n, lambda c: c[1] > n // 2)


def frac(x):
    return Fraction(int(x.p), int(x.q))


def masses(distribution):
    return {x: frac(q) for x, q in distribution.items()}


def average(f, prefix, power=1):
    if len(prefix) == f.n:
        return frac(f(prefix)) ** power
    return sum(
        q * average(f, (*prefix, d), power) for d, q in masses(f.distribution(prefix)).items()
    )


def attacked_law(attack, f, prefix=()):
    if len(prefix) == f.n:
        return {prefix: 1}
    p, D, (low, high) = frac(attack.p), masses(f.distribution(prefix)), map(frac, f.bounds)

    def signed(z):
        return 2 * (average(f, z) - low) / (high - low) - 1

    a = signed(prefix)
    below = 2 + p * (1 + a) if isinstance(attack, PRes) else 3 - p - (1 - p) * a
    r = {d: (1 - signed((*prefix, d))) / below for d in D}
    fails = sum(D[d] * r[d] for d in D)
    tam = D if attack.rounds else {d: D[d] * (1 - r[d]) / (1 - fails) for d in D}
    for _ in range(attack.rounds or 0):
        tam = {d: D[d] * (1 - r[d]) + fails * tam[d] for d in D}
    return {
        z: ((1 - p) * D[d] + p * tam[d]) * q
        for d in D
        for z, q in attacked_law(attack, f, (*prefix, d)).items()
    }


def strategy_means(threat, f, prefix=(), left=None):
    """The mean under every deterministic strategy. Nothing is maximised on the way."""
    if len(prefix) == f.n:
        return {frac(f(prefix))}
    p, D, found = frac(threat.p), masses(f.distribution(prefix)), set()
    left = int(p * f.n) if left is None else left
    if isinstance(threat, Tampering):  # these look at the honest block
        plans = [
            [
                *((D[d] * (1 - p), d, 0) for d in D),
                *((D[d] * p, v, 0) for d, v in zip(D, plan, strict=True)),
            ]
            for plan in product(D, repeat=len(D))
        ]
    elif isinstance(threat, Resetting):
        plans = [
            [(D[d] * (1 - p * t), d, 0) for d, t in zip(D, plan, strict=True)]
            + [(D[d] * p * t * D[e], e, 0) for d, t in zip(D, plan, strict=True) for e in D]
            for plan in product((0, 1), repeat=len(D))
        ]
    elif isinstance(threat, StrongBudget):
        plans = [
            [(D[d], v, d != v) for d, v in zip(D, plan, strict=True)]
            for plan in (product(D, repeat=len(D)) if left else [tuple(D)])
        ]
    else:
        plans = [[(D[d], d, 0) for d in D]]
        plans += [[(D[d], v, d != v or threat.charge != "changes") for d in D] for v in D if left]
    for plan in plans:
        places = list({(v, int(cost)) for _, v, cost in plan})
        later = [strategy_means(threat, f, (*prefix, v), left - cost) for v, cost in places]
        for values in product(*later):
            found.add(sum(q * values[places.index((v, cost))] for q, v, cost in plan))
    return found


def robust_risk(h, c, law, radius, constant):
    cube = list(product((0, 1), repeat=len(next(iter(law)))))
    h, c = ({z: bool(g(z) if callable(g) else g[z]) for z in cube} for g in (h, c))
    return sum(
        q
        for x, q in masses(law).items()
        if any(
            h[z] != c[x if constant else z]
            for z in cube
            if sum(a != b for a, b in zip(x, z, strict=True)) <= radius
        )
    )


def distance_to_error(h, c, x, constant):
    errors = (
        z for z in product((0, 1), repeat=len(x)) if bool(h(z)) != bool(c(x if constant else z))
    )
    return min((sum(a != b for a, b in zip(x, z, strict=True)) for z in errors), default=math.inf)


class _Unanswered(BaseException):
    pass


class ScriptedTurn:
    """Gives the answers of a script, and then stops the program to have the next call tried."""

    def __init__(self, script, honest, state, position, length):
        self.script, self.honest, self.support = list(script), honest, honest.support
        self.state, self.position, self.length = state, position, length

    def _answer(self, answers, chances):
        if not self.script:
            raise _Unanswered(answers, chances)
        return self.script.pop(0)

    def draw(self, distribution=None):
        law = masses(distribution or self.honest)
        return self._answer(list(law), list(law.values()))

    def toss(self, q):
        q = Fraction(str(q))
        return self._answer([True, False], [q, 1 - q])

    def choose(self, options):
        return self._answer(list(options), None)


def play_best(program, f, state, sign=1):
    """The best mean and its law, by interpreting the program at every prefix."""

    @cache
    def best(prefix, state, script=()):
        if len(prefix) == f.n:
            return sign * frac(f(prefix)), {prefix: 1}
        turn = ScriptedTurn(script, f.distribution(prefix), state, len(prefix), f.n)
        try:
            block = block_played(program, turn)
        except _Unanswered as call:
            answers, chances = call.args
        else:
            return best((*prefix, block), turn.state)
        if chances is None:
            return max((best(prefix, state, (*script, x)) for x in answers), key=lambda x: x[0])
        value, law = 0, Counter()
        for answer, q in zip(answers, chances, strict=True):
            if q:
                mean, rest = best(prefix, state, (*script, answer))
                value += q * mean
                law.update({z: q * mass for z, mass in rest.items()})
        return value, law

    value, law = best((), state)
    return sign * value, dict(law)
