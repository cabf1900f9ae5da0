import math
import operator
import pickle
import sys
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np
import pytest
import twins
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import reference as r
from exact.cube import sums
from properties import strategies
from reference import Bit, DecisionList, Distribution, Halfspace, MonotoneConjunction, ProductBits

WEIGHTS = st.integers(-3, 3) | st.sampled_from(
    [Fraction(1, 3), Fraction(-2, 7), 10**20, 1 - 10**20]
)


def formulas(n):
    """Each is paired with the same function in plain Python."""

    def halfspace(weights, threshold):
        return Halfspace(
            weights, threshold
        ), lambda x: sum(map(operator.mul, weights, x)) >= threshold

    def both(sign, a, b):
        return sign(a[0], b[0]), lambda x: sign(bool(a[1](x)), bool(b[1](x)))

    def listed(rules, default):
        written = DecisionList([(test[0], label[0]) for test, label in rules], default[0])
        return written, lambda x: next((v for t, v in rules if t[1](x)), default)[1](x)

    def larger(parts):
        labels = parts | st.sampled_from([(0, lambda x: 0), (1, lambda x: 1)])
        return st.one_of(
            parts.map(lambda a: (~a[0], lambda x: not a[1](x))),
            st.builds(
                both, st.sampled_from([operator.and_, operator.or_, operator.xor]), parts, parts
            ),
            st.builds(listed, st.lists(st.tuples(parts, labels), max_size=3), labels),
        )

    bits = st.integers(0, n - 1)
    leaves = st.one_of(
        bits.map(lambda j: (Bit(j), lambda x: x[j])),
        st.sets(bits).map(lambda js: (MonotoneConjunction(js), lambda x: all(x[j] for j in js))),
        st.builds(halfspace, st.lists(WEIGHTS, max_size=n), WEIGHTS),
    )
    return st.recursive(leaves, larger, max_leaves=8)


@settings(max_examples=150)
@given(st.data(), st.integers(1, 5), st.booleans())
def test_random_formulas_equal_brute_force(data, n, constant):
    (h, plain_h), (c, plain_c) = data.draw(formulas(n)), data.draw(formulas(n))
    bits = ProductBits(data.draw(st.tuples(*[strategies.rationals()] * n)))
    law, risk = bits.distribution(), [r.exact_in_ball_risk, r.constant_in_ball_risk][constant]
    nearest = {x: twins.distance_to_error(plain_h, plain_c, x, constant) for x in law}
    radius = data.draw(st.integers(0, n + 1))
    for D, truth in product((bits, law), (c, plain_c)):
        assert r.distance_to_error(h, truth, D, constant=constant) == law.map(nearest.get)
        assert risk(h, truth, D, radius) == law.expect(lambda x: nearest[x] <= radius)
    for x in law.support[:4]:
        assert h(x) == bool(plain_h(x))
        z = r.perturbation(h, c, x, n, constant=constant)
        assert (math.inf if z is None else np.not_equal(x, z).sum()) == nearest[x]
        assert z is None or bool(plain_h(z)) != bool(plain_c(x if constant else z))


@given(st.lists(st.integers(-40, 40), max_size=7), st.integers(-60, 60), st.sampled_from([40, 999]))
def test_remainders_follow_the_sum(weights, threshold, most):
    if (found := sums.remainders(weights, threshold, most)) is None:
        assert most < 2 ** len(weights)
        return
    first, steps = found
    for x in product((0, 1), repeat=len(weights)):
        state = first
        for bit, step in zip(x, steps, strict=True):
            state = state if state < 2 else step[bit][state - 2]
        assert state == (np.dot(weights, x) >= threshold)


def at_most_zeros(length, radius):
    return Rational(sum(math.comb(length, j) for j in range(radius + 1)), 2**length)


def test_interleaved_conjunctions_are_easy_beside_anything():
    dnf = reduce(operator.or_, (MonotoneConjunction(range(j, 240, 30)) for j in range(30)))
    parity, uniform = reduce(operator.xor, map(Bit, range(240))), ProductBits([0.5] * 240)
    expected = 1 - (1 - at_most_zeros(8, 2)) ** 30
    with r.limits(memory=2**24):
        assert r.exact_in_ball_risk(dnf, 0, uniform, 2) == expected
        assert r.exact_in_ball_risk(parity, parity ^ dnf, uniform, 2) == expected


