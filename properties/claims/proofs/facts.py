"""Small facts that several proofs use."""

from __future__ import annotations

from properties import exp_above_tangent, exp_of_log, implies, induction
from properties.framework.kernel.analysis import BELOW, LOG
from properties.framework.kernel.rules import Theorem, lemma
from properties.framework.kernel.terms import INT, Like, Term, every, subterms


def within(low: Like, x: Term, high: Like) -> Term:
    return every(low <= x, x <= high)


def product(x: Like, most_x: Like, y: Like, most_y: Like) -> Theorem:
    """xy is at most the product of their bounds, if y and x's bound are not negative."""
    return lemma(
        "bounds multiply",
        lambda x, X, y, Y: implies((x <= X) & (X >= 0) & within(0, y, Y), x * y <= X * Y),
    )(x, most_x, y, most_y)


def scaled(x: Like, y: Like, by: Like) -> Theorem:
    """x <= y still holds when both are multiplied by a number that is not negative."""
    return lemma("a bound scales", lambda x, y, c: implies((x <= y) & (c >= 0), c * x <= c * y))(
        x, y, by
    )


def substituted(x: Like, y: Like, by: Like) -> Theorem:
    """x = y still holds when both are multiplied by a number."""
    return lemma("an equation scales", lambda x, y, c: implies(x == y, c * x == c * y))(x, y, by)


def divisor(quotient: Term) -> Term:
    (found,) = (x.parts[0] for x in subterms([quotient]) if x.op == "inverse")
    return found


def cancelled(x: Like, by: Like) -> Theorem:
    """x / y times y is x."""
    return lemma("a divisor cancels", lambda x, y: implies(y != 0, x / y * y == x))(x, by)


def log_below_line(y: Term) -> list[Theorem]:
    """ln y <= y - 1."""
    return [exp_of_log(y), exp_above_tangent(LOG(y))]


def power_at_least(least: int, x: Like, m: Like) -> Theorem:
    """Powers of a number that is at least 0, or at least 1, are so too."""
    return induction(
        f"powers are at least {least}", lambda m, x: implies(x >= least, x**m >= least)
    )(m, x)


def none_below_0(s: Like, j: Like, m: Like) -> Theorem:
    """Pr[Bin(m, s) < j] = 0 for j <= 0."""
    return induction(
        "a count is never below 0",
        lambda m, s, j: implies(j <= 0, BELOW(s, j, m) == 0),
        step=lambda m, s, j, fewer: [fewer(s, j), fewer(s, j - 1)],
        j=INT,
    )(m, s, j)
