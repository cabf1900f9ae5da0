"""A user's rule, state or function gives the right answer, or an error that names the cause."""

import random
import threading
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest
import sympy
from twins import COIN, frac, majority

import reference as r
from reference import Attack, Distribution, Objective, PRes, PTam, Variation, analyze, sample

AND = Objective(COIN, 2, all)
ONE = Distribution({1: 1})


def with_rule(rule, p="1/4", rounds=None, base=Variation):
    return type("Mine", (base,), {"rejection": staticmethod(rule)})(p, rounds)


def upside_down(p, a, b):
    return (1 + b) * 9 / 20


@pytest.mark.parametrize("base", [Variation, PTam])
def test_a_users_rule_never_borrows_the_papers_recipes(base):
    attack, plain = with_rule(upside_down, base=base), Objective(COIN, 41, lambda z: sum(z) > 20)
    mean = analyze(attack, majority(41)).mean
    assert round(float(mean), 4) == 0.3827
    assert abs((sample(attack, majority(41), 20_000, rng=0).sum(1) > 20).mean() - mean) < 0.015
    for call in (
        lambda: sample(attack, plain),
        lambda: sample(attack, AND, oracle=r.Rollouts()),
        lambda: r.Rollouts.cost(attack, 3),
        lambda: r.efficient(attack, 3, 0.1),
    ):
        with pytest.raises(ValueError, match="rejection rule"):
            call()
    assert r.measure(attack, majority(5), 20).predicted is None


def test_theorem_6_is_not_shown_for_a_cut():
    assert "Theorem 6" not in repr(r.measure(PTam(0.5, cut=1), AND, 20))


def test_p_res_with_other_rounds_is_sampled_from_the_graph():
    attack = with_rule(PRes.rejection, "3/4", rounds=3)
    draws = sample(attack, Objective(COIN, 2, all), 40_000, rng=0)
    assert abs(draws.all(axis=1).mean() - analyze(attack, AND).mean) < 0.01


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda p, a, b: 3 * (1 - b), r"after \(\).*between 0 and 1"),
        (lambda p, a, b: 2 if a == -1 else 0, r"after \(0,\).*between 0 and 1"),
        (lambda p, a, b: (1 - b) / 2, r"rejects them all after \(0,\)"),
        (PRes.rejection, r"rejects them all after \(0,\)"),
        (lambda p, a, b: (1 + b) / (1 + a) / 9, r"after \(0,\).*finite"),
        (lambda p, a, b: sympy.sqrt(p / 2), "finite rational"),
        (lambda p, a, b: (1 - b) * random.random() / 2, "repeat themselves"),
        (lambda p, a, b, calls=count(3): 1 / next(calls), "repeat themselves"),  # noqa: B008
    ],
)
def test_a_rule_that_is_no_probability_is_refused(rule, message):
    attack = with_rule(rule)
    for call in (
        analyze,
        lambda *x: sample(*x, 99, rng=0),
        lambda *x: r.legality(r.Tampering(0.5), *x),
    ):
        with pytest.raises(ValueError, match=message):
            call(attack, AND)


def test_a_loop_that_hardly_ends_is_refused():
    with r.limits(work=10**9), pytest.raises(r.TooLarge, match="Rejecting"):
        sample(with_rule(lambda p, a, b: 1 - Fraction(1, 10**30)), AND, 99, rng=0)


@pytest.mark.parametrize(
    "rule",
    [
        lambda p, a, b: 1 if b < a else 0,
        lambda p, a, b: p if b == a else abs(a - b) ** 2 / 5,
        lambda p, a, b: max(0, a - b) / 3,
        lambda p, a, b: (1 - a) / 3,
        lambda p, a, b: 1 / (3 - b) - p * -p,
        lambda p, a, b: "1/3",
    ],
)
@pytest.mark.parametrize("rounds", [1, 3, 21])
def test_a_rule_may_use_any_python(rule, rounds):
    f, p, mean = majority(3), Fraction(1, 4), 0
    for z in filter(f, product((0, 1), repeat=3)):
        mass = 1
        for i in range(3):
            a, *after = (frac(r.partial_average(f, z[:i] + d)) * 2 - 1 for d in [(), (0,), (1,)])
            rejects, law = [Fraction(rule(p, a, b)) for b in after], Fraction(1, 2)
            for _ in range(rounds):
                law = (1 - rejects[z[i]]) / 2 + sum(rejects) / 2 * law
            mass *= (1 - p) / 2 + p * law
        mean += mass
    assert frac(analyze(with_rule(rule, rounds=rounds), f).mean) == mean