def test_thresholds_on_hundreds_of_bits():
    law = r.distance_to_error(
        Halfspace([1] * 201, 101), Halfspace([1] * 201, 111), ProductBits(["1/3"] * 201)
    )
    for distance in 1, 5, 90:
        ones = 101 - distance, 110 + distance
        assert law[distance] == sum(
            Rational(math.comb(201, j) * 2 ** (201 - j), 3**201) for j in ones
        )
    assert math.inf not in law


def test_deep_and_shared_formulas():
    deep = shared = Bit(0)
    for j in range(1, 1500):
        deep = ~(deep & Bit(j))
    for j in range(1, 100):
        shared = shared & Bit(j) | ~shared & ~Bit(j)
    uniform = ProductBits([0.5] * 1500)
    assert len(repr(deep) + repr(shared)) < 100
    chance = reduce(lambda before, _: 1 - before / 2, range(1499), Rational(1, 2))
    assert r.exact_in_ball_risk(deep, 0, uniform, 0) == chance
    assert r.exact_in_ball_risk(shared, 0, uniform, 0) == Rational(1, 2)


def test_thousands_of_bits_leave_the_recursion_limit_as_it_was():
    before, parity = sys.getrecursionlimit(), reduce(operator.xor, map(Bit, range(5000)))
    h = MonotoneConjunction(range(5000)) & ~parity
    assert r.exact_in_ball_risk(h, 0, ProductBits([0.5] * 5000), 2) == at_most_zeros(5000, 2)
    assert sys.getrecursionlimit() == before


def test_any_concepts_combine():
    table, bits = np.array([[0, 1], [1, 1]]), ProductBits([0.3] * 2)
    for mixed in (
        table & Bit(0),
        Bit(0) & max,
        max & Bit(0),
        True & Bit(0),
        Halfspace({0: 0.1}, "1/10"),
    ):
        assert r.exact_in_ball_risk(mixed, Bit(0), bits, 2) == 0
    assert pickle.loads(pickle.dumps(~Bit(1) | Halfspace([1], 1)))((0, 0))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Bit(0) and Bit(1), "join concepts with"),
        (lambda: Bit(0) & (Bit(1) == 0), "write ~"),
        (lambda: DecisionList([(Bit(0), Bit(1) != Bit(2))], False), "not a comparison"),
        (lambda: sum(map(Bit, range(3))), "write Halfspace"),
        (lambda: Bit(-1), "at least 0"),
        (lambda: Bit(0) | Bit(3), "below the dimension 3"),
        (lambda: Halfspace([1, 0, 0, 0], 1), "below the dimension 3"),
        (lambda: Halfspace([[1, 2, 3]], 1), "each weight"),
        (lambda: Halfspace([1], float("nan")), "threshold"),
        (lambda: DecisionList([(1, Bit(0))], 0), "before its label"),
        (lambda: DecisionList([(Bit(0), 2)], 0), "each label"),
        (lambda: DecisionList([Bit(0), 1], 0), "a pair"),
    ],
)
def test_bad_formulas(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        r.exact_in_ball_risk(make(), 0, ProductBits([0.5] * 3), 1)


def test_a_diagram_past_the_limit_names_the_estimate():
    h = Halfspace(np.random.default_rng(0).normal(size=200), 20)
    uniform = ProductBits([0.5] * 200)
    with r.limits(memory=2**24), pytest.raises(r.TooLarge, match="estimate_robust_risk"):
        r.exact_in_ball_risk(h, 0, uniform, 3)
    found = r.estimate_robust_risk(h, 0, uniform, 3, rng=0)
    assert found.low < found.value < found.high < found.low + 0.07


@pytest.mark.parametrize("constant", [False, True])
def test_estimates_hold_the_exact_risk(constant):
    h, c, bits = Halfspace([1] * 40, 24), Halfspace([1] * 40, 27), ProductBits([0.4] * 40)
    law = r.distance_to_error(h, c, bits, 5, constant=constant)
    found = r.estimate_robust_risk(
        h, c, bits, 5, constant=constant, size=20_000, rng=0, confidence=0.999
    )
    assert found.low < 1 - law[math.inf] < found.high < found.low + 0.02
    with r.limits(calls=10_000):  # what is left undecided goes into the interval
        blind = r.estimate_robust_risk(
            lambda x: sum(x) >= 24, c, bits, 5, constant=constant, size=200, rng=0
        )
    assert 0 < blind.low < 1 - law[math.inf] < blind.high == 1
    few = Distribution({(1,) * 40: 0.9, (1,) * 25 + (0,) * 15: 0.1})
    assert 0.07 < r.estimate_robust_risk(h, c, few, 1, constant=constant, rng=0).value < 0.13
