"""Powers, binomial tails, exp and log, and the facts of analysis that a proof may assume."""

from __future__ import annotations

from properties.framework.kernel.rules import Function, Theorem, assumption
from properties.framework.kernel.terms import (
    INT,
    REAL,
    Like,
    Symbol,
    every,
    hooks,
    if_else,
    implies,
    term,
)

EXP, LOG = Symbol("exp", REAL, [REAL]), Symbol("log", REAL, [REAL])

POWER = Function("power", lambda x: 1, lambda x, m, previous: x * previous(x))
hooks.update(power=POWER)

# 1 + x + ... + x^(m-1)
SERIES = Function("series", lambda x: 0, lambda x, m, previous: 1 + x * previous(x))
hooks.update(series=SERIES)

# Pr[Bin(m, s) < j]
BELOW = Function(
    "below",
    lambda s, j: if_else(j > 0, 1, 0),
    lambda s, j, m, previous: s * previous(s, j - 1) + (1 - s) * previous(s, j),
    j=INT,
)


ASSUMPTIONS = TANGENT, SUM, INVERSE, HOEFFDING = (
    "1 + x <= exp(x)",
    "exp(x + y) = exp(x) exp(y), and exp(0) = 1",
    "exp(log(y)) = y",
    "Hoeffding's inequality",
)


def exp_above_tangent(x: Like) -> Theorem:
    """1 + x <= exp(x).

    >>> def body(x):
    ...     return at_most(x, exp(x))
    >>> def proof(x):
    ...     return exp_above_tangent(x)
    >>> verify(claim("c", x=strategies.rationals(), proof=proof)(body)).evidence
    ['proved', 'searched']
    """
    return assumption(TANGENT, 1 + term(x) <= EXP(x))


def exp_of_sum(x: Like, y: Like) -> Theorem:
    """exp(x + y) = exp(x) exp(y), and exp(0) = 1.

    >>> def body(x):
    ...     return at_most(0, exp(x))
    >>> def proof(x):
    ...     return exp_of_sum(x / 2, x / 2)
    >>> verify(claim("c", x=strategies.rationals(), proof=proof)(body)).evidence
    ['proved', 'searched']
    """
    statement = (EXP(term(x) + y) == EXP(x) * EXP(y)) & (EXP(0) == 1)
    return assumption(SUM, statement)


def exp_of_log(y: Like) -> Theorem:
    """exp(log(y)) = y, for y > 0.

    >>> def body(p):
    ...     return at_most(log(p), p)
    >>> def proof(p):
    ...     return [exp_of_log(p), exp_above_tangent(log(p))]
    >>> verify(claim("c", p=strategies.probabilities(), proof=proof)(body)).evidence
    ['proved', 'searched']
    """
    return assumption(INVERSE, implies(term(y) > 0, EXP(LOG(y)) == y))


def hoeffding(s: Like, j: Like, n: Like, q: Like) -> Theorem:
    """Pr[Bin(n, s) < j] and its complement are at most exp(-2nq^2), where j is nq past the mean."""
    s, j, n, q = map(term, (s, j, n, q))
    below, bound = BELOW(s, j, n), EXP(-2 * n * q**2)
    tails = implies(j - 1 <= n * (s - q), below <= bound) & implies(
        j >= n * (s + q), 1 - below <= bound
    )
    return assumption(HOEFFDING, implies(every(s >= 0, s <= 1, q >= 0, n >= 0), tails))
