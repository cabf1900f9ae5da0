"""Enclosures and functions of p, each against the exact engine."""

import operator
import pickle

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import reference as r
from exact.arithmetic.ratios import Ratios
from exact.arithmetic.rounded import Rounded
from exact.chance.paths import every_path
from exact.graph import asking, audit, objective
from exact.numbers import read
from properties import strategies
from reference import (
    Distribution,
    Enclosure,
    Objective,
    PRes,
    PTam,
    Resetting,
    Tampering,
    analyze,
    optimal,
)
from reference.practice.analysis import process
from reference.practice.nearly import Enclosed
from reference.practice.sampling import play_batch

p = sympy.Symbol("p")
COIN = Distribution.uniform([0, 1])
RATES = strategies.probabilities() | st.just(Rational(1, 10**400))
OBJECTIVES = strategies.objectives(max_blocks=4, max_outcomes=3, bounds=(-2, 5), non_product=True)


class Gentle(r.Variation):
    @staticmethod
    def rejection(p, a, b):
        return (1 - b) / (4 + p * a)


class Capped(r.Variation):
    @staticmethod
    def rejection(p, a, b):
        return min(abs(a - b) ** 2 / 4, Rational(100, 307))


def restarts(turn):
    block = turn.draw()
    if turn.state and turn.toss("2/3") and turn.choose([False, True]):
        turn.state -= 1
        block = turn.draw()
    return block


