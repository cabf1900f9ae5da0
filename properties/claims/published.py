"""Figures that others have published, as outside checks of the engine."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations, product
from typing import TYPE_CHECKING, Any

import numpy as np
from hypothesis import strategies as st

from properties import Check, at_most, equal, grid, require, strategies
from properties.claims.balls import uniform
from properties.claims.common import COIN, SKEWED, Q, binomial_at_most, claim
from reference import (
    Distribution,
    Game,
    Halfspace,
    Objective,
    StrongBudget,
    Turn,
    exact_in_ball_risk,
    optimal,
)

if TYPE_CHECKING:
    from sympy import Rational

REPLACEMENTS = "Etesami, Gao, Mahloujifar and Mahmoody, TCC 2021"
RESTART = "Khorasgani, Maji and Mukherjee, TCC 2019"
FLIPS = "Diochnos, Mahloujifar and Mahmoody, NeurIPS 2018"


def _on_three_bits(source: Distribution, values: tuple[int, ...]) -> Objective:
    return Objective.from_table(source, np.reshape(values, (2, 2, 2)))


def _every_function() -> Iterator[tuple[int, ...]]:
    return product((0, 1), repeat=8)


@claim(
    "published-coupons",
    where="The Quantitative Verification Benchmark Set, model coupon, with B = 5",
    cases=[
        {"coupons": 5, "draws": 10, "published": "40824/78125"},
        {"coupons": 7, "draws": 15, "published": "42041965680/96889010407"},
        {"coupons": 9, "draws": 20, "published": "1992983194384000/5559060566555523"},
    ],
)
def published_coupons(coupons: int, draws: int, published: str) -> Check:
    """The chance of seeing every coupon within so many draws is the published one."""
    f = Objective.from_machine(
        Distribution.uniform(range(coupons)),
        draws,
        0,
        lambda seen, d: seen | 1 << d,
        lambda seen: seen == 2**coupons - 1,
    )
    return equal(f.mean, published)


def _at_least(n: int, t: int) -> Rational:
    """Pr[n fair bits have t ones or more]."""
    return binomial_at_most(n, Q("1/2"), n - t)


@claim(
    "published-replacements",
    where=REPLACEMENTS,
    n=strategies.sizes(),
    share=strategies.rationals(),
    k=st.integers(0, 6),
)
def published_replacements(n: int, share: Rational, k: int) -> Check:
    """On fair bits, k online replacements raise Pr[sum >= t] to Pr[sum >= t - k]."""
    t = math.floor(share * n)
    f = Objective.from_counts(COIN, n, lambda c: c[1] >= t)
    return equal(optimal(StrongBudget(count=k), f).mean, _at_least(n, t - k))


@claim(
    "published-replacements-least",
    where=REPLACEMENTS,
    exhaustive=grid(
        "all 256 Boolean f on 3 bits, t from 1 to 3, k of 1 and 2",
        values=_every_function,
        t=[1, 2, 3],
        k=[1, 2],
    ),
)
def published_replacements_least(values: tuple[int, ...], t: int, k: int) -> Check:
    """They raise any function with that mean, or a larger one, at least as far."""
    f = _on_three_bits(COIN, values)
    require(f.mean >= _at_least(3, t))
    return at_most(_at_least(3, t - k), optimal(StrongBudget(count=k), f).mean)


def _corrupting(parties: tuple[int, ...], m: int, p: Rational) -> Game:
    """m parties speak in turn, and the corrupt ones p-tamper with their own blocks."""

    def program(turn: Turn) -> Any:
        block = turn.draw()
        if turn.position % m in parties and turn.toss(p):
            block = turn.choose([block, *turn.support])
        return block

    return Game(program)


@claim(
    "published-parties",
    where="Mahloujifar, Mahmoody and Mohammed, ICML 2019",
    exhaustive=grid(
        "all 256 Boolean f on 3 bits, D = (1/3, 2/3), p = 1/2, and 1/2, 2/3 or all of the parties",
        values=_every_function,
        corrupt=[(1, 2), (2, 3), (3, 3)],
    ),
)
def published_parties(values: tuple[int, ...], corrupt: tuple[int, int]) -> Check:
    """Some k of m parties, fixed beforehand and each p-tampering with its own blocks, raise a
    Boolean f's mean from mu to at least mu^(1 - pk / m).
    """
    f, (k, m), p = _on_three_bits(SKEWED, values), corrupt, Q("1/2")
    best = max(optimal(_corrupting(some, m, p), f).mean for some in combinations(range(m), k))
    power = 1 - p * k / m
    return at_most(f.mean**power.p, best**power.q)  # both to a power that keeps them rational


def _one_restart(turn: Turn) -> Any:
    """Having seen a vote, the adversary may have it cast again, once."""
    vote = turn.draw()
    if turn.state and turn.choose([False, True]):
        turn.state -= 1
        vote = turn.draw()
    return vote


def _restart_gain(n: int) -> Any:
    majority = Objective.from_counts(COIN, n, lambda c: c[1] > n // 2)
    return optimal(Game(_one_restart, start=1), majority, exact=False).bias


@claim(
    "published-restart", where=RESTART, cases=[{"n": n} for n in (5, 11, 101, 1589, 1591, 10_001)]
)
def published_restart(n: int) -> Iterator[Check]:
    """One restart moves a majority of n by about 1 / sqrt(2 pi n), which is 1% at 1,592 votes.
    Here "about" is within a share 1 / n, and the gain itself is under 1% from 1,591 votes on.
    """
    gain, (low_pi, high_pi) = _restart_gain(n), (Q("3.14159265"), Q("3.14159266"))
    yield at_most((1 - Q(1) / n) ** 2, 2 * low_pi * n * gain**2, "at least")
    yield at_most(2 * high_pi * n * gain**2, (1 + Q(1) / n) ** 2, "at most")
    yield at_most(gain, "1/100", "1%") if n > 1590 else at_most("1/100", gain, "1%")


@claim("published-flips", where=FLIPS, cases=[{"n": n} for n in (25, 100, 200, 400)])
def published_flips(n: int) -> Iterator[Check]:
    """Under the uniform distribution, about 1.17 sqrt(n) flips raise an error of 0.01 to 1/2. Here
    the errors are the least Hamming ball with that mass, and "about" is within two flips.
    """
    errors = Halfspace([1] * n, max(t for t in range(n) if _at_least(n, t) >= Q("1/100")))
    flips = math.isqrt(117**2 * n) // 100
    yield at_most("1/2", exact_in_ball_risk(errors, 0, uniform(n), flips + 1), "enough")
    yield at_most(exact_in_ball_risk(errors, 0, uniform(n), flips - 2), "1/2", "needed")


@claim(
    "published-flips-ball",
    where=FLIPS,
    errors=strategies.truth_tables(5),
    t=st.integers(1, 5),
    rho=st.integers(1, 3),
)
def published_flips_ball(errors: Any, t: int, rho: int) -> Check:
    """A Hamming ball is the hardest case: any errors with as much mass are at least as near."""
    require(Q(int(errors.sum())) / 32 >= _at_least(5, t))
    ball, others = (
        exact_in_ball_risk(h, 0, uniform(5), rho) for h in (Halfspace([1] * 5, t), errors)
    )
    return at_most(ball, others)
