"""Two published results on biasing a coin, each checked by writing its adversary as a Game.

The argument is the number of votes in the largest majority (default 1,593).
"""

import math
import sys
from itertools import combinations, product

from sympy import Rational

from reference import Distribution, Game, Objective, optimal

coin = Distribution.uniform([0, 1])


def one_restart(turn):
    """Having seen a vote, the adversary may have it cast again, once."""
    vote = turn.draw()
    if turn.state and turn.choose([False, True]):
        turn.state -= 1
        vote = turn.draw()
    return vote


def restart_gain(n):
    majority = Objective.from_counts(coin, n, lambda c: c[1] > n // 2)
    return optimal(Game(one_restart, start=1), majority).bias


print("Khorasgani, Maji and Mukherjee (TCC 2019): a restart moves a majority by 1/sqrt(2 pi n).")
assert restart_gain(5) == Rational(5, 32)
for n in 11, 101, int(sys.argv[1]) if len(sys.argv) > 1 else 1593:
    gain, estimate = restart_gain(n), 1 / math.sqrt(2 * math.pi * n)
    print(f"  n = {n:>5,}: {gain:.5f}, against {estimate:.5f}")
    assert abs(float(gain) / estimate - 1) < 1 / n


def corrupt(parties, m, p):
    """m parties speak in turn. The corrupt ones p-tamper with their own blocks."""

    def program(turn):
        block = turn.draw()
        if turn.position % m in parties and turn.toss(p):
            block = turn.choose([block, *turn.support])
        return block

    return Game(program)


print("Mahloujifar, Mahmoody and Mohammed (ICML 2019): some k of m parties reach mu^(1 - pk/m).")
p, skewed = Rational(1, 2), Distribution({0: "2/3", 1: "1/3"})
for m, k in (2, 1), (3, 1), (3, 2), (3, 3):
    power, games = 1 - p * k / m, [corrupt(c, m, p) for c in combinations(range(m), k)]
    for row in product((0, 1), repeat=8):
        f = Objective.from_table(skewed, [[row[:2], row[2:4]], [row[4:6], row[6:]]])
        best = max(optimal(game, f).mean for game in games)
        assert best**power.q >= f.mean**power.p  # both sides to a power that keeps them rational
    print(f"  {k} of {m}: holds for all 256 Boolean f on 3 blocks, at p = {p}")
print("Every published figure was met.")
