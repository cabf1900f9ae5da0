from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy
import twins
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sympy import Rational, oo

import reference as r
from exact.cube import packed
from properties import plots, strategies
from reference import Distribution, MonotoneConjunction, ProductBits

RISKS = {False: r.exact_in_ball_risk, True: r.constant_in_ball_risk}


def forms(concept, n):
    table = np.array(
        [concept(x) if callable(concept) else concept[x] for x in product((0, 1), repeat=n)]
    )
    return [concept, table.reshape((2,) * n), lambda x: table.reshape((2,) * n)[x]]


@given(st.data(), st.integers(0, 4), st.integers(0, 5), st.booleans())
def test_every_method_equals_brute_force(data, n, radius, constant):
    h, c = data.draw(
        st.tuples(*[strategies.monotone_conjunctions(n)] * 2)
        | st.tuples(*[strategies.concepts(n)] * 2)
    )
    bits = ProductBits(data.draw(st.tuples(*[strategies.rationals()] * n)))
    law = bits.distribution()
    expected = twins.robust_risk(h, c, law, radius, constant)
    for arguments in product(forms(h, n), forms(c, n), (bits, law)):
        assert RISKS[constant](*arguments, radius) == expected
    for mine in forms(h, n):
        found = {x: r.perturbation(mine, c, x, radius, constant=constant) for x in law}
        assert law.expect(lambda x, found=found: found[x] is not None) == expected
        for x, z in found.items():
            if z is not None:
                assert np.not_equal(x, z).sum() <= radius
                assert forms(h, n)[2](z) != forms(c, n)[2](x if constant else z)


@pytest.mark.parametrize("n", [6, 7, 9, 12, 21])
def test_packed_bits_equal_plain_arrays(n):
    rng = np.random.default_rng(n)
    h = np.zeros((2,) * n, bool)
    h.reshape(-1)[rng.integers(2**n, size=3)] = True
    ones, near = rng.integers(1, 5, n), h
    for radius in range(3):
        weight = near.astype(np.int64)
        for q in ones:
            weight = (5 - q) * weight[0] + q * weight[1]
        found = r.exact_in_ball_risk(h, np.zeros_like(h), ProductBits(ones / 5), radius)
        assert found == Rational(int(weight), 5**n)
        near = np.any([near, *(np.flip(near, axis) for axis in range(n))], axis=0)
    assert (packed.dilate(packed.pack(h), 99) == 2**64 - 1).all()


def test_many_dimensions():
    h, c = MonotoneConjunction(range(16)), MonotoneConjunction(range(16, 32))
    assert r.exact_in_ball_risk(h, c, ProductBits([0.5] * 1000), 8) == Rational(3601540407, 2**32)
    few = Distribution.uniform([(1,) * 14 + (0,) * 50, (0,) * 64])
    for mine in h, lambda x: all(x[:16]):
        assert [r.exact_in_ball_risk(mine, c, few, radius) for radius in (1, 2)] == [
            0,
            Rational(1, 2),
        ]
    sure = ProductBits([1] * 14 + [0.5] + [0] * 49)
    assert r.exact_in_ball_risk(lambda x: all(x[:16]), c, sure, 1) == Rational(1, 2)


def test_a_model_is_a_concept():
    points = list(product((0, 1), repeat=4))
    c, bits = MonotoneConjunction([1]), ProductBits([0.3] * 4)
    model = DecisionTreeClassifier().fit(points, [x[0] & x[2] for x in points])
    for risk, D in product(RISKS.values(), (bits, Distribution({points[5]: 1}))):
        assert risk(model, c, D, 1) == risk(MonotoneConjunction([0, 2]), c, D, 1)


@given(st.data(), st.integers(0, 3), st.integers(0, 1))
def test_elimination_failure_equals_running_the_learner(data, m, radius):
    c, bits = data.draw(strategies.monotone_conjunctions(2)), data.draw(strategies.product_bits(2))

    def fails(xs):
        return r.exact_in_ball_risk(
            r.eliminate([(x, c(x)) for x in xs], 2), c, bits, radius
        ) > Rational(1, 4)

    expected = r.Objective(bits.distribution(), m, fails).mean
    assert [r.elimination_failure(c, D, m, radius, 0.25) for D in (bits, bits.distribution())] == [
        expected
    ] * 2


def test_witness_for_a_users_class():
    found = r.witness([max, lambda x: max(x), min], 3)
    assert found.first(found.point) == found.second(found.point)
    assert found.first(found.neighbour) != found.second(found.neighbour)
    assert r.is_trivial([max, lambda x: 1 - max(x), lambda x: any(x)], 3)


def test_marginals_and_conditionals():
    D = Distribution.from_weights({(0, 0): 1, (0, 1): 2, (1, 1): 3})
    assert r.log_lipschitz_constant(D) == oo
    assert r.log_lipschitz_constant(ProductBits([])) == 1
    assert r.marginal(D, [1]) == Distribution({(0,): "1/6", (1,): "5/6"})
    assert r.conditional(D, {1: 1}) == Distribution({(0,): 0.4, (1,): 0.6})


def test_a_perturbation_is_exact_in_the_ball_by_default():
    bit = MonotoneConjunction([0])
    assert r.perturbation(bit, bit, [0], 1) is None
    assert r.perturbation(bit, bit, [0], 1, constant=True) == (1,)


@given(strategies.concept_classes(2))
def test_triviality_for_any_mix_of_concepts(members):
    tables = {tuple(forms(c, 2)[1].ravel()) for c in members}
    apart = len(tables) == 2 and np.not_equal(*tables).all()
    assert r.is_trivial(members, 2) == (len(tables) == 1 or apart)


def test_concepts_from_other_libraries():
    points, bits = list(product((0, 1), repeat=2)), ProductBits([0.3] * 2)
    frame, c = pd.DataFrame(points, columns=["u", "v"]), MonotoneConjunction([0, 1])
    by_name = make_pipeline(
        make_column_transformer(("passthrough", ["v", "u"])), DecisionTreeClassifier()
    )
    for h in by_name.fit(frame, [0, 0, 0, 1]), lambda x: sympy.And(x[0], x[1]):
        assert r.exact_in_ball_risk(h, c, bits, 2) == 0


def test_a_truth_known_on_the_support_alone_is_plotted():
    truth, bit = r.Table({(0, 0): 0, (1, 1): 1}), MonotoneConjunction([0])
    ax = plots.robust_risk(
        bit, truth, Distribution.uniform(truth.values), [0, 1], ax=Figure().subplots()
    )
    assert [(line.get_label(), list(line.get_ydata())) for line in ax.lines] == [
        ("constant in the ball", [0, 1])
    ]