def vote(n, source=COIN):
    return Objective.from_counts(source, n, lambda c: c[1] > n // 2)


@pytest.fixture(params=["floats", "balls"])
def numbers(request, monkeypatch):
    if request.param == "floats":
        monkeypatch.setattr(asking, "_MOST_EDGES_FOR_BALLS", -1)
    else:
        monkeypatch.setattr(asking, "_NARROW", -1)


def holds(enclosed, exact, width=1e-9):
    for name in "mean", "bias":
        found = getattr(enclosed, name)
        assert found.low <= getattr(exact, name) <= found.high < found.low + width


def test_enclosures_hold_the_exact_means(numbers):
    @settings(max_examples=40)
    @given(st.data(), OBJECTIVES, RATES, st.sampled_from(["up", "down"]))
    def check(data, f, rate, direction):
        for threat in data.draw(strategies.threats()), Tampering(rate), r.Game(restarts, 2):
            best = optimal(threat, f, direction=direction)
            holds(optimal(threat, f, direction=direction, exact=False), best)
            holds(analyze(best.attack, f, exact=False), best)
        last = r.Attack(
            Tampering(rate), lambda z, d: Distribution({f.distribution(z).support[-1]: 1})
        )
        for attack in (
            PTam(rate),
            PTam(rate, cut=3),
            PRes(rate),
            Gentle(rate),
            Capped(rate, 2),
            last,
        ):
            holds(analyze(attack, f, exact=False), analyze(attack, f), width=1e-6)

    check()


@pytest.mark.parametrize(
    "source", [COIN, Distribution({1: "1/7", 0: "6/7"})], ids=["fair", "skewed"]
)
@pytest.mark.parametrize(
    "value",
    [
        lambda j: j > 150,
        lambda j: j < 3,
        lambda j: j == 301,
        lambda j: 40 < j < 170,
        lambda j: Rational(j % 7, 6),
    ],
)
def test_the_ladder_holds_the_exact_means(source, value):
    f = Objective.from_counts(source, 301, lambda c: value(c[1]))
    for threat in Tampering("1/3"), Resetting("1/50"), r.StrongBudget(count=4), r.Game(restarts, 2):
        for direction in "up", "down":
            holds(
                optimal(threat, f, direction=direction, exact=False),
                optimal(threat, f, direction=direction),
            )
    for attack in PTam("1/3"), PRes("9/10"):
        holds(analyze(attack, f, exact=False), analyze(attack, f), width=1e-8)


def test_the_ladder_agrees_with_the_graph_past_exact_sizes():
    f = vote(1001)
    machine = Objective.from_machine(COIN, 1001, 0, operator.add, lambda ones: ones > 500)
    assert (
        abs(
            analyze(PTam(0.1, cut=5), f, exact=False).mean
            - analyze(PTam(0.1, cut=5), machine, exact=False).mean
        )
        < 1e-8
    )
    assert "graph" not in vars(f)
    assert "10/19" in analyze(PTam(0.1), vote(20_001), exact=False).mean


def test_tiny_means_keep_their_digits():
    f = Objective.from_counts(
        Distribution({0: 1 - Rational(1, 10**90), 1: "1e-90"}), 9, lambda c: c[1] == 9
    )
    for found, exact in (
        (analyze(PTam(0.5, cut=2), f, exact=False), analyze(PTam(0.5, cut=2), f)),
        (optimal(Resetting(0.5), f, exact=False), optimal(Resetting(0.5), f)),
    ):
        assert exact.mean in found.mean
        assert found.mean.high < found.mean.low * Rational(1001, 1000)


def test_a_strategy_is_enclosed_on_another_objective():
    attack, parity = (
        optimal(r.WeakBudget(0.4), vote(7)).attack,
        Objective(COIN, 7, lambda z: sum(z) % 3 == 0),
    )
    holds(analyze(attack, parity, exact=False), analyze(attack, parity))


SIZES = st.sampled_from(
    [
        fmpq(1, 3),
        fmpq(-7, 10),
        fmpq(1),
        fmpq(10**30 + 1, 7),
        fmpq(1, 3 * 10**310),
        fmpq(-1, 10**160),
    ]
)


@given(
    st.lists(SIZES, min_size=2, max_size=2),
    st.lists(st.tuples(st.sampled_from("+-*/"), SIZES, st.booleans()), max_size=6),
)
def test_each_rounded_operation_keeps_its_bound(start, steps):
    exact = Ratios.of(start)
    rounded = Rounded.of(exact)
    for sign, number, with_itself in steps:
        operation = {
            "+": operator.add,
            "-": operator.sub,
            "*": operator.mul,
            "/": operator.truediv,
        }[sign]
        try:
            with np.errstate(all="ignore"):
                rounded = operation(rounded, rounded[::-1] if with_itself else number)
            found = rounded.enclosures()
        except ArithmeticError:
            return
        exact = operation(exact, exact[::-1] if with_itself else number)
        assert all(x in enclosure for x, enclosure in zip(exact.tolist(), found, strict=True))


def test_an_enclosure_decides_only_when_it_can():
    x = Enclosure(fmpq(1, 3), fmpq(1, 2))
    assert [x < 0.6, x >= "1/3", x == 1, Rational(1, 4) < x, x < sympy.exp(-Rational(1, 2))] == [
        True,
        True,
        False,
        True,
        True,
    ]
    assert ((1 - x) / x).ends == (1, 2)
    assert ((x - 0.4) ** 2).ends == (0, fmpq(1, 100))
    assert (f"{x:.2f}", pickle.loads(pickle.dumps(x)).ends) == ("0.42", x.ends)
    for undecided in lambda: x < 0.4, lambda: x == 0.4, lambda: x > "1/3", lambda: 1 / (x - 0.4):
        with pytest.raises(ArithmeticError, match="too close"):
            undecided()


def test_a_rule_that_cannot_be_decided_is_refused():
    class Greedy(r.Variation):
        @staticmethod
        def rejection(p, a, b):
            return 1 if b < a else 0

    skewed = Distribution({0: "1/3", 1: "2/3"})
    for n in 5, 301:
        with pytest.raises(ValueError, match="cannot be compared"):
            analyze(Greedy(0.25), vote(n, skewed), exact=False)


def test_a_refusal_for_size_names_the_way_out():
    for call in (
        lambda: optimal(Tampering(0.1), vote(100_001)),
        lambda: analyze(PTam(0.1, cut=10**7), vote(3)),
    ):
        with pytest.raises(r.TooLarge, match="exact=False"):
            call()
    assert analyze(PTam(0.1, cut=10**7), vote(3), exact=False).bias > 0


def both_sides_of_each_break(mean):
    breaks = (
        [condition.rhs for _, condition in mean.args[:-1]]
        if isinstance(mean, sympy.Piecewise)
        else []
    )
    return [Rational(str(x.evalf(30))) + Rational(side, 10**20) for x in breaks for side in (-1, 1)]


@settings(max_examples=30)
@given(OBJECTIVES, strategies.probabilities(), st.sampled_from(["up", "down"]))
def test_functions_of_p_equal_the_exact_engine(f, rate, direction):
    def last(p):
        return r.Attack(Tampering(p), lambda z, d: Distribution({f.distribution(z).support[-1]: 1}))

    for make in PTam, PRes, lambda p: PTam(p, cut=2), Gentle, lambda p: Capped(p, 1), last:
        found, exact = analyze(make(p), f), analyze(make(rate), f)
        assert (found.mean.subs(p, rate), found.bias.subs(p, rate)) == (exact.mean, exact.bias)
    for threat in Tampering, Resetting:
        mean = optimal(threat(p), f, direction=direction).mean
        for x in 0, rate, *both_sides_of_each_break(mean):
            assert mean.subs(p, x) == optimal(threat(x), f, direction=direction).mean


@pytest.mark.parametrize("seed", range(4))
def test_each_break_is_where_the_best_strategy_changes(seed):
    f = Objective.from_table(COIN, np.random.default_rng(seed).integers(0, 9, (2,) * 6), (0, 8))

    def game(rate):
        def program(turn):
            block = turn.draw()
            return turn.choose(turn.support) if turn.toss(rate**2 if block else rate / 2) else block

        return r.Game(program)

    for make in Tampering, game:
        mean = optimal(make(p), f).mean
        assert make is game or isinstance(mean, sympy.Piecewise)
        for x in Rational(1, 3), *both_sides_of_each_break(mean):
            assert mean.subs(p, x) == optimal(make(x), f).mean


def test_theorem_6_for_a_majority_and_all_p():
    assert sympy.cancel(analyze(PTam(p), vote(21)).mean - 1 / (2 - p)) == 0
    assert optimal(Tampering(p), vote(21)).mean.as_poly(p).degree() == 21


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.StrongBudget(p), "a budget's p must be a number"),
        (lambda: r.WeakBudget(p), "a budget's p must be a number"),
        (lambda: PTam(2 * p), "one symbol"),
        (lambda: analyze(PTam(p), vote(3), exact=False), "p must be a number"),
        (lambda: optimal(Tampering(p), vote(3), exact=False), "p must be a number"),
        (lambda: analyze(PTam(p), vote(3)).law(), "p must be a number"),
        (lambda: optimal(Tampering(p), vote(3)).attack.table(), "p must be a number"),
        (lambda: r.legality(Tampering(p), PTam(0.1), vote(3)), "p must be a number"),
        (lambda: r.sample(PTam(p), vote(3)), "p must be a"),
        (lambda: r.measure(r.Attack(Tampering(p), lambda *_: None), vote(3)), "p must be a"),
        (lambda: r.find_attack(Tampering(p), vote(3)), "p must be a"),
        (lambda: optimal(r.Game(lambda turn: int(turn.toss(2 * p))), vote(3)), "rescale"),
        (
            lambda: optimal(
                r.Game(lambda t: int(t.toss(p) and t.toss(sympy.Symbol("q")))), vote(3)
            ),
            "one symbol",
        ),
        (lambda: optimal(Tampering(p), vote(2001)), "give p a value"),
    ],
)
def test_what_needs_a_number(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("grid", [2, 2**40])
@pytest.mark.parametrize("least_ladder", [1, 200])
@pytest.mark.parametrize("attack", [PTam("2/3", cut=2), PRes("1/3")], ids=repr)
def test_sampling_from_floats_has_the_exact_law(monkeypatch, attack, least_ladder, grid):
    monkeypatch.setattr(objective, "_LEAST_LADDER", least_ladder)
    f = Objective.from_counts(
        Distribution({1: "1/3", 0: "2/3"}), 2, lambda c: [3, -1, 5][c[1]], (-1, 7)
    )

    def sequence(source):
        batch = play_batch(attack, f, Enclosed(grid), 1, source)
        return tuple(batch.outcomes[j] for j in batch.blocks[:, 0])

    assert Distribution(every_path(sequence).masses) == analyze(attack, f).law()


def test_a_long_sequence_is_sampled_from_floats():
    f = vote(2001)
    draws = r.play(PTam(0.5), f, 3000, rng=0)
    assert not {"graph", "centred_averages"} & set(vars(f))
    assert abs((draws.sequences.sum(axis=1) > 1000).mean() - 2 / 3) < 0.03


@pytest.mark.parametrize(
    "threat", [Tampering("1/4"), Tampering("1/40"), Resetting("1/4"), Resetting("1/9")], ids=repr
)
@pytest.mark.parametrize(
    "attack", [PTam("1/4"), PTam("1/4", cut=1), PRes("1/4"), Gentle("1/4", 2)], ids=repr
)
def test_legality_by_layers_is_that_by_nodes(monkeypatch, threat, attack):
    f = Objective.from_counts(
        Distribution.from_weights({0: 1, 1: 2, 2: 4}), 4, lambda c: c[2] > c[0]
    )
    by_nodes = r.legality(threat, attack, f)
    monkeypatch.setattr(audit, "_LEAST_BY_LAYERS", 0)
    assert audit._passes_by_layers(threat, process(attack, f)) == bool(by_nodes)


@given(st.integers(0, 999))
def test_many_floats_are_read_as_each_is(seed):
    rng = np.random.default_rng(seed)
    fractions = rng.integers(-900, 900, 60) / rng.integers(1, 10_001, 60)
    values = np.concatenate(
        [
            fractions,
            np.nextafter(fractions, 9),
            fractions + 3e-14,
            rng.normal(size=60) * 10.0 ** rng.integers(-9, 5, 60),
        ]
    )
    assert Ratios.of_floats(values).tolist() == [read("x", x) for x in values.tolist()]


def test_a_large_table_of_floats():
    table = np.random.default_rng(0).random((2,) * 11)
    assert Objective.from_table(COIN, table).mean == Objective.from_table(COIN, table.tolist()).mean
    with pytest.raises(ValueError, match="within its bounds"):
        Objective.from_table(COIN, 2 * table)


def _catching(p, a, b):
    try:
        return 0.5 if float(b) < p else 0
    except Exception:
        return 0


@pytest.mark.parametrize(
    "rule",
    [
        _catching,
        lambda p, a, b: (1 - b) / (4 if isinstance(b + p, Rational) else 8),
        lambda p, a, b: 0 if p in {Rational(1, 2)} else (1 - b) / 4,
    ],
)
def test_a_rule_that_tells_kinds_of_number_apart_is_refused(rule):
    kind = type("Rule", (r.Variation,), {"rejection": staticmethod(rule)})
    with pytest.raises(ValueError, match=r"every kind of number|unhashable"):
        analyze(kind(p), vote(3))
    if rule(Rational(1, 2), Rational(0), Rational(-1)):
        with pytest.raises(ValueError, match="every kind of number"):
            analyze(kind(0.5), vote(3), exact=False)


def test_a_game_may_not_test_its_symbol():
    with pytest.raises(ValueError, match="comparison with the symbol p"):
        optimal(r.Game(lambda turn: turn.draw() if p == 0 else 1), vote(3))
    with pytest.raises(ValueError, match="may lie between 0 and 1"):
        Tampering(sympy.Symbol("p", negative=True))
    peaked = r.Game(lambda turn: int(turn.toss(4 * p * (1 - p))))
    assert optimal(peaked, vote(1)).mean == 4 * p - 4 * p**2


def test_a_long_prefix_is_shown_by_its_end():
    lines = optimal(Tampering(0.1), vote(41)).attack.after([0, 1] * 19 + [1, 1])
    assert "(..., " + "0, 1, " * 7 + "1, 1)" in repr(lines)
