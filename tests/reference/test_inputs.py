import copy
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from twins import COIN, majority

import reference as r
from reference import Distribution, Objective, PTam, analyze, sample

F, BITS, AND = majority(3), r.ProductBits(["1/2"] * 2), r.MonotoneConjunction([0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Distribution({"a": "1/3", "b": "1/3"}), "2/3.*from_weights"),
        (lambda: Distribution({0: "3/2", 1: "-1/2"}), "at least 0"),
        (lambda: Distribution({}), "at least one"),
        (lambda: Distribution.from_weights({0: 0}), "at least one"),
        (lambda: Distribution.uniform([[0, 1]]), "tuple"),
        (lambda: Distribution.uniform(np.eye(2)), "tuple"),
        (lambda: Objective(COIN, 2, sum).mean, r"\(1, 1\).*bounds"),
        (lambda: Objective.from_table(COIN, [[0, 1], [2, 0]]), r"\(1, 0\).*bounds"),
        (lambda: Objective.from_table(COIN, np.array([[0, 1], [np.nan, 0]])), r"\(1, 0\).*finite"),
        (lambda: Objective.from_machine(COIN, 2, 0, int.__add__, int).mean, r"\(1, 1\).*bounds"),
        (lambda: Objective.from_machine(COIN, 2, (), lambda s, d: [d], len).mean, "hashable"),
        (lambda: Objective.from_table(COIN, [0, 1, 0]), r"shape.*\(3,\)"),
        (lambda: Objective.from_table(COIN, pd.Series({1: 1, 0: 0})), "support's order"),
        (lambda: r.ProductBits(pd.DataFrame([[0.3, 0.6]])), "data frame"),
        (lambda: r.StrongBudget(0.5, count=1), "either"),
        (lambda: Objective(COIN, -1, sum), "n must"),
        (lambda: F((0, 1)), "3 blocks"),
        (lambda: F((0, 1, 2)), "support"),
        (lambda: PTam(1), "p must"),
        (lambda: r.efficient(PTam(0.5), 3, 0), "loss must"),
        (lambda: PTam(0.5, cut=0), "cut must"),
        (lambda: sample(PTam(0.5), F, size=-1), "size must"),
        (lambda: analyze(r.Tampering(0.5), F), "attack must"),
        (lambda: r.Problem(Distribution({(0, 0): 1}), []), "at least one"),
        (lambda: r.Problem(Distribution({(0, 0): 1}), [[1]]).bad(3, 0), "realizable"),
        (lambda: r.exact_in_ball_risk(AND, AND, BITS, -1), "radius must"),
        (lambda: r.exact_in_ball_risk(AND, np.zeros(2), BITS, 1), "shape"),
        (lambda: r.exact_in_ball_risk(AND, r.MonotoneConjunction([2]), BITS, 1), "dimension 2"),
        (lambda: r.exact_in_ball_risk(AND, sum, BITS, 1), "bits"),
        (lambda: r.exact_in_ball_risk(AND, AND, Distribution({(0, 2): 1}), 1), "bits"),
        (
            lambda: r.exact_in_ball_risk(AND, AND, Distribution.uniform([(0, 1), (1,)]), 1),
            "one length",
        ),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_exceptions_come_through_with_the_sequence():
    f = Objective(COIN, 2, lambda z: 1 // sum(z))
    with pytest.raises(ZeroDivisionError, match=r"on \(0, 0\)"):
        analyze(PTam(0.5), f)
    with pytest.raises(ZeroDivisionError, match=r"on \(0, 0\)"):
        sample(PTam(0.5), f, 100, rng=0, oracle=r.Rollouts())


def test_outcomes_of_any_kind():
    outcomes = [None, "a", (1, 2), 2**70, frozenset()]
    D = Distribution({**dict.fromkeys(outcomes, 0.2), "never": 0})
    f = Objective(D, 2, lambda z: outcomes.index(z[0]) == 2)
    assert Distribution.uniform(outcomes[::-1]) == D
    assert Distribution.uniform([1, 1, 1, 2, 2]) == Distribution({1: 0.6, 2: 0.4})
    assert analyze(PTam(0.5), f).probability(["never", "a"]) == 0
    assert set(sample(r.optimal(r.Tampering(0.5), f).attack, f, 200, rng=0).ravel()) == set(
        outcomes
    )


@pytest.mark.parametrize(
    "value",
    [
        COIN, PTam(0.1, 2), r.PRes(0.1), r.WeakBudget(0.1, "changes"), r.Tampering(0.1), BITS, AND,
        r.Estimates(0.1), r.Rollouts(), r.thresholds(3, 1), r.Reduction(1), r.Table({0: 1}),
        Objective.from_table(COIN, [0, 1]), analyze(PTam(0.1), Objective.from_table(COIN, [0, 1])),
    ],
    ids=lambda value: type(value).__name__,
)  # fmt: skip
def test_public_values_behave_as_values(value):
    for twin in pickle.loads(pickle.dumps(value)), copy.deepcopy(value):
        assert (twin, hash(twin)) == (value, hash(value))
    assert len(repr(value)) < 150
    with pytest.raises(AttributeError):
        value.p = 0


def test_lambdas_pickle():
    attack = r.Attack(r.Tampering(0.5), lambda prefix, block: Distribution({1: 1}))
    assert analyze(*pickle.loads(pickle.dumps((attack, F)))).mean == analyze(attack, F).mean


ODD = st.sampled_from(
    [None, "", "x", "2", -1, 0, 1, 2.5, 0.5, float("nan"), [], [0, 1], (), {}, {0: 1}, {1, 2}, True,
     np.zeros(2), np.int64(2), Fraction(1, 2), COIN, len, 1j, b"1", range(2)]
)  # fmt: skip
DATA = r.examples([[0], [1]], [0, 1])
LEARN = r.thresholds(2, 1)
CALLS = [
    (Distribution, [{0: 1}]),
    (Distribution.uniform, [[0]]),
    (Objective.from_table, [COIN, [0, 1], (0, 1)]),
    (Objective.from_counts, [COIN, 2, len, (0, 2)]),
    (PTam, [0.5, 1]),
    (r.WeakBudget, [0.5, "changes"]),
    (analyze, [PTam(0.5), F]),
    (r.optimal, [r.Tampering(0.5), F]),
    (sample, [PTam(0.5), F, 2]),
    (F, [(0, 0, 1)]),
    (r.legality, [r.Tampering(0.5), PTam(0.5), F]),
    (r.partial_average, [F, ()]),
    (r.Estimates, [0.5]),
    (r.efficient, [PTam(0.5), 2, 0.5]),
    (r.examples, [[[0], [1]], [0, 1]]),
    (r.ProductBits, [[0.5]]),
    (r.targeted_loss, [LEARN.consistent, LEARN.data, 2, (0, 0)]),
    (r.MonotoneConjunction, [[0]]),
    (r.failure, [LEARN.consistent, DATA, 2, 0.5]),
    (r.Problem, [LEARN.data, [[0, 1]]]),
    (LEARN.bad, [2, 0]),
    (r.thresholds, [3, 1]),
    (r.intervals, [3, (0, 1)]),
    (r.conjunctions, [2, [0]]),
    (r.hidden_point, [0.5, 3]),
    (r.exact_in_ball_risk, [AND, AND, BITS, 1]),
    (r.constant_in_ball_risk, [AND, AND, BITS, 1]),
    (r.perturbation, [AND, AND, (0, 1), 1]),
    (r.witness, [[AND], 2]),
    (r.marginal, [BITS, [0]]),
    (r.conditional, [BITS, {0: 1}]),
    (r.log_lipschitz_constant, [BITS]),
    (r.Reduction(1).encode, [(0,), 1]),
    (r.elimination_failure, [AND, BITS, 2, 1, 0.5]),
    (r.eliminate, [[], 2]),
    (r.learn_trivial, [[AND], ((0, 0), 0)]),
]


@pytest.mark.parametrize(("function", "arguments"), CALLS, ids=lambda x: getattr(x, "__name__", ""))
@given(data=st.data())
def test_odd_values_get_an_answer_or_a_clear_error(function, arguments, data):
    function(*arguments)
    odd = list(arguments)
    odd[data.draw(st.integers(0, len(odd) - 1))] = data.draw(ODD)
    try:
        function(*odd)
    except ValueError as error:
        message = str(error)
    else:
        return
    assert " must " in message


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(
    "question",
    [
        "Objective(Distribution.uniform(range(5)), 20, max).mean",
        "Objective(coin, 10**9, max).mean",
        "analyze(PTam(0.1), vote(101)).law()",
        "analyze(PTam(0.1, cut=1), vote(1001))",
        "Objective.from_machine(coin, 100, (), lambda s, d: (*s, d), max).mean",
        "optimal(StrongBudget(0.5), vote(10**6))",
        "analyze(Attack(Tampering(0.1), lambda z, d: None), vote(101))",
        "exact_in_ball_risk(max, min, ProductBits([0.5] * 64), 1)",
        "exact_in_ball_risk(max, max, Distribution({(0,) * 64: 1}), 9)",
        "sample(PTam(0.1), vote(101), 10**10)",
        "thresholds(10**5, 5)",
        "sample(PTam(0.1), Objective(coin, 10**8, max))",
        "sample(PTam(0.1), Objective(coin, 10**6, max))",
        "legality(Tampering(0), PTam(0), Objective(Distribution.uniform(range(30_000)), 1, any))",
        "analyze(PTam(0.1, cut=10**9), vote(3))",
        "analyze(PTam(0.1, cut=10**6), vote(3))",
        "PTam('0.' + '3' * 3_000_000)",
        "Distribution.from_weights({i: f'1/{i}' for i in range(1, 300_001)})",
        "optimal(StrongBudget(0.5), Objective.from_machine(coin, 2_000_000, 0, int.__xor__, int))",
        "optimal(StrongBudget(0.5), vote(5001))",
        "never_repeating(lambda: bytes(20_000)).mean",
        "never_repeating(lambda: b'x' * int('10000000')).mean",
    ],
)
def test_refusals_come_before_memory_or_time_runs_out(question):
    error = capped(question).stderr
    assert "TooLarge" in error.splitlines()[-1]
    assert "reference.limits(" in error


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")
@pytest.mark.parametrize(
    "fact",
    [
        "sample(PTam(0.1), Objective(coin, 10**9, max), 0).shape == (0, 10**9)",
        "exact_in_ball_risk(MonotoneConjunction(range(300_000)), MonotoneConjunction([]), "
        "ProductBits([0.5] * 300_000), 1) == 1",
        "analyze(PTam(0.1, cut=20_000), vote(3)).mean < analyze(PTam(0.1), vote(3)).mean",
        "efficient(PTam('0.999999999'), 3, 0.01)[0].rounds > 10**9",
        "Objective.from_machine(coin, 200_000, 0, int.__xor__, int).mean == 0.5",
    ],
)
def test_large_questions_with_short_answers_get_them(fact):
    assert capped(f"print({fact})").stdout == "True\n"


def capped(question):
    program = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from reference import *
coin = Distribution.uniform([0, 1])
vote = lambda n: Objective.from_counts(coin, n, lambda c: c[1] > n // 2)
never_repeating = lambda load: Objective.from_machine(
    coin, 99, (0,), lambda s, d: (2 * s[0] + d, load()), any)
{question}"""
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_limits_move_and_sampling_still_works():
    f = Objective(COIN, 8, max)
    with r.limits(calls=100):
        with pytest.raises(r.TooLarge, match="256 calls, and the limit is 100"):
            analyze(PTam(0.1), f)
        assert sample(PTam(0.5), f, 1000, rng=0).shape == (1000, 8)
    assert f.mean == Fraction(255, 256)
    with r.limits(memory=2**20), pytest.raises(r.TooLarge, match="One layer of the game"):
        r.optimal(r.StrongBudget(0.9), majority(201))


def test_importing_is_light_and_leaves_no_trace(tmp_path):
    program = """
import sys, reference
heavy = {"hypothesis", "sklearn", "joblib", "matplotlib", "sympy"} & set(sys.modules)
import hypothesis, logging, random
def state(): return hypothesis.settings.default, logging.root.handlers[:], random.getstate()
before = state()
from properties import claim, strategies
from properties.framework import loading
loading.built_in()
print(heavy, before == state())"""
    ran = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.stdout == "set() True\n"
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(ImportError, match="'sklearn' extra"):
        r.learned_risk(type("Model", (), {"fit": None})(), Distribution({(0, 0): 1}), 1)
