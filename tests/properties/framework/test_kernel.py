"""The kernel makes no false theorem."""

import math
from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from exact.limits import setting
from properties import implies, induction, prove
from properties.framework.kernel.analysis import BELOW, hoeffding
from properties.framework.kernel.rules import (
    Constant,
    Context,
    Function,
    Theorem,
    Unproved,
    averaged,
    context,
    lemma,
    maximised,
)
from properties.framework.kernel.terms import INT, NAT, REAL, Symbol, larger, term
from properties.framework.models import Model
from properties.framework.symbolic import largest, mean
from reference import Distribution

x, y, D = Constant("x", REAL)(), Constant("y", REAL)(), Constant("D", "law")()
f, g = (Constant(name, REAL, [REAL]) for name in "fg")
total = Function("total", lambda: 0, lambda m, previous: previous() + m + 1)


@pytest.fixture(autouse=True)
def _in_a_proof():
    with setting(context, Context(1_000_000)):
        yield


def test_an_induction():
    each = induction("Gauss", lambda m: total(m) == m * (m + 1) / 2)
    assert prove("at 100", total(100) == 5050, each(100)).step.rule == "solver"


@pytest.mark.parametrize(
    ("closed_form", "part"),
    [(lambda m: m * (m + 1) / 2 + 1, "base"), (lambda m: m * m, "step")],
)
def test_a_wrong_base_or_step_is_named(closed_form, part):
    with pytest.raises(Unproved) as failed:
        induction("Gauss", lambda m: total(m) == closed_form(m))
    assert (failed.value.name, bool(failed.value.values)) == (f"Gauss: {part}", True)


@pytest.mark.parametrize("below_0", [-1, Constant("j", INT)()])
def test_an_induction_says_nothing_below_0(below_0):
    each = induction("not negative", lambda m: m >= 0)
    with pytest.raises(Unproved):
        prove("below 0", term(below_0) >= 0, each(below_0))


@pytest.mark.parametrize("between", [x, "1/2"])
def test_an_induction_says_nothing_between_whole_numbers(between):
    with pytest.raises(ValueError, match="sorts"):
        induction("squares", lambda m: m * m >= m)(between)


def test_a_hypothesis_stays_open_outside_its_induction():
    leaked = []
    with pytest.raises(Unproved):
        induction("0 only", lambda m: m == 0, step=lambda m, before: leaked.append(before()) or [])
    assert len(prove("anything", x == x, leaked).rests_on) == 2


def test_a_circular_definition_is_refused():
    def step(m, previous):
        return previous().head(m + 1) + 1

    with pytest.raises(ValueError, match="one step down"):
        Function("circle", lambda: 0, step)


def test_a_definition_cannot_hold_a_variable():
    with pytest.raises(ValueError, match="no variable"):
        lemma("captured", lambda v: Function("c", lambda: v)() == v)


def test_a_whole_function_must_have_whole_values():
    with pytest.raises(ValueError, match="sort"):
        Function("half", lambda: "1/2", sort=INT)


def test_only_the_rules_make_theorems():
    with pytest.raises(TypeError):
        Theorem(object(), x == 0, None, frozenset())
    with pytest.raises(ValueError, match="theorem"):
        prove("by a formula", x == 0, x == 0)


def test_two_symbols_of_one_name_are_two():
    with pytest.raises(Unproved):
        prove("same", Symbol("x", REAL)() == Symbol("x", REAL)())


@pytest.mark.parametrize(
    "false",
    [
        lambda: mean(D, REAL, lambda d: f(d) * g(d)) == mean(D, REAL, f) * mean(D, REAL, g),
        lambda: mean(D, REAL, lambda d: 1 / f(d)) == 1 / mean(D, REAL, f),
        lambda: mean(D, REAL, f) == mean(Constant("D", "law")(), REAL, f),
        lambda: largest(D, REAL, lambda d: -f(d)) == -largest(D, REAL, f),
        lambda: (
            mean(D, REAL, lambda d: largest(D, REAL, lambda e: f(d - e)))
            == mean(D, REAL, lambda d: largest(D, REAL, lambda e: f(e - d)))
        ),
        lambda: x / x == 1,
        lambda: math.floor(x) == x,
        lambda: x ** Constant("k", NAT)() >= 0,
    ],
)
def test_what_is_false_is_not_proved(false):
    with pytest.raises(Unproved):
        prove("false", false())


def test_means_and_maxima_are_monotone():
    each = lemma("squares", lambda d: -(f(d) ** 2) <= 0)
    prove("mean", mean(D, REAL, lambda d: f(d) ** 2) >= 0, averaged(D, REAL, each))
    found = prove("max", largest(D, REAL, lambda d: -(f(d) ** 2)) <= 0, maximised(D, REAL, each))
    assert [step.rule for step in found.step.uses] == ["maximum"]


@pytest.mark.parametrize(
    ("rule", "true"),
    [
        (averaged, lambda d: implies(f(d) >= 1, f(d) >= 0)),
        (averaged, lambda d: (f(d) <= 0) | (f(d) >= 0)),
        (maximised, lambda d: f(d) <= f(d) + g(d) ** 2),
    ],
)
def test_a_fact_that_turns_on_the_outcome_is_not_lifted(rule, true):
    with pytest.raises(ValueError, match="outcome"):
        rule(D, REAL, lemma("true", true))


OPERATIONS = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / (b * b + 1),
    lambda a, b: abs(a) + math.floor(b),
    lambda a, b: math.ceil(a) * b,
]
TREES = st.recursive(
    st.integers(0, 2), lambda t: st.tuples(st.sampled_from(OPERATIONS), t, t), max_leaves=6
)
NUMBERS = st.fractions(-3, 3, max_denominator=4)


def worked_out(tree, leaves):
    if isinstance(tree, int):
        return leaves[tree]
    return tree[0](worked_out(tree[1], leaves), worked_out(tree[2], leaves))


@given(TREES, NUMBERS, NUMBERS)
def test_terms_and_the_solver_mean_what_python_does(tree, a, b):
    found = worked_out(tree, [x, y, term(2)])
    expected = Fraction(worked_out(tree, [a, b, Fraction(2)]))
    assert Model({x.head: a, y.head: b})(found) == fmpq(*expected.as_integer_ratio())
    with setting(context, Context(1_000_000)), pytest.raises(Unproved):
        prove("another value", implies((x == a) & (y == b), found != expected))


@given(TREES, NUMBERS)
def test_a_mean_is_the_weighted_sum(tree, a):
    law = {Fraction(-1, 2): Fraction(1, 3), Fraction(2): Fraction(2, 3)}
    found = mean(
        D,
        REAL,
        lambda d: larger(worked_out(tree, [x, d, term(2)]), x) + worked_out(tree, [d, x, d]),
    )
    expected = sum(
        q * (max(worked_out(tree, [a, d, Fraction(2)]), a) + worked_out(tree, [d, a, d]))
        for d, q in law.items()
    )
    assert Model({x.head: a, D.head: Distribution(law)})(found) == fmpq(
        *expected.as_integer_ratio()
    )


@given(st.fractions(0, 1, max_denominator=9), st.integers(-1, 9), st.integers(0, 8), NUMBERS)
def test_the_binomial_tail_and_the_assumption_about_it(s, j, n, q):
    tail = sum(math.comb(n, i) * s**i * (1 - s) ** (n - i) for i in range(min(j, n + 1)))
    assert Model({})(BELOW(s, j, n)) == fmpq(*Fraction(tail).as_integer_ratio())
    with setting(context, Context(0)):
        assert Model({})(hoeffding(s, j, n, q).statement)
