"""Limbs against Python's integers, and packed passes against plain loops."""

import operator
from fractions import Fraction
from functools import cache
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
import twins
from flint import fmpq, fmpz
from hypothesis import given, settings
from hypothesis import strategies as st
from twins import frac

from exact.arithmetic import packing
from exact.arithmetic.integers import Ints
from exact.arithmetic.limbs import ROOM, WIDTHS, Limbs
from exact.arithmetic.ratios import Ratios
from exact.graph.games import Arena
from exact.graph.layers import Blocks, Graph, Layer
from reference import (
    Distribution,
    Objective,
    Resetting,
    StrongBudget,
    Tampering,
    WeakBudget,
    analyze,
    optimal,
)


def values(limbs):
    digits = limbs.limbs.astype(object)
    return sum(digits[..., -1 - j] << limbs.width * j for j in range(digits.shape[-1]))


def check(found, expected):
    assert found.array.tolist() == expected.tolist()
    assert abs(expected).max() <= found.bound
    if isinstance(found, Limbs):
        assert abs(found.limbs).max() <= found.most <= ROOM
        assert not found.limbs[..., 0].any()


@st.composite
def flat_limbs(draw):
    """Eight numbers with carries pending. Some are equal, or nearly, in different limbs."""
    width = draw(st.sampled_from([WIDTHS[0], 40, WIDTHS[-1]]))
    base, count = 2**width, draw(st.integers(1, 4))
    most = draw(st.sampled_from([base, 2**55, ROOM // 2, ROOM // 2 + 1, ROOM]))
    edges = [0, 1, base // 2 - 1, base // 2, base - 1, base, most]
    digit = st.sampled_from(edges + [-edge for edge in edges]) | st.integers(-most, most)
    rows = draw(st.lists(st.lists(digit, min_size=count, max_size=count), min_size=4, max_size=4))
    for row in rows[:4]:
        twin = list(row)
        for j in range(1, count):
            lent = draw(st.sampled_from([0, 1, -1, most // base, -(most // base)]))
            if max(abs(twin[j - 1] - lent), abs(twin[j] + lent * base)) <= most:
                twin[j - 1 : j + 1] = twin[j - 1] - lent, twin[j] + lent * base
        twin[-1] = max(-most, twin[-1] - draw(st.integers(0, 1)))
        rows.append(twin)
    return Limbs(np.array([[0, *row] for row in rows]), width, most)


@settings(max_examples=300)
@given(flat_limbs(), st.sampled_from([0, 1, -1, 11, 2**9, 2**28, -(2**28) - 1, 2**70]))
def test_arithmetic_equals_that_of_integers(x, factor):
    y = Limbs(np.roll(x.limbs, 4, axis=0), x.width, x.most)
    a, b = values(x), values(y)
    for other in y, y.carried(), Ints.of(b.tolist()):
        check(x + other, a + b)
        check(x - other, a - b)
        check(x.maximum(other), np.maximum(a, b))
        assert x.compare(other, np.greater).tolist() == (a > b).tolist()
        assert x.compare(other, np.equal).tolist() == (a == b).tolist()
    check(x.times(fmpz(factor)), a * factor)
    check(x * Ints.of([factor] * 8), a * factor)
    check(x.carried(), a)
    check(x.followed_by(y), np.append(a, b))
    check(Limbs.split(Ints.of(a.tolist()), x.width), a)


@settings(max_examples=300)
@given(flat_limbs(), st.integers(1, 5), st.sampled_from([1, 2, 9]), st.integers(0, 99))
def test_sums_and_maxima_equal_those_of_integers(x, rows, columns, seed):
    these, those = np.random.default_rng(seed).integers(0, 8, (2, rows, columns))
    a = values(x)
    check(x.take(these).sum(), a[these].sum(0))
    check(x.take(these).max(), a[these].max(0))
    check(x.take(these).maximum(x.take(those).max()), np.maximum(a[these], a[those].max(0)))
    check(x.take(these).take(np.zeros(2, int)).flat(), a[these][[0, 0]].ravel())
    for trend in 1, -1:
        ordered = Limbs(x.limbs[a.argsort()[::trend]], x.width, x.most)
        ordered.trend = trend
        check(ordered.take(these).max(), values(ordered)[these].max(0))


def test_ranking_sorts_numbers_whose_carries_ripple():
    digits = [0, 1, -1, 2**31 - 1, -(2**31), 2**32, -(2**32)]
    x = Limbs(np.array([(0, *row) for row in product(digits, repeat=4)]), 32, 2**32)
    assert values(x)[x.ranking[0]].tolist() == sorted(values(x))


@pytest.mark.parametrize("trend", [1, -1])
@pytest.mark.parametrize("upset", ["children", "masses"])
def test_sorted_values_are_not_trusted_past_a_layer_that_upsets_them(trend, upset):
    rng, fair = np.random.default_rng(0), Blocks.of(twins.COIN)
    kept = Layer(np.array([range(200), [min(j + 9, 199) for j in range(200)]]), fair)
    ones = rng.integers(1, 10, 200)
    masses = Blocks(Ratios.of(np.append(10 - ones, ones)).reshape(2, -1) / 10, ((0, 1),))
    other = (
        Layer(np.array([range(200), [199] * 200]), masses)
        if upset == "masses"
        else Layer(rng.integers(0, 200, (2, 200)), fair)
    )
    leaves = Ratios.of([fmpq(j * 2**70 + 1) for j in range(200)][::trend])
    first = Layer(np.array([[57], [120]]), fair)
    graph = Graph((0, 1), (first,) + (kept,) * 12 + (other,) + (kept,) * 3, leaves)
    arena = Arena(Tampering(0.1).program, None, graph)
    with patch.object(Limbs, "split", wraps=Limbs.split) as split:
        packed = arena.values(leaves)
    with patch.object(packing, "WIDE_LAYER", 10**9):
        assert (split.called, packed) == (True, arena.values(leaves))


def best_by_plain_loops(threat, blocks, n, step, value):
    """Backward induction on Fractions, for a machine that starts at 0."""
    p = frac(threat.p)

    @cache
    def best(i, state, left):
        if i == n:
            return Fraction(value(state))
        D = twins.masses(blocks(state) if callable(blocks) else blocks)
        free = {d: best(i + 1, step(state, d), left) for d in D}
        mean = sum(D[d] * free[d] for d in D)
        if isinstance(threat, Tampering):
            return (1 - p) * mean + p * max(free.values())
        if isinstance(threat, Resetting):
            return mean + p * sum(D[d] * (mean - free[d]) for d in D if free[d] < mean)
        if not left:
            return mean
        paid = {d: best(i + 1, step(state, d), left - 1) for d in D}
        if isinstance(threat, StrongBudget):
            return sum(D[d] * max(free[d], *paid.values()) for d in D)
        if threat.charge == "changes":
            paid = {d: D[d] * free[d] + (1 - D[d]) * paid[d] for d in D}
        return max(mean, *paid.values())

    return best(0, 0, int(p * n))


MACHINES = {
    "rising": (operator.add, lambda total: 5 if total > 30 else -2),
    "bump": (operator.add, lambda total: 5 if 20 < total < 31 else -2),
    "scrambled": (lambda s, d: (3 * s + d) % 17, lambda s: Fraction(s * s % 11 - 2, 3)),
    "sorted at the end only": (lambda s, d: (5 * s + d) % 13, lambda s: Fraction(s - 6, 2**70)),
}
THREATS = [
    Tampering("1/10"),
    Tampering("0.137"),
    Resetting("2/7"),
    StrongBudget("1/16"),
    WeakBudget("1/16"),
    WeakBudget("1/16", "changes"),
    WeakBudget("1/100", "changes"),
]


SOURCES = {
    "even": Distribution.uniform(range(3)),
    "uneven": Distribution.from_weights({0: 2, 1: 7, 2: 3}),
    "by state": lambda s: (
        Distribution.from_weights({0: 1 + 4 * (s % 2), 1: 5 - 4 * (s % 2), 2: 0})
        if s % 3
        else Distribution.uniform(range(3))
    ),
}


@pytest.mark.parametrize("threat", THREATS, ids=repr)
@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("source", SOURCES)
def test_packed_passes_equal_plain_loops(threat, machine, source):
    D, (step, value) = SOURCES[source], MACHINES[machine]
    f = Objective.from_machine(D, 60, 0, step, value, bounds=(-2, 5))
    for direction, sign in ("up", 1), ("down", -1):
        expected = best_by_plain_loops(threat, D, 60, step, lambda s, k=sign: k * value(s))
        moves = []
        for wide in 0, 10**9:
            with (
                patch.object(packing, "WIDE_LAYER", wide),
                patch.object(Limbs, "split", wraps=Limbs.split) as split,
            ):
                best = optimal(threat, f, direction=direction)
                assert sign * frac(best.mean) == expected
                moves.append(str(best.attack._strategy._picks))
                assert analyze(best.attack, f).mean == best.mean
            assert split.called == (wide == 0)
        assert moves[0] == moves[1]
