import operator
import pickle
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from twins import COIN, frac

from exact.numbers import rational, read, show
from reference import (
    Distribution,
    Objective,
    ProductBits,
    PTam,
    StrongBudget,
    TooLarge,
    analyze,
    limits,
)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (1, "1"), (True, "1"), ("1/3", "1/3"), (" 1 / 3 ", "1/3"), ("0.06", "3/50"),
        ("1e-3", "1/1000"), (Fraction(2, 6), "1/3"), (Decimal("0.1"), "1/10"),
        (sympy.Rational(1, 3), "1/3"), (sympy.Float(0.1), "1/10"), (np.int8(7), "7"),
        (0.06, "3/50"), (np.float32(0.1), "1/10"), (1 / 3, "1/3"), (0.1 + 0.2, "3/10"),
        (np.linspace(0, 1, 11)[3], "3/10"), (0.333333333333, "333333333333/1000000000000"),
        (Fraction(np.int64(1), np.int64(3)), "1/3"), (-2 / 7, "-2/7"), (np.True_, "1"),
        (1700000000.123, "1700000000123/1000"), (1e22, str(10**22)), ("-1.50", "-3/2"),
    ],
)  # fmt: skip
def test_numbers_mean_what_users_mean(typed, meant):
    assert str(read("x", typed)) == meant


@pytest.mark.parametrize(
    "typed",
    [float("nan"), np.inf, "1/0", sympy.sqrt(2), None, "1+1", "inf", "0,5", 1j, [1], "1/2/3"],
)
def test_other_values_are_refused_by_name(typed):
    with pytest.raises(ValueError, match="p must be a finite rational"):
        PTam(typed)


@given(
    st.fractions(-(10**4), 10**4, max_denominator=12_000),
    st.sampled_from([0, 1e-15, -9e-15, 1.1e-14, 1e-9]),
)
def test_a_computed_float_is_the_nearest_simple_fraction_or_its_decimal(meant, error):
    x = float(meant) * (1 + error)
    printed = Fraction(repr(x))
    simple = printed.limit_denominator(10_000)
    is_long = len(Decimal(repr(x)).as_tuple().digits) > 12
    is_close = abs(printed - simple) * 10**14 <= min(1, abs(simple))
    assert frac(read("x", x)) == (simple if is_long and is_close else printed)


def test_a_huge_exponent_is_refused():
    with pytest.raises(TooLarge):
        read("x", "1e999999999")


def test_the_limit_on_digits_holds_for_floats():
    with limits(digits=100), pytest.raises(TooLarge, match="x needs 299 digits"):
        read("x", 1e-300)


def test_budgets_round_down_from_the_fraction():
    assert StrongBudget(1 / 3).budget(3) == 1
    assert StrongBudget(0.29).budget(100) == 29


def test_numpy_integers_do_not_overflow():
    coin = Distribution.from_weights({np.int64(1): np.int64(1), 0: np.int64(2)})
    f = Objective.from_counts(coin, np.int64(41), lambda c: c[1] == 41)
    assert f.mean == sympy.Rational(1, 36472996377170786403)


def test_tiny_results_print():
    limit, coin = sys.get_int_max_str_digits(), Distribution({1: "1/3", 0: "2/3"})
    f = Objective.from_machine(coin, 10_000, 1, operator.and_, int)
    plain = sympy.Rational(1, 3**10_000)
    assert (f.mean, hash(f.mean)) == (plain, hash(plain))
    assert pickle.loads(pickle.dumps(f.mean)) == plain
    assert len(repr(f.mean)) == len(f"{f.mean}") == 4774
    assert show(f.mean) == "~6.12989e-4772"
    assert "e-4772" in repr(analyze(PTam(0.1), f))
    assert sys.get_int_max_str_digits() == limit


def test_no_blocks_and_one_outcome():
    assert analyze(PTam(0.5), Objective(COIN, 0, lambda z: "1/3")).law() == Distribution({(): 1})
    assert analyze(PTam(0.5), Objective(Distribution({"a": 1}), 5000, lambda z: 1)).mean == 1


def test_a_float_is_read_alike_under_any_print_options():
    with np.printoptions(legacy="1.13"):
        assert StrongBudget(np.float64(1) / 3).budget(3) == 1


def test_short_floats_keep_their_digits_inside_collections():
    tenth = np.array([0.1, 0.9], np.float32)
    assert ProductBits(tenth) == ProductBits(pd.Series(tenth)) == ProductBits(["1/10", "9/10"])
    assert Distribution(pd.Series(tenth))[0] == sympy.Rational(1, 10)
    assert Objective.from_table(COIN, [tenth, tenth])((0, 0)) == sympy.Rational(1, 10)


@pytest.mark.parametrize("order", [1, -1])
def test_equal_floats_of_two_types_are_each_read_as_they_print(order):
    values = [np.float32(0.1), float(np.float32(0.1))][::order]
    f = Objective(COIN, 1, lambda z: values[z[0]])
    assert f.mean == (f([0]) + f([1])) / 2 != f([0])


def test_a_result_reads_the_float_that_it_is_compared_with():
    mean = Objective(Distribution({0: 0.7, 1: 0.3}), 1, sum).mean
    assert (mean == 0.3, mean != 0.3, mean <= 0.3, mean > 0.3) == (True, False, True, False)
    assert np.float64(0.3) == mean
    assert (1 - mean) / 7 == 0.1
    assert (mean - 0.1, mean * 3.0, round(mean, 2), mean % 1) == (0.2, 0.9, 0.3, Decimal("0.3"))
    assert f"{mean:.1%} {mean:.2e} {mean:>5} {mean * (mean > 0.2)}" == "30.0% 3.00e-1  3/10 3/10"
    assert mean < float("inf")
    assert mean != float("nan")


@given(st.fractions(-2, 2, max_denominator=4), st.fractions(-2, 2, max_denominator=4))
def test_results_compute_as_sympys_own_numbers_do(a, b):
    ours, plain, x = (
        [rational(read("x", v)) for v in (a, b)],
        map(sympy.S, (a, b)),
        sympy.Symbol("x"),
    )
    formulas = [
        operator.add, operator.sub, operator.mul, operator.truediv, operator.pow, operator.le,
        lambda a, b: (bool(a), hash(a), -a, abs(a), 2 - a, 3 / a, a.is_zero, int(a)),
        lambda a, b: (a * 2**0.5, a % 2, a // 2),
        lambda a, b: (sympy.log(a), sympy.sqrt(a), sympy.Max(a, b), sympy.latex(a)),
        lambda a, b: (x**a, a * x + b),
    ]  # fmt: skip
    plain = list(plain)
    for formula in formulas:
        assert repr(formula(*ours)) == repr(formula(*plain))