def test_efficient_lengthens_a_cut_that_loses_too_much():
    attack, _ = r.efficient(PTam("3/4", cut=1), 3, "1/100")
    loss = analyze(PTam("3/4"), majority(3)).mean - analyze(attack, majority(3)).mean
    assert 2 * loss <= 0.01


class Tally:
    total = 0

    def add(self, block):
        self.total += block
        return self


@dataclass(frozen=True)
class Frozen:
    total: int = 0


@pytest.mark.parametrize(
    ("start", "step"),
    [
        (Tally, Tally.add),
        (Tally, lambda state, block: state.add(2 * block - 1)),  # the changes of a layer cancel
        (lambda: (Tally(),), lambda state, block: (state[0].add(block),)),
    ],
)
def test_a_step_that_changes_its_state_is_refused(start, step):
    def f():
        return Objective.from_machine(COIN, 3, start(), step, bool)

    def attack():
        return Attack(r.Tampering(0.9), lambda state, block: ONE, start(), step)

    for call in (
        lambda: f().mean,
        lambda: f()((1, 1, 0)),
        lambda: sample(PTam(0.5), f(), 9, rng=0, oracle=r.Rollouts()),
        lambda: analyze(attack(), AND),
        lambda: sample(attack(), AND, 9, rng=0),
    ):
        with pytest.raises(ValueError, match="in place"):
            call()


def test_states_may_be_objects_that_are_left_alone():
    f = Objective.from_machine(
        COIN, 3, Frozen(), lambda s, d: Frozen(s.total + d), lambda s: s.total > 1
    )
    assert f.mean == 0.5
    ring = [Tally() for _ in range(2000)]
    for node, after in zip(ring, ring[1:] + ring[:1], strict=True):
        node.next, node.lock = (node, after), threading.Lock()
    assert (
        Objective.from_machine(
            COIN, 3, ring[0], lambda s, d: s.next[d], lambda s: s is ring[3]
        ).mean
        == 0.125
    )


def test_an_attack_may_start_from_a_numpy_integer():
    attack = Attack(r.Tampering("1/4"), lambda state, block: ONE, np.int64(0), lambda s, d: s + d)
    assert analyze(attack, majority(3)).mean == Fraction(175, 256)


def test_counts_come_in_one_order():
    f = Objective.from_counts(
        Distribution.uniform(range(3)), 2, lambda c: c.most_common(1)[0][0] == 0
    )
    assert f.mean == sum(map(f, product(range(3), repeat=2))) / 9 == Fraction(5, 9)


@pytest.mark.parametrize(
    "noise", [random.random, np.random.random, np.random.default_rng(0).random]
)
def test_a_random_function_has_no_exact_answer(noise):
    for call in (
        lambda: Objective(COIN, 3, lambda z: noise()).mean,
        lambda: Objective.from_counts(COIN, 100, lambda c: c[1] == 50 and noise() < 0.5).mean,
        lambda: COIN.expect(lambda x: noise()),
        lambda: r.exact_in_ball_risk(lambda x: noise() < 0.5, max, r.ProductBits([0.5] * 3), 0),
        lambda: Objective.from_counts(COIN, 9, lambda c: noise() < 0.5).mean,
        lambda: Objective.from_machine(COIN, 30, 0, lambda s, d: s + (noise() < 0.5), bool).mean,
        lambda: analyze(
            Attack(r.Tampering(0.5), lambda z, d: ONE if noise() < 0.5 else None), majority(5)
        ),
    ):
        with pytest.raises(ValueError, match="repeat themselves"):
            call()
    noisy = Objective(COIN, 2, lambda z: noise())
    assert r.play(PTam(0.5), noisy, 1000, rng=0).runs > 1000  # rollouts, not one frozen table


def test_a_function_that_seeds_itself_has_one():
    def f(z):
        np.random.seed(sum(z))
        return np.random.random() < 0.5

    assert Objective(COIN, 2, f).mean == sum(map(f, product((0, 1), repeat=2))) / 4


def test_threads_do_not_wait_for_each_other():
    inside, means = threading.Event(), []

    def f(z):
        inside.set()
        other.join(30)
        return not other.is_alive() and majority(3).mean

    other = threading.Thread(
        target=lambda: inside.wait() and means.append(majority(5).mean), daemon=True
    )
    other.start()
    assert r.optimal(r.Tampering(0.5), Objective(COIN, 1, f)).mean == means[0] == 0.5
