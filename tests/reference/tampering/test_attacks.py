"""Best adversaries, users' attacks and legality."""

from itertools import product

import pytest
import twins
from hypothesis import given
from sympy import Rational
from twins import COIN, frac, majority

from properties import strategies
from reference import (
    Attack,
    Distribution,
    Objective,
    Resetting,
    StrongBudget,
    Tampering,
    TooLarge,
    WeakBudget,
    analyze,
    legality,
    optimal,
)

ONE = Distribution({1: 1})


@given(strategies.objectives(max_outcomes=2, non_product=True), strategies.threats())
def test_optima_equal_the_best_explicit_strategy(f, threat):
    means = twins.strategy_means(threat, f)
    for direction, expected in ("up", max(means)), ("down", min(means)):
        best = optimal(threat, f, direction=direction)
        assert frac(best.mean) == expected
        assert best.law().expect(f) == best.mean
        if f.is_product:
            backwards = Distribution(dict(reversed(list(f.distribution().items()))))
            assert analyze(best.attack, Objective(backwards, f.n, max)).law() == best.law()


@given(strategies.objectives(max_blocks=2), strategies.threats())
def test_optima_on_three_outcomes(f, threat):
    if not isinstance(threat, Tampering) or f.n == 1 or len(f.distribution()) < 3:
        assert frac(optimal(threat, f).mean) == max(twins.strategy_means(threat, f))
    else:  # too many strategies to list: bound it by its neighbours
        assert optimal(Resetting(threat.p), f).mean <= optimal(threat, f).mean


def test_ties_leave_the_block_alone():
    constant = Objective(COIN, 2, lambda z: 1)
    for threat in Tampering(0.5), Resetting(0.5), WeakBudget(0.5), StrongBudget(0.5):
        assert optimal(threat, constant).law() == Distribution.uniform(product((0, 1), repeat=2))
    tied = Objective(Distribution.uniform("abc"), 1, lambda z: z != ("a",))
    assert optimal(Tampering(0.5), tied).probability("b") == Rational(1, 2)


def test_legality_names_the_prefix():
    f, p = majority(3), "1/3"
    late = Attack(Tampering(p), lambda prefix, block: ONE if prefix == (0, 1) else None)
    assert legality(Tampering(p), late, f)
    assert legality(WeakBudget(p), late, f)
    assert legality(Tampering("1/4"), late, f).prefix == (0, 1)
    assert legality(Resetting(p), late, f).prefix == (0, 1)
    greedy = Attack(StrongBudget(p), lambda prefix, block, left: ONE)
    assert legality(StrongBudget(p), greedy, f).prefix == (1,)
    flip = Attack(
        StrongBudget(p), lambda z, block, left: None if z else Distribution({1 - block: 1})
    )
    assert legality(StrongBudget(p), flip, f)
    assert legality(WeakBudget(p), flip, f).prefix == ()
    guess = Attack(WeakBudget(p, "changes"), lambda prefix, left: ONE if left else None)
    assert legality(WeakBudget(p, "changes"), guess, f)
    assert not legality(WeakBudget(p), guess, f)
    outside = Attack(Tampering(p), lambda prefix, block: Distribution({len(prefix): 1}))
    assert len(legality(Tampering(p), outside, f).prefix) == 2
    with pytest.raises(ValueError, match="must be in the support; got 2"):
        analyze(outside, f)
    with pytest.raises(ValueError, match="must be a Distribution"):
        analyze(Attack(Tampering(p), lambda prefix, block: 1), f)


def test_the_best_attack_plays_against_another_objective():
    best = optimal(Tampering("1/4"), majority(3))
    ones = Objective(COIN, 3, sum, bounds=(0, 3))
    assert analyze(best.attack, ones).mean == best.law().expect(sum)
    with pytest.raises(ValueError, match="blocks of the attack's own"):
        analyze(best.attack, majority(5))


def test_the_order_of_the_support_does_not_change_the_best_attack():
    f, g = (Objective(Distribution.uniform(order), 1, sum) for order in ([0, 1], [1, 0]))
    result = analyze(optimal(Tampering("1/2"), f).attack, g)
    assert result.law()[1,] == result.probability([1]) == Rational(3, 4)


@pytest.mark.parametrize("kind", [Tampering, Resetting, StrongBudget, WeakBudget])
def test_a_best_attack_is_illegal_for_a_smaller_p(kind):
    best = optimal(kind("2/5"), majority(5))
    assert legality(kind("2/5"), best.attack, best.f)
    assert not legality(kind("39/100"), best.attack, best.f)


def test_an_attack_with_a_state_reaches_long_sequences():
    f = majority(41)
    ones = Attack(Tampering("1/4"), lambda state, block: ONE, (), lambda state, block: ())
    assert analyze(ones, f).mean == optimal(Tampering("1/4"), f).mean
    with pytest.raises(TooLarge, match="Following every prefix"):
        analyze(Attack(Tampering("1/4"), lambda prefix, block: ONE), f)
