from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import twins
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational
from twins import COIN, frac, majority, masses

from properties import strategies
from reference import (
    Distribution,
    Objective,
    PRes,
    PTam,
    StrongBudget,
    Tampering,
    analyze,
    optimal,
    partial_average,
)
from reference.practice.analysis import process

P = strategies.probabilities() | st.just(Rational(10**40 + 1, 3 * 10**40))
ATTACKS = st.builds(PRes, P) | st.builds(PTam, P, st.none() | st.integers(1, 5))


@given(strategies.objectives(bounds=(-2, 5), min_blocks=0, non_product=True), ATTACKS)
def test_passes_equal_brute_force(f, attack):
    law, result = twins.attacked_law(attack, f), analyze(attack, f)
    assert frac(f.mean) == twins.average(f, ())
    assert frac(f.variance) == twins.average(f, (), 2) - twins.average(f, ()) ** 2
    assert masses(result.law()) == law
    assert result.bias == result.mean - f.mean
    assert frac(result.mean) == sum(q * frac(f(z)) for z, q in law.items())
    for z in list(law)[::5]:
        assert frac(result.probability(z)) == law[z]
        assert frac(partial_average(f, z[:2])) == twins.average(f, z[:2])


@given(strategies.distributions(max_outcomes=5), st.integers(0, 4), st.integers(1, 99), ATTACKS)
def test_every_way_to_build_agrees(D, n, salt, attack):
    def of_counts(c):
        return Rational(sum((d + salt) ** 2 * c[d] for d in c) % 7, 6)

    forms = [
        Objective(D, n, lambda z: of_counts(Counter(z))),
        Objective.from_counts(D, n, of_counts),
        Objective.from_machine(D, n, 0, lambda s, d: (s + (d + salt) ** 2) % 7, lambda s: s / 6),
    ]
    assert len({analyze(attack, f).law() for f in forms}) == 1
    assert len({optimal(StrongBudget("1/2"), f).mean for f in forms}) == 1


@pytest.mark.parametrize("clock", [0, 1, 2], ids=["recur", "never recur", "recur for a while"])
def test_a_machine_with_many_states_equals_a_plain_walk(clock):
    def blocks(state):  # supports of three sizes and orders, and the widest comes late
        total = state[1]
        return Distribution.uniform([[0, 7], [1], [7, 1]][total % 3] + [40, 3] * (total > 30))

    def step(state, block):
        return [0, state[0] + 1, state[0] + (state[1] > 100)][clock], (state[1] + block) % 150

    f, law = Objective.from_machine(blocks, 30, (0, 0), step, lambda s: s[1] % 2), {(0, 0): 1}
    for _ in range(f.n):
        law, before = Counter(), law
        for state, q in before.items():
            for block, mass in masses(blocks(state)).items():
                law[step(state, block)] += q * mass
    assert frac(f.mean) == sum(q for state, q in law.items() if state[1] % 2)


@pytest.mark.parametrize(
    ("fault", "message"), [(lambda: 1 / 0, r"on \(0, 7, 7, 0\)"), (list, "hashable")]
)
def test_a_step_that_fails_among_recurring_states_is_named(fault, message):
    def step(state, block):
        return fault() if (state, block) == (15, 0) else state + block if state else int(not block)

    with pytest.raises((ZeroDivisionError, ValueError), match=message):
        Objective.from_machine(Distribution.uniform([0, 7]), 6, 0, step, bool).mean  # noqa: B018


@pytest.mark.parametrize(
    "entries",
    [[True], [False], [False, True], [0, 3, 9], [0, 2**16 - 1], [0, 2**16], [-1, 2], [0.1, 1 / 3]],
)
def test_each_kind_of_table_equals_its_entries_as_a_function(entries):
    D, bounds = Distribution({0: "1/3", 1: "2/3"}), (-1, 2**16)
    table = np.random.default_rng(0).choice(entries, (2,) * 6)
    f, twin = (
        Objective.from_table(D, table, bounds=bounds),
        Objective(D, 6, table.item, bounds=bounds),
    )
    assert frac(f.mean) == twins.average(twin, ())
    assert masses(analyze(PTam(0.5), f).law()) == twins.attacked_law(PTam(0.5), twin)


def test_one_wide_block_does_not_count_against_later_layers():
    wide = Distribution.uniform(range(50))
    f = Objective.from_machine(lambda s: COIN if s else wide, 3, 0, lambda s, d: (s or 1) + d, bool)
    assert f.graph.steps == 50 + 2 * 50 + 2 * 51


def test_a_later_state_keeps_its_type_when_it_equals_the_start():
    f = Objective.from_machine(COIN, 3, 1, lambda s, d: s * Fraction(d), lambda s: s / 30011)
    assert f.mean == Rational(1, 8 * 30011)


def test_known_large_answers():
    assert analyze(PTam("1/10"), majority(1001)).mean == Rational(10, 19)
    assert int(optimal(Tampering("1/10"), majority(1001)).mean * 10**12) == 999244608088
    six = Distribution.uniform(range(6))
    unseen = Objective.from_machine(
        six, 200, frozenset(), lambda s, d: s | {d}, lambda s: len(s) < 6
    )
    assert int(optimal(StrongBudget("1/10"), unseen).mean * 10**12) == 10706192209


def test_a_cut_has_no_single_likelihood_ratio():
    assert analyze(PTam(0.5, cut=1), majority(5)).likelihood_ratios() is None


@given(strategies.objectives(non_product=True), ATTACKS)
def test_the_conduct_that_legality_reads_averages_to_the_step_law(f, attack):
    played, root, D = process(attack, f), np.zeros(1, int), f.distribution()
    (conduct,), (law,) = played.conduct(0, root), played.step(0, root).chances.columns()
    for d, moves in conduct.items():
        for move, chance in moves.items():
            law[move.block] -= D.mass(f.graph.outcomes[d]) * chance
    assert not any(law)
